import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Duplex } from 'node:stream';
import { Worker } from 'node:worker_threads';
import postgres from 'postgres';
import { loaderFlags, moduleUrl } from '../../worker/launch.ts';
import { lockFolder } from './folder-lock.ts';

/** PGlite has no background processes, so nothing else trims its log or reclaims dead rows. */
const UPKEEP_MS = 60_000;

/** PGlite blocks whichever thread runs it, so it gets its own. */
async function startThread(folder: string): Promise<Worker> {
  const thread = new Worker(moduleUrl('embedded-thread', import.meta.url), {
    workerData: folder,
    execArgv: loaderFlags,
  });
  await once(thread, 'message');
  return thread;
}

async function stopThread(thread: Worker): Promise<void> {
  thread.postMessage('close');
  await once(thread, 'exit');
}

/** Carries PostgreSQL's wire protocol to the thread and back. No port is opened. */
function socketTo(thread: Worker): Duplex {
  const receive = (bytes: Uint8Array): boolean =>
    socket.push(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  const socket = new Duplex({
    read: () => undefined,
    write(chunk: Buffer, _encoding, done) {
      const copy = new Uint8Array(chunk);
      thread.postMessage(copy, [copy.buffer]);
      done();
    },
    final: () => socket.destroy(),
  });
  thread.on('message', receive);
  return socket.once('close', () => thread.off('message', receive));
}

/** Made under another name first, so that an interrupted first start leaves no half of a database behind. */
async function create(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  await rm(draft, { recursive: true, force: true });
  await stopThread(await startThread(draft));
  await rename(draft, folder);
}

export async function startEmbedded(
  dataFolder: string,
  say: (message: string) => void,
): Promise<{ sql: postgres.Sql; close(): Promise<void> }> {
  const unlock = await lockFolder(dataFolder);
  const folder = join(dataFolder, 'database');
  if (!existsSync(folder)) {
    say(`Creating the database in ${dataFolder}. This takes about ten seconds, once.`);
    await create(folder);
  }
  const thread = await startThread(folder);
  const sql = postgres({
    socket: () => socketTo(thread),
    // PGlite is one session. Every option that PG* variables could set is fixed here.
    max: 1,
    max_lifetime: null,
    idle_timeout: 0,
    ssl: false,
    user: 'postgres',
    database: 'postgres',
    onnotice: () => undefined,
  });
  const upkeep = setInterval(() => {
    // A failure here is the disk's, and the next write reports it.
    void Promise.allSettled([sql`vacuum (analyze)`, sql`checkpoint`]);
  }, UPKEEP_MS).unref();

  return {
    sql,
    async close() {
      clearInterval(upkeep);
      await sql.end();
      await stopThread(thread);
      await unlock();
    },
  };
}
