/**
 * One server owns a PostgreSQL database at a time. An advisory lock says which, but cannot stop one that has lost it
 * and does not know yet. So each new owner also sets a fence: triggers that refuse the writes of every other server.
 */
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import type postgres from 'postgres';
import { Refusal } from '../errors.ts';
import { causeOf, describeFault, describeOutage, isOutage } from './faults.ts';
import { migrate, migrationsDue, TABLE_NAMES } from './migrations.ts';
import { openPool, type PoolOptions } from './postgres.ts';

/** "Ramy" in ASCII. Every release must use the same. */
const LOCK = 0x52_61_6d_79;
const NAME = 'ramify server';
/** The SQLSTATE of a write that the fence has refused. */
const FENCED = 'RF001';
const FORBIDDEN = '42501';
/** PostgreSQL ends the session of an owner that is silent for this long, which frees the lock. */
const SILENCE_SECONDS = 15;
/** After an outage the lock is left this long for its last owner, which may hold replies that are not yet stored. */
const COURTESY_MS = 5000;
const POLL_MS = 500;

export interface Standby {
  /** Hears what it waits for, each time that changes. */
  onWait(reason: string): void;
  /** Ends the wait. */
  signal: AbortSignal;
}

export class Ownership {
  /** Why the lock cannot be confirmed just now. */
  outage: string | null = null;
  readonly #id = randomUUID();
  readonly #lost = new AbortController();
  readonly #closed = new AbortController();
  #session: postgres.Sql | undefined;
  #isLocked = false;

  constructor(readonly url: string) {}

  /** Aborts once another server has taken over. There is no way back: what this one holds in memory is stale. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** Connections whose writes pass the fence for as long as this server is the owner. */
  pool({ connection, ...options }: PoolOptions = {}): postgres.Sql {
    const identity = { application_name: `${NAME} ${process.pid} on ${hostname()}`, 'ramify.owner': this.#id };
    return openPool(this.url, { ...options, connection: { ...connection, ...identity } });
  }

  /** Takes the lock, migrates, and sets the fence. Where there is an owner it waits as a standby, or else refuses. */
  async take(standby?: Standby): Promise<void> {
    try {
      await this.#waitForLock(standby);
    } catch (error) {
      await this.close();
      if (causeOf(error).code !== FORBIDDEN) throw error;
      throw new Refusal(
        `PostgreSQL says: ${describeFault(error)}. Give the user in DATABASE_URL the right to CREATE in its database, and Ramify's tables to own.`,
      );
    }
    void this.#keep();
  }

  /** Frees the lock. */
  close(): Promise<void> {
    this.#closed.abort();
    return this.#disconnect();
  }

  async #waitForLock(standby: Standby | undefined): Promise<void> {
    let [known, wasAway] = ['', false];
    for (let tries = 1; ; tries++) {
      try {
        const sql = this.#connect();
        await migrationsDue(sql);
        if (wasAway) await delay(COURTESY_MS, undefined, { signal: standby?.signal });
        wasAway = false;
        if (await this.#lock(sql)) return await this.#moveIn(sql);
        const owner = await ownerOf(sql);
        // The session of a server that has just ended may linger for a moment.
        if (!standby && tries > 2) {
          throw new Refusal(`The database is in use by ${owner}. Use that server, with RAMIFY_URL, or end it.`, 409);
        }
        if (owner !== known) standby?.onWait(`The database is in use by ${(known = owner)}.`);
      } catch (error) {
        if (!standby || standby.signal.aborted || !isOutage(error)) throw error;
        if (!wasAway) standby.onWait((known = describeOutage(error)));
        wasAway = true;
        await this.#disconnect();
      }
      await delay(POLL_MS, undefined, { signal: standby?.signal });
    }
  }

  /** Keeps the lock alive, and takes it again after an outage. */
  async #keep(): Promise<void> {
    const { signal } = this.#closed;
    while (await delay(POLL_MS, true, { signal }).catch(() => false)) {
      const silence = setTimeout(() => void this.#disconnect(), SILENCE_SECONDS * 1000);
      try {
        await this.#confirm(this.#connect());
        this.outage = null;
      } catch (error) {
        this.outage = describeOutage(error);
        await this.#disconnect();
        if (causeOf(error).code === FENCED) return this.#lost.abort();
      } finally {
        clearTimeout(silence);
      }
    }
  }

  async #confirm(sql: postgres.Sql): Promise<void> {
    if (this.#isLocked) return void (await sql`select`);
    const isLocked = await this.#lock(sql);
    // Whoever holds the lock now, the fence tells whether another server has been the owner meanwhile.
    await sql`delete from searches where false`;
    this.#isLocked = isLocked;
  }

  async #disconnect(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    this.#isLocked = false;
    await session?.end({ timeout: 0 });
  }

  #connect(): postgres.Sql {
    if (this.#session) return this.#session;
    const session = this.pool({
      max: 1,
      max_lifetime: null,
      idle_timeout: 0,
      connection: { idle_session_timeout: SILENCE_SECONDS * 1000, statement_timeout: 0 },
      // The driver would connect again unasked, and without the lock.
      onclose: () => void session.end({ timeout: 0 }),
    });
    return (this.#session = session);
  }

  async #lock(sql: postgres.Sql): Promise<boolean> {
    const [row] = await sql`select pg_try_advisory_lock(${LOCK}) as taken`;
    return row?.taken === true;
  }

  async #moveIn(sql: postgres.Sql): Promise<void> {
    const due = await migrationsDue(sql);
    await this.#fence(sql);
    if (due.length > 0) await migrate(sql).then(() => this.#fence(sql));
    this.#isLocked = true;
  }

  /** Replacing a trigger waits for the table's writers, so nothing of an earlier owner can commit after this. */
  async #fence(sql: postgres.Sql): Promise<void> {
    // An owner that froze in the middle of a transaction would be waited for without end.
    await sql`
      select pg_terminate_backend(pid) from pg_stat_activity
      where datname = current_database() and usename = current_user and starts_with(application_name, ${NAME})
        and pid <> pg_backend_pid() and pid in (
          select pid from pg_locks where relation in (select oid from pg_class where relname = any(${TABLE_NAMES})))`;
    const tables = await sql`select name from unnest(${TABLE_NAMES}::text[]) name where to_regclass(name) is not null`;
    if (tables.length === 0) return;
    const triggers = tables.map(
      ({ name }) => `
        create or replace trigger fence before insert or update or delete on "${name}" for each statement
        when (current_setting('ramify.owner', true) <> '${this.#id}') execute function ramify_fence();`,
    );
    await sql.unsafe(`
      set local lock_timeout = '5s';
      create or replace function ramify_fence() returns trigger language plpgsql as
        $$ begin raise 'another server has taken it over' using errcode = '${FENCED}'; end $$;
      ${triggers.join('')}`);
  }
}

async function ownerOf(sql: postgres.Sql): Promise<string> {
  const [row] = await sql`
    select application_name as name from pg_locks join pg_stat_activity using (pid)
    where locktype = 'advisory' and objid = ${LOCK} and granted and datname = current_database()`;
  return row?.name ? String(row.name).replace(NAME, 'the server with process id') : 'another server';
}
