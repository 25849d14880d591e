import { createWriteStream } from 'node:fs';
import { mkdir, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../../worker/text.ts';
import { Refusal } from '../../errors.ts';
import { withHistory } from '../connect.ts';
import { interruption } from '../interrupt.ts';
import { clientCommand, type ClientOptions } from '../options.ts';
import { report } from '../output.ts';

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** Those that killed commands have left. */
async function removeDrafts(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const pid = /^ramify-backup-(\d+)\.partial$/.exec(name)?.[1];
    if (pid && hasEnded(Number(pid))) await rm(join(folder, name), { force: true });
  }
}

export const backup = clientCommand('backup')
  .description('Save everything that is stored, or one search with its problem, to a file')
  .argument('<file>', 'such as ramify.jsonl.gz')
  .option('--search <id>', 'only this search')
  .action((file: string, options: ClientOptions & { search?: string }) =>
    withHistory(options, async (client) => {
      const { search } = options;
      const signal = interruption();
      const interrupted = new Refusal(`The backup was interrupted, and ${file} is as it was.`);
      const { body } = await client
        .request('GET', '/backup', { query: { search }, signal })
        .catch((error: unknown) => Promise.reject(signal.aborted ? interrupted : error));
      // Under another name first, so that a failure cannot destroy the backup before this one.
      const draft = join(dirname(file), `ramify-backup-${process.pid}.partial`);
      await mkdir(dirname(file), { recursive: true });
      // They may be another user's.
      await removeDrafts(dirname(file)).catch(() => undefined);
      try {
        await pipeline(body ?? [], createWriteStream(draft, { mode: 0o600, flush: true }));
        await rename(draft, file);
      } catch (error) {
        await rm(draft, { force: true });
        if (signal.aborted) throw interrupted;
        throw new Refusal(`The backup could not be written to ${file} (${messageOf(error)}). Fix that and try again.`);
      }
      const { size: bytes } = await stat(file);
      report(options, { file, bytes, search: search ?? null }, [`The backup is in ${file} (${bytes} bytes).`]);
    }),
  );
