/** Backups pass through a temporary file, so that a slow client never holds a transaction open. */
import { createWriteStream } from 'node:fs';
import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import type { Refusal } from '../../errors.ts';
import { tooLarge } from '../../problems/limits.ts';
import { writeBackup } from '../../store/backup.ts';
import { restoreBackup } from '../../store/restore.ts';
import { withinLimit } from '../body.ts';
import { attachment } from '../download.ts';
import { binary, route, type Route } from '../route.ts';
import type { Services } from '../services.ts';

const TYPE = 'application/gzip';
const GIGABYTES = 16;

const Restored = z
  .object({
    searches: z.array(z.string()).describe('The searches that were added'),
    skipped: z.array(z.string()).describe('Those that were here already, and are left as they are'),
    paused: z.array(z.string()).describe('Those that were running when the backup was made'),
    problems: z.array(z.object({ name: z.string(), version: z.int() })).describe('The versions that were added'),
    tokens: z.int(),
  })
  .meta({ id: 'Restored' });

async function withScratchFile<Value>(work: (file: string) => Promise<Value>): Promise<Value> {
  const folder = await mkdtemp(join(tmpdir(), 'ramify-backup-'));
  return work(join(folder, 'backup')).finally(() => rm(folder, { recursive: true, force: true }));
}

function tooLargeBackup(): Refusal {
  return tooLarge('The backup', `${GIGABYTES} GB`, 'Move one search at a time.');
}

export function backupRoutes({ store, searches, problems }: Services): Route[] {
  const { journal, database } = store;
  return [
    route('get', '/backup', {
      summary: 'Download everything that is stored, or one search with its problem',
      needs: 'admin',
      query: z.object({ search: z.string().optional() }),
      reply: TYPE,
      async handle({ query: { search }, context }) {
        if (search !== undefined) await searches.find(search);
        // Nobody would read the file, so it would stay open.
        if (context.req.method === 'HEAD') return context.body(null, 200, { 'content-type': TYPE });
        return withScratchFile(async (file) => {
          await writeBackup(database.sql, file, search);
          // What is open can still be read once it has been removed.
          const content = Readable.toWeb((await open(file)).createReadStream());
          return attachment(content, TYPE, `ramify-${search ?? 'backup'}.jsonl.gz`);
        });
      },
    }),
    route('post', '/restore', {
      summary: 'Add the contents of a backup. Searches that are here already are left as they are',
      needs: 'admin',
      takes: binary(TYPE),
      reply: Restored,
      handle: ({ context }) =>
        withScratchFile(async (file) => {
          await pipeline(
            withinLimit(context.req.raw.body, GIGABYTES * 2 ** 30, tooLargeBackup),
            createWriteStream(file),
          );
          // In turn with deletions, and before any write that could miss a built-in problem.
          return journal.inTurn(async () => {
            const restored = await restoreBackup(database.sql, file);
            await problems.installBuiltins();
            return restored;
          });
        }),
    }),
  ];
}
