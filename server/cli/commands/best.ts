import { Refusal } from '../../errors.ts';
import { withHistory } from '../connect.ts';
import { handBack } from '../hand-back.ts';
import { bestLines, report, say } from '../output.ts';
import { resultCommand, searchFor, type ResultOptions } from '../result.ts';
import { saveBest } from '../save.ts';

export const best = resultCommand('best')
  .description('Print the best program of a search or a problem, or write it to disk. Of a repository, make the branch')
  .action((name: string | undefined, options: ResultOptions) =>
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
      const { lines, ...places } = isPrinted
        ? { file: null, lines: [code] }
        : await saveBest(client, search, best.id, options.out);
      say([`${best.id}, on ${problem}`, ...bestLines(search)].filter(Boolean).join('\n'));
      if (isPrinted && !options.json && !process.stdout.isTTY) process.stdout.write(code ?? '');
      else report(options, { ...best, search: id, code, files, ...places }, lines);
    }),
  );
