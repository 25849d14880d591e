import { withHistory } from '../connect.ts';
import { clientCommand, type ClientOptions } from '../options.ts';
import { report } from '../output.ts';
import { saveDownload } from '../save.ts';
import { searchFor } from './best.ts';

export const reportCommand = clientCommand('report')
  .description("Write a search's result as one HTML file, with nothing of the evaluator or its data")
  .argument('[search]', "a search's id or a problem's name; the newest search by default")
  .option('-o, --out <path>', 'file or folder to write it to')
  .action((name: string | undefined, options: ClientOptions & { out?: string }) =>
    withHistory(options, async (client) => {
      const search = await searchFor(client, name);
      const file = await saveDownload(search, await client.report(search.id), options.out ?? '.');
      report(options, { search: search.id, file }, [`The report is in ${file}`]);
    }),
  );
