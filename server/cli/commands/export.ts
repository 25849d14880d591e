import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Option } from 'commander';
import { Refusal } from '../../errors.ts';
import { printable, printableJson } from '../../terminal.ts';
import { withHistory } from '../connect.ts';
import { clientCommand, type ClientOptions } from '../options.ts';
import { report } from '../output.ts';

async function* shown(body: ReadableStream, format: string): AsyncGenerator<string> {
  for await (const text of body.pipeThrough(new TextDecoderStream()))
    yield format === 'csv' ? printable(text) : printableJson(text);
}

export const exportCommand = clientCommand('export')
  .description('Export every candidate of a search, or its improving steps as chats to fine-tune on')
  .argument('<search>', 'its id')
  .addOption(new Option('--format <format>').choices(['jsonl', 'csv', 'chat']).default('jsonl'))
  .option('-o, --out <file>', 'standard output by default')
  .action((id: string, options: ClientOptions & { format: 'jsonl' | 'csv' | 'chat'; out?: string }) =>
    withHistory(options, async (client) => {
      const { format, out } = options;
      const { body } = await client.export(id, format);
      if (out) await mkdir(dirname(out), { recursive: true });
      const content = body && !out && process.stdout.isTTY ? shown(body, format) : body;
      await pipeline(content ?? [], out ? createWriteStream(out) : process.stdout, { end: out !== undefined }).catch(
        (error: NodeJS.ErrnoException) => {
          // A reader such as `head` may stop early.
          if (error.code !== 'EPIPE') throw new Refusal(`The export is incomplete (${error.message}). Run it again.`);
        },
      );
      if (out) report(options, { search: id, format, file: out }, [`The export is in ${out}`]);
    }),
  );
