import { EventEmitter } from 'node:events';
import { setImmediate, setTimeout } from 'node:timers/promises';
import type postgres from 'postgres';
import { describeOutage, isOutage } from './faults.ts';
import { calls, candidates, evaluations, events, notes, parts, programs, searches, type SearchRow } from './schema.ts';
import { storableJson, upsertSql } from './upsert.ts';

const TABLES = { searches, candidates, calls, programs, parts, evaluations, notes, events };
type Name = keyof typeof TABLES;
type Row<Table extends Name> = (typeof TABLES)[Table]['$inferSelect'];

const NAMES = Object.keys(TABLES) as Name[];
const MUTABLE: Name[] = ['searches', 'candidates', 'calls'];

/** One statement for all tables: one round trip, and atomic. */
const WRITE = `with ${NAMES.map(
  (name, index) =>
    `${name}_written as (${upsertSql(TABLES[name], index + 1, MUTABLE.includes(name) ? 'replace' : 'keep')})`,
).join()} select`;

const RETRY_MS = 1000;

type Batch = { [Table in Name]: Set<Row<Table>> };

function emptyBatch(): Batch {
  return Object.fromEntries(NAMES.map((name) => [name, new Set()])) as Batch;
}

/**
 * The way that history gets into the database. Rows that are put while one write is under way share the next.
 * A row is read when its write begins, so whatever changes in one turn of the event loop is stored together.
 */
export class Journal extends EventEmitter<{ committed: [search: SearchRow]; outage: [reason: string | null] }> {
  /** Why writes are failing just now. They are retried until they succeed, and nothing is dropped. */
  outage: string | null = null;
  #open: Batch | undefined;
  #latest: Promise<unknown> = Promise.resolve();
  #committed: Promise<void> = Promise.resolve();
  #closed = false;

  constructor(private readonly sql: postgres.Sql) {
    super();
    this.setMaxListeners(0);
  }

  put<Table extends Name>(table: Table, row: Row<Table>): void {
    if (!this.#open) {
      const batch = (this.#open = emptyBatch());
      this.#committed = this.inTurn(() => this.#write(batch));
    }
    this.#open[table].add(row);
  }

  /** Resolves once everything put so far is stored. */
  commit(): Promise<void> {
    return this.#committed;
  }

  /** Runs work between two writes. */
  inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    const done = this.#latest.then(work);
    this.#latest = done.catch(() => undefined);
    return done;
  }

  /** Repeats a query for as long as the database is away or its disk is full. */
  async patiently<Value>(query: () => Promise<Value>): Promise<Value> {
    for (;;) {
      try {
        const value = await query();
        this.#report(null);
        return value;
      } catch (error) {
        if (this.#closed || !isOutage(error)) throw error;
        this.#report(describeOutage(error));
        await setTimeout(RETRY_MS);
      }
    }
  }

  /** Stores what is left, unless the database is away. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#latest;
  }

  async #write(batch: Batch): Promise<void> {
    await setImmediate();
    this.#open = undefined;
    const parameters = NAMES.map((name) => storableJson([...batch[name]]));
    const stored = [...batch.searches].map((search) => structuredClone(search));
    await this.patiently(() => this.sql.unsafe(WRITE, parameters, { prepare: true }));
    for (const search of stored) this.emit('committed', search);
  }

  #report(outage: string | null): void {
    if (outage !== this.outage) this.emit('outage', (this.outage = outage));
  }
}
