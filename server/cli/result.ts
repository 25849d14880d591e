import type { Command } from 'commander';
import type { Client } from '../api/client.ts';
import type { Page, Search } from '../api/types.ts';
import { Refusal } from '../errors.ts';
import { unlessAbsent } from './connect.ts';
import { clientCommand, type ClientOptions } from './options.ts';

export type ResultOptions = ClientOptions & { out?: string };

/** A command that hands over the result of one search. */
export function resultCommand(name: string): Command {
  return clientCommand(name)
    .argument('[search]', "a search's id or a problem's name; the newest search by default")
    .option('-o, --out <path>', 'file or folder to write it to');
}

/** The search with this id, or else the newest. For a problem's name, the one whose program leads it, as its best. */
export async function searchFor(client: Client, name: string | undefined): Promise<Search> {
  if (name === undefined) {
    const [newest] = (await client.json<Page<Search>>('GET', '/searches', { query: { limit: 1 } })).items;
    if (!newest) throw new Refusal('There are no searches yet. Start one with "ramify run".');
    return newest;
  }
  const search = await unlessAbsent(client.search(name));
  if (search) return search;
  const leaderboard = await unlessAbsent(client.leaderboard(name, { limit: 1 }));
  if (!leaderboard) throw new Refusal(`There is no search or problem "${name}". Leave it out for the newest search.`);
  const [leader] = leaderboard.items;
  if (!leader)
    throw new Refusal(`The newest version of "${name}" has not been searched. Start with "ramify run ${name}".`);
  const { id, score, interval, measurements, testScore } = leader;
  const found = await client.search(leader.search);
  return {
    ...found,
    best: { id, score, interval, measurements, testScore },
    gap: found.best?.id === id ? found.gap : null,
  };
}
