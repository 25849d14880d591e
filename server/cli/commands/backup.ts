import { createWriteStream } from 'node:fs';
import { mkdir, rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../../worker/text.ts';
import { Refusal } from '../../errors.ts';
import { withHistory } from '../connect.ts';
import { clientCommand, type ClientOptions } from '../options.ts';
import { report } from '../output.ts';

export const backup = clientCommand('backup')
  .description('Save everything that is stored, or one search with its problem, to a file')
  .argument('<file>', 'such as ramify.jsonl.gz')
  .option('--search <id>', 'only this search')
  .action((file: string, options: ClientOptions & { search?: string }) =>
    withHistory(options, async (client) => {
      const { search } = options;
      const { body } = await client.request('GET', '/backup', { query: { search } });
      // Under another name first, so that a failure cannot destroy the backup before this one.
      const draft = `${file}.${process.pid}.partial`;
      await mkdir(dirname(file), { recursive: true });
      try {
        await pipeline(body ?? [], createWriteStream(draft, { mode: 0o600, flush: true }));
        await rename(draft, file);
      } catch (error) {
        await rm(draft, { force: true });
        throw new Refusal(`The backup could not be written to ${file} (${messageOf(error)}). Mend that and try again.`);
      }
      const { size: bytes } = await stat(file);
      report(options, { file, bytes, search: search ?? null }, [`The backup is in ${file} (${bytes} bytes).`]);
    }),
  );
