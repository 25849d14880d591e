import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { Option } from 'commander';
import { withServer } from '../connect.ts';
import { clientCommand, type ClientOptions } from '../options.ts';
import { report } from '../output.ts';

export const exportCommand = clientCommand('export')
  .description('Export every candidate of a search, or its improving steps as chats to fine-tune on')
  .argument('<search>', 'its id')
  .addOption(new Option('--format <format>').choices(['jsonl', 'csv', 'chat']).default('jsonl'))
  .option('-o, --out <file>', 'standard output by default')
  .action((id: string, options: ClientOptions & { format: 'jsonl' | 'csv' | 'chat'; out?: string }) =>
    withServer(options, async (client) => {
      const { format, out } = options;
      const { body } = await client.export(id, format);
      await pipeline(body ?? [], out ? createWriteStream(out) : process.stdout, { end: out !== undefined });
      if (out) report(options, { search: id, format, file: out }, [`The export is in ${out}`]);
    }),
  );
