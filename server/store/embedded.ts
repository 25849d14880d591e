import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Duplex } from 'node:stream';
import { inspect } from 'node:util';
import { Worker } from 'node:worker_threads';
import postgres from 'postgres';
import { loaderFlags, moduleUrl } from '../../worker/launch.ts';
import { messageOf } from '../../worker/text.ts';
import { Refusal } from '../errors.ts';
import { lockFolder } from './folder-lock.ts';

/** Short, since a start after a crash replays the log since the last upkeep. */
const UPKEEP_MS = 10_000;
/** Between attempts to start it again, each of which costs about a second of a core. */
const RESTART_SECONDS = 5;

/** PGlite's file system throws plain objects, with the error numbers of WASI. */
const FILE_ERRORS: Record<number, string> = {
  2: 'permission denied',
  19: 'disk quota exceeded',
  51: 'no space left on device',
  69: 'read-only file system',
};

function describeThrown(error: unknown): string {
  return error instanceof Error ? error.message : (FILE_ERRORS[Object(error).errno] ?? inspect(error));
}

/** PGlite blocks whichever thread runs it, so it gets its own. */
class Thread {
  /** Resolves to why it ended, as an error that counts as an outage. */
  readonly ended: Promise<Error>;
  readonly #worker: Worker;
  #socket: Duplex | undefined;

  private constructor(folder: string) {
    let reason = 'the embedded database has ended';
    this.#worker = new Worker(moduleUrl('embedded-thread', import.meta.url), {
      workerData: folder,
      execArgv: loaderFlags,
    })
      .on('error', (error) => (reason = describeThrown(error)))
      .on('message', (posted: Uint8Array | string | null) => {
        if (typeof posted === 'string') reason = posted;
        else if (posted) this.#socket?.push(Buffer.from(posted.buffer, posted.byteOffset, posted.length));
      });
    this.ended = new Promise((resolve) => {
      this.#worker.once('exit', () => {
        const error = Object.assign(new Error(reason), { code: 'DATABASE_ENDED' });
        this.#socket?.destroy(error);
        resolve(error);
      });
    });
  }

  static async start(folder: string): Promise<Thread> {
    const thread = new Thread(folder);
    const [posted] = await Promise.race([once(thread.#worker, 'message'), thread.ended.then(() => [])]).catch(() => []);
    if (posted !== null) throw await thread.ended;
    return thread;
  }

  get isAlive(): boolean {
    return this.#worker.threadId !== -1;
  }

  /** Carries PostgreSQL's wire protocol to the thread and back. No port is opened. */
  connect(): Duplex {
    const socket: Duplex = new Duplex({
      read: () => undefined,
      write: (chunk: Buffer, _encoding, done) => {
        const copy = new Uint8Array(chunk);
        this.#worker.postMessage(copy, [copy.buffer]);
        done();
      },
      final: () => socket.destroy(),
    });
    return (this.#socket = socket);
  }

  async stop(): Promise<void> {
    this.#worker.postMessage('close');
    await this.ended;
  }
}

async function openFolder(folder: string, onCreate: () => void): Promise<Thread> {
  if (!existsSync(folder)) {
    onCreate();
    // Made under another name first, so that an interrupted first start leaves no half of a database behind.
    const draft = `${folder}.new`;
    const discard = (): Promise<void> => rm(draft, { recursive: true, force: true });
    await discard();
    try {
      await (await Thread.start(draft)).stop();
      await rename(draft, folder);
    } catch (error) {
      await discard();
      throw new Refusal(
        `The database cannot be created in ${dirname(folder)} (${messageOf(error)}). ` +
          'It needs about 50 MB. Make room, or set RAMIFY_DATA to another folder.',
      );
    }
  }
  return Thread.start(folder);
}

/**
 * PGlite has no background processes, so nothing else trims its log or reclaims dead rows. Requests wait meanwhile, so
 * this takes one table at a time, and only those that have changed by a fair share. Returns their names.
 */
export async function keepUp(sql: postgres.Sql): Promise<string[]> {
  await sql`select pg_stat_force_next_flush()`;
  // `n_live_tup` would not do for `reltuples`: a crash sets it to zero.
  const changed = await sql<{ name: string }[]>`
    select class.relname as name from pg_stat_user_tables join pg_class class on class.oid = relid
    where schemaname = 'ramify' and n_mod_since_analyze > 50 + reltuples / 2`;
  for (const { name } of changed) await sql`vacuum (analyze) ${sql(name)}`;
  await sql`checkpoint`;
  return changed.map(({ name }) => name);
}

export async function startEmbedded(
  dataFolder: string,
  say: (message: string) => void,
): Promise<{ sql: postgres.Sql; close(): Promise<void> }> {
  const unlock = await lockFolder(dataFolder);
  const folder = join(dataFolder, 'database');
  const onCreate = (): void => say(`Creating the database in ${dataFolder}. This takes about ten seconds, once.`);
  let thread = await openFolder(folder, onCreate).catch(async (error: unknown) => {
    await unlock();
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      `The database in ${dataFolder} cannot be opened (${messageOf(error)}). If the disk is full, make room. ` +
        'If the folder is damaged, move it away and restore a backup.',
    );
  });
  let restarting: Promise<Thread> | undefined;

  /** A thread that has ended is started again, and recovers from its log as after any crash. */
  async function socket(): Promise<Duplex> {
    if (!thread.isAlive) thread = await (restarting ??= Thread.start(folder).finally(() => (restarting = undefined)));
    return thread.connect();
  }

  const sql = postgres({
    socket,
    // PGlite is one session. Every option that PG* variables could set is fixed here.
    max: 1,
    max_lifetime: null,
    idle_timeout: 0,
    connect_timeout: 0,
    backoff: () => RESTART_SECONDS,
    ssl: false,
    host: 'embedded',
    user: 'postgres',
    database: 'postgres',
    onnotice: () => undefined,
  });
  // A failure here is the disk's, and the next write reports it.
  const upkeep = setInterval(() => void keepUp(sql).catch(() => undefined), UPKEEP_MS).unref();

  return {
    sql,
    async close() {
      clearInterval(upkeep);
      await sql.end();
      await ((await restarting?.catch(() => undefined)) ?? thread).stop();
      await unlock();
    },
  };
}
