import { EventEmitter } from 'node:events';
import { setImmediate, setTimeout } from 'node:timers/promises';
import type postgres from 'postgres';
import { describeOutage, isOutage } from './faults.ts';
import { artifacts, calls, candidates, evaluations, events, notes, parts, programs, searches } from './schema.ts';
import type { SearchRow } from './schema.ts';
import { storableJson, upsertSql } from './upsert.ts';

const TABLES = { searches, candidates, calls, programs, artifacts, parts, evaluations, notes, events };
type Name = keyof typeof TABLES;
type Row<Table extends Name> = (typeof TABLES)[Table]['$inferSelect'];
type Rows = { [Table in Name]: Set<Row<Table>> };

const NAMES = Object.keys(TABLES) as Name[];
const MUTABLE: Name[] = ['searches', 'candidates', 'calls'];

/** One statement for all tables: one round trip, and atomic. */
const WRITE = `with ${NAMES.map(
  (name, index) =>
    `${name}_written as (${upsertSql(TABLES[name], index + 1, MUTABLE.includes(name) ? 'replace' : 'keep')})`,
).join()} select`;

const RETRY_MS = 1000;

/** Stores the rows of one search. Once a write is lost it stores no more, so what is stored is a prefix of what was put. */
export interface Writer {
  /** Aborts, with the cause, when it has stopped storing. */
  readonly failed: AbortSignal;
  put<Table extends Name>(table: Table, row: Row<Table>): void;
  /** Resolves once everything put so far is stored. */
  commit(): Promise<void>;
  /** Gives up on whatever is not stored yet. */
  fail(cause: unknown): void;
}

/** One writer's part of a write. */
interface Snapshot {
  writer: Writer;
  /** For each table, its rows as JSON with commas between them. */
  json: string[];
  searches: SearchRow[];
}

function snapshotOf(writer: Writer, rows: Rows): Snapshot[] {
  try {
    const json = NAMES.map((name) => storableJson([...rows[name]]).slice(1, -1));
    return [{ writer, json, searches: structuredClone([...rows.searches]) }];
  } catch (error) {
    writer.fail(error);
    return [];
  }
}

/**
 * The way that history gets into the database. Rows that are put while one write is under way share the next.
 * A row is read when its write begins, so whatever changes in one turn of the event loop is stored together.
 */
export class Journal extends EventEmitter<{ committed: [search: SearchRow]; outage: [reason: string | null] }> {
  /** Why queries are failing just now. It stays set if the journal was closed before they succeeded. */
  outage: string | null = null;
  /** Each query that is being retried, with its reason. A read may succeed while writes fail, as on a full disk. */
  readonly #failing = new Map<unknown, string>();
  #batch: Map<Writer, Rows> | undefined;
  #latest: Promise<unknown> = Promise.resolve();
  #written: Promise<void> = Promise.resolve();
  #isClosed = false;

  constructor(private readonly sql: postgres.Sql) {
    super();
    this.setMaxListeners(0);
  }

  writer(): Writer {
    const failure = new AbortController();
    let written = Promise.resolve();
    const writer: Writer = {
      failed: failure.signal,
      put: (table, row) => {
        if (failure.signal.aborted) return;
        this.#rowsOf(writer)[table].add(row);
        written = this.#written;
      },
      commit: () => written.then(() => failure.signal.throwIfAborted()),
      fail: (cause) => failure.abort(cause),
    };
    return writer;
  }

  /** Resolves once the rows that any writer has put so far are stored, or that writer has failed. */
  flush(): Promise<void> {
    return this.#written;
  }

  /** Runs work between two writes. */
  inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    const done = this.#latest.then(work);
    this.#latest = done.catch(() => undefined);
    return done;
  }

  /** Repeats a query for as long as the database is away or its disk is full. */
  async retrying<Value>(query: () => Promise<Value>): Promise<Value> {
    for (;;) {
      try {
        const value = await query();
        this.#report(query, null);
        return value;
      } catch (error) {
        this.#report(query, isOutage(error) ? describeOutage(error) : null);
        if (this.#isClosed || !isOutage(error)) throw error;
        await setTimeout(RETRY_MS);
      }
    }
  }

  /** Stores what is left, unless the database is away. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#latest;
  }

  #rowsOf(writer: Writer): Rows {
    if (!this.#batch) {
      const batch = (this.#batch = new Map<Writer, Rows>());
      this.#written = this.inTurn(async () => {
        await setImmediate();
        this.#batch = undefined;
        await this.#write([...batch].flatMap(([each, rows]) => snapshotOf(each, rows)));
      });
    }
    const rows = this.#batch.get(writer) ?? (Object.fromEntries(NAMES.map((name) => [name, new Set()])) as Rows);
    this.#batch.set(writer, rows);
    return rows;
  }

  async #write(snapshots: Snapshot[]): Promise<void> {
    let live = snapshots;
    try {
      await this.retrying(() => {
        live = live.filter(({ writer }) => !writer.failed.aborted);
        const parameters = NAMES.map((_, index) => `[${live.flatMap(({ json }) => json[index] || []).join()}]`);
        return this.sql.unsafe(WRITE, parameters, { prepare: true });
      });
    } catch (error) {
      // Written one by one, only the writer of the bad row fails.
      if (live.length > 1 && !isOutage(error)) for (const snapshot of live) await this.#write([snapshot]);
      else for (const { writer } of live) writer.fail(error);
      return;
    }
    for (const search of live.flatMap(({ searches }) => searches)) this.emit('committed', search);
  }

  #report(query: unknown, reason: string | null): void {
    if (reason === null) this.#failing.delete(query);
    else this.#failing.set(query, reason);
    const [outage = null] = this.#failing.values();
    if (outage !== this.outage) this.emit('outage', (this.outage = outage));
  }
}
