/** Backups pass through a temporary file, so that a slow client never holds a transaction open. */
import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { Refusal } from '../../errors.ts';
import { tooLarge } from '../../problems/limits.ts';
import { writeBackup } from '../../store/backup.ts';
import { explainFault } from '../../store/faults.ts';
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

/** Gives back what `write` wrote. The file loses its name at once, so no death of the server can leave it behind. */
async function spooled(write: (file: Writable) => Promise<void>): Promise<Readable> {
  const path = join(tmpdir(), `ramify-backup-${randomUUID()}`);
  let input: Writable | undefined, output: Readable | undefined;
  try {
    input = createWriteStream(path, { fd: openSync(path, 'wx', 0o600) });
    output = createReadStream(path, { fd: openSync(path, 'r') });
    rmSync(path);
    await write(input);
    return output;
  } catch (error) {
    input?.destroy();
    output?.destroy();
    const { code = '', message } = error as NodeJS.ErrnoException;
    if (!/^E(NOSPC|DQUOT|FBIG|ACCES|PERM|ROFS|NOENT)$/.test(code)) throw error;
    throw new Refusal(
      `The backup cannot pass through the server's folder ${tmpdir()} (${message}). Make room there, or set its TMPDIR to another.`,
      503,
    );
  }
}

const rethrow = (error: unknown): Promise<never> => Promise.reject(explainFault(error));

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
        const content = await spooled((file) => writeBackup(database.sql, file, search)).catch(rethrow);
        return attachment(Readable.toWeb(content), TYPE, `ramify-${search ?? 'backup'}.jsonl.gz`);
      },
    }),
    route('post', '/restore', {
      summary: 'Add the contents of a backup. Searches that are here already are left as they are',
      needs: 'admin',
      takes: binary(TYPE),
      reply: Restored,
      async handle({ context }) {
        const body = withinLimit(context.req.raw.body, GIGABYTES * 2 ** 30, tooLargeBackup);
        const content = await spooled((file) => pipeline(body, file));
        // In turn with deletions, and before any write that could miss a built-in problem.
        return journal
          .inTurn(async () => {
            const restored = await restoreBackup(database.sql, content).catch(rethrow);
            await problems.installBuiltins();
            return restored;
          })
          .finally(() => content.destroy());
      },
    }),
  ];
}
