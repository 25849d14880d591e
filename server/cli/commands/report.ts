import { withHistory } from '../connect.ts';
import { saveOutsideGit } from '../hand-back.ts';
import { report } from '../output.ts';
import { resultCommand, searchFor, type ResultOptions } from '../result.ts';
import { saveDownload } from '../save.ts';

export const reportCommand = resultCommand('report')
  .description("Write a search's result as one HTML file, with nothing of the evaluator or its data")
  .action((name: string | undefined, options: ResultOptions) =>
    withHistory(options, async (client) => {
      const search = await searchFor(client, name);
      const page = await client.report(search.id);
      const { manifest } = await client.problem(search.problem, search.version);
      const file = await (manifest.repository
        ? saveOutsideGit(search, page, options)
        : saveDownload(search, page, options.out ?? '.'));
      report(options, { search: search.id, file }, [`The report is in ${file}`]);
    }),
  );
