import type { Client } from '../../api/client.ts';
import type { Page, Search } from '../../api/types.ts';
import { Refusal } from '../../errors.ts';
import { unlessAbsent, withHistory } from '../connect.ts';
import { handBack } from '../hand-back.ts';
import { clientCommand, type ClientOptions } from '../options.ts';
import { bestLines, report, say } from '../output.ts';
import { saveBest } from '../save.ts';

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

export const best = clientCommand('best')
  .description('Print the best program of a search or a problem, or write it to disk. Of a repository, make the branch')
  .argument('[search]', "a search's id or a problem's name; the newest search by default")
  .option('-o, --out <path>', 'file or folder to write it to')
  .action((name: string | undefined, options: ClientOptions & { out?: string }) =>
    withHistory(options, async (client) => {
      const search = await searchFor(client, name);
      const { id, best, problem, reason } = search;
      if (!best) throw new Refusal(`The search ${id} has scored nothing yet. ${reason ?? 'Try again in a moment.'}`);
      const detail = await client.problem(problem, search.version);
      if (detail.manifest.repository) {
        const { lines, ...places } = await handBack(client, search, detail, options);
        return report(options, { ...best, search: id, ...places }, lines);
      }
      const { code, files } = await client.candidate(best.id);
      const isPrinted = options.out === undefined && (options.json === true || Object.keys(files ?? {}).length === 1);
      const file = isPrinted ? null : await saveBest(client, search, best.id, options.out);
      say([`${best.id}, on ${problem}`, ...bestLines(search)].filter(Boolean).join('\n'));
      if (isPrinted && !options.json && !process.stdout.isTTY) process.stdout.write(code ?? '');
      else report(options, { ...best, search: id, code, files, file }, [file ? `It is in ${file}` : code]);
    }),
  );
