import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { hostname } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { run, type Runner, type Worker as Fetcher, type WorkerEvents } from 'graphile-worker';
import type { Logger } from 'pino';
import type postgres from 'postgres';
import { messageOf } from '../../worker/text.ts';
import type { Machine } from '../scoring.ts';
import { describeOutage, isOutage } from '../store/faults.ts';
import { migrationsDue } from '../store/migrations.ts';
import { openPool, vetPostgres } from '../store/postgres.ts';
import { VERSION } from '../version.ts';
import { HarnessCache } from './harnesses.ts';
import {
  DISPOSABLE,
  HEARTBEAT_MS,
  isQueueInstalled,
  queueOptions,
  RESULTS_CHANNEL,
  taskName,
  TIMED_FLAG,
  type Answer,
  type Order,
} from './protocol.ts';

const RETRY_MS = 1000;

/** Takes jobs from the queue and scores them on this machine. It outlasts servers, and outages of the database. */
export class Worker {
  readonly id = randomBytes(4).toString('hex');
  /** A connection each, so that a large file does not hold up a heartbeat. */
  readonly #sql: postgres.Sql;
  readonly #files: postgres.Sql;
  readonly #harnesses: HarnessCache;
  readonly #jobs = new Set<string>();
  readonly #ended = new AbortController();
  #isTaking = false;
  #isAway = false;

  constructor(
    private readonly url: string,
    private readonly machine: Machine,
    private readonly log: Logger,
  ) {
    const connection = { ...DISPOSABLE, application_name: `ramify worker ${this.id}` };
    this.#sql = openPool(url, { max: 1, query_timeout: 30, connection });
    this.#files = openPool(url, { max: 1, idle_timeout: 10, connection });
    this.#harnesses = new HarnessCache(this.#files);
  }

  /** Works until `stop` aborts, and then gives the jobs in hand some time. */
  async run(stop: AbortSignal, graceMs: number, onReady: () => void = () => undefined): Promise<void> {
    const stopped = stop.aborted ? Promise.resolve() : once(stop, 'abort');
    let beating: Promise<void> | undefined;
    try {
      await vetPostgres(this.url);
      // Graphile Worker gives up when an outage catches it in a write, and is then started again.
      for (; !stop.aborted; await Promise.race([delay(RETRY_MS), stopped])) {
        const runner = await this.#startRunner();
        if (!runner) continue;
        this.#isTaking = true;
        beating ??= this.#beat(onReady);
        await Promise.race([runner.promise, stopped]);
        if (!stop.aborted) continue;
        this.#isTaking = false;
        await Promise.race([runner.stop().catch(() => undefined), delay(graceMs, undefined, { ref: false })]);
      }
    } finally {
      this.#ended.abort();
      await beating;
      await Promise.all([this.#sql.end({ timeout: 1 }), this.#files.end({ timeout: 0 })]);
    }
  }

  /** Undefined until the database can be used, and a server has brought its tables up to date. */
  async #startRunner(): Promise<Runner | undefined> {
    try {
      if ((await migrationsDue(this.#sql)).length > 0 || !(await isQueueInstalled(this.#sql))) {
        return this.#report(`Waiting for a server of release ${VERSION} to set up the database.`);
      }
      const task = (payload: unknown): Promise<void> =>
        this.#take(JSON.parse((payload as { order: string }).order) as Order);
      return await run({
        ...queueOptions(this.url, this.log),
        ...oneTimedJobAtOnce(),
        taskList: Object.fromEntries(this.machine.runtimes.map((runtime) => [taskName(runtime), task])),
        concurrency: this.machine.capacity,
        // One of them only listens.
        maxPoolSize: 2 + Math.floor(this.machine.capacity / 8),
        pollInterval: RETRY_MS,
        noHandleSignals: true,
        parsedCronItems: [],
        // Unbatched, a failure of these writes would be an unhandled rejection.
        preset: { worker: { completeJobBatchDelay: 20, failJobBatchDelay: 20 } },
      });
    } catch (error) {
      // The queue's driver gives a broken connection no code.
      if (!isOutage(error) && !/^Connection terminated/.test(messageOf(error))) throw error;
      return this.#report(describeOutage(error));
    }
  }

  async #take({ id, harness: description, ...job }: Order): Promise<void> {
    this.#jobs.add(id);
    try {
      const answer: Answer = await this.#patiently(() => this.#harnesses.load(description))
        .then(async (harness) => ({ result: await this.machine.score({ ...job, harness }) }))
        .catch((error: unknown) => ({ fault: `The worker ${this.id} on ${hostname()} says: ${messageOf(error)}` }));
      if (this.#ended.signal.aborted) return;
      if ('fault' in answer) this.log.error(answer.fault);
      await this.#patiently(
        () => this.#sql`
          with stored as (insert into job_results values (${id}, ${JSON.stringify(answer)}) on conflict do nothing)
          select pg_notify(${RESULTS_CHANNEL}, '')`,
      );
    } finally {
      this.#jobs.delete(id);
    }
  }

  async #beat(onFirst: () => void): Promise<void> {
    const { signal } = this.#ended;
    for (let beats = 0; !signal.aborted;) {
      const { runtimes, capacity, load } = this.machine;
      // A worker that is leaving offers no runtime, so no more is queued for it.
      const offered = JSON.stringify(this.#isTaking ? runtimes : []);
      try {
        await this.#sql`
          insert into workers (id, host, version, runtimes, threads, busy, finished, jobs, seen_at)
          values (${this.id}, ${hostname()}, ${VERSION}, ${offered}::text::json, ${capacity}, ${load.busy}, ${load.finished},
            ${JSON.stringify([...this.#jobs])}::text::json, now())
          on conflict (id) do update set runtimes = excluded.runtimes, busy = excluded.busy,
            finished = excluded.finished, jobs = excluded.jobs, seen_at = excluded.seen_at`;
        if (beats++ === 0) onFirst();
        else if (this.#isAway) this.log.info('The database is back.');
        this.#isAway = false;
      } catch (error) {
        this.#report(describeOutage(error));
      }
      await delay(HEARTBEAT_MS, undefined, { signal }).catch(() => undefined);
    }
    // If this fails, its silence tells the server soon enough.
    await this.#sql`delete from workers where id = ${this.id}`.catch(() => undefined);
  }

  async #patiently<Value>(query: () => Promise<Value>): Promise<Value> {
    for (;;) {
      try {
        return await query();
      } catch (error) {
        if (!isOutage(error)) throw error;
        await delay(RETRY_MS, undefined, { signal: this.#ended.signal });
      }
    }
  }

  /** Once for each spell of waiting. */
  #report(trouble: string): undefined {
    if (!this.#isAway) this.log.warn(trouble);
    this.#isAway = true;
  }
}

/** A timed job runs alone, so a second one would wait here while another machine could run it. */
function oneTimedJobAtOnce(): { events: WorkerEvents; forbiddenFlags(): string[] } {
  const events = new EventEmitter() as WorkerEvents;
  /** The one that may fetch a timed job, or that has one. */
  let entitled: Fetcher | undefined;
  const pass = ({ worker }: { worker: Fetcher }): void => {
    if (entitled === worker) entitled = undefined;
  };
  events.on('worker:getJob:start', ({ worker }) => void (entitled ??= worker));
  events.on('job:start', (event) => void (event.job.flags?.[TIMED_FLAG] || pass(event)));
  events.on('worker:getJob:empty', pass).on('worker:getJob:error', pass).on('job:complete', pass);
  return { events, forbiddenFlags: () => (entitled ? [TIMED_FLAG] : []) };
}
