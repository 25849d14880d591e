import { ApiError, type Client } from '../../api/client.ts';
import type { Search } from '../../api/types.ts';
import { Refusal } from '../../errors.ts';
import { withServer } from '../connect.ts';
import { clientCommand, type ClientOptions } from '../options.ts';
import { report, say, scoreText } from '../output.ts';
import { saveBest } from '../save.ts';

/** The search with this id, or the one that leads the problem of this name, or else the newest. */
async function searchFor(client: Client, name: string | undefined): Promise<Search> {
  if (name === undefined) {
    for await (const search of client.all<Search>('/searches')) return search;
    throw new Refusal('There are no searches yet. Start one with "ramify run".');
  }
  try {
    return await client.search(name);
  } catch (error) {
    if (!(error instanceof ApiError) || error.status !== 404) throw error;
    const [leader] = (await client.leaderboard(name, { limit: 1 }).catch(() => Promise.reject(error))).items;
    if (!leader) throw new Refusal(`"${name}" has not been searched yet. Start with "ramify run ${name}".`);
    return client.search(leader.search);
  }
}

export const best = clientCommand('best')
  .description('Print the best program of a search or a problem, or write it to disk')
  .argument('[search]', "a search's id or a problem's name; the newest search by default")
  .option('-o, --out <path>', 'file or folder to write it to')
  .action((name: string | undefined, options: ClientOptions & { out?: string }) =>
    withServer(options, async (client) => {
      const search = await searchFor(client, name);
      if (!search.best)
        throw new Refusal(
          `The search ${search.id} has scored nothing yet. ${search.reason ?? 'Try again in a moment.'}`,
        );
      const { code, files } = await client.candidate(search.best.id);
      const isPrinted = options.out === undefined && (options.json === true || Object.keys(files ?? {}).length === 1);
      const file = isPrinted ? undefined : await saveBest(client, search.id, options.out);
      say(`${search.best.id} scores ${scoreText(search.best.score, search.best.interval)} on ${search.problem}.`);
      if (isPrinted && !options.json && !process.stdout.isTTY) process.stdout.write(code ?? '');
      else
        report(options, { ...search.best, search: search.id, code, files, file }, [file ? `It is in ${file}` : code]);
    }),
  );
