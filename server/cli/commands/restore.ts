import { openAsBlob } from 'node:fs';
import { stat } from 'node:fs/promises';
import { Refusal } from '../../errors.ts';
import type { Restored } from '../../store/restore.ts';
import { withServer } from '../connect.ts';
import { clientCommand, type ClientOptions } from '../options.ts';
import { report } from '../output.ts';

export const restore = clientCommand('restore')
  .description('Add the contents of a backup. Nothing that is here already is overwritten')
  .argument('<file>', 'written by "ramify backup"')
  .action(async (file: string, options: ClientOptions) => {
    const found = await stat(file).catch(() => undefined);
    if (!found?.isFile()) throw new Refusal(`There is no file ${file}. Give one that "ramify backup" wrote.`);
    await withServer(options, async (client) => {
      const restored = await client.json<Restored>('POST', '/restore', { body: await openAsBlob(file) });
      const { searches, skipped, paused, problems, tokens } = restored;
      report(options, restored, [
        `Added. Searches: ${searches.length}. Problem versions: ${problems.length}. Tokens: ${tokens}.`,
        skipped.length > 0 && `Here already, and left as they are: ${skipped.join(', ')}`,
        ...paused.map((id) => `${id} was running, and is paused. Once it runs nowhere else: ramify resume ${id}`),
      ]);
    });
  });
