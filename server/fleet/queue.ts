/**
 * The server's end of the queue. A job has one attempt in Graphile Worker, and the server accounts for it until it is
 * answered: it is waiting in the queue, or a live worker's heartbeat names it, or else it is lost.
 */
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { Logger } from 'pino';
import type postgres from 'postgres';
import type { Job, RuntimeName } from '../../worker/job.ts';
import { describeFault } from '../store/faults.ts';
import type { Ownership } from '../store/ownership.ts';
import type { WorkerRow } from '../store/schema.ts';
import { VERSION } from '../version.ts';
import { Publisher } from './harnesses.ts';
import {
  DISPOSABLE,
  installQueue,
  RESULTS_CHANNEL,
  SILENCE_MS,
  taskName,
  TIMED_FLAG,
  type Answer,
  type Order,
} from './protocol.ts';

const SURVEY_MS = 1000;

export type LiveWorker = WorkerRow & { silentMs: number };

/** `recalled`: it had not started when the last worker that could run it left. */
export type Fate = Answer | 'recalled';

interface Ticket {
  job: Job;
  isSent: boolean;
  /** When it was last known to be waiting or running. */
  accountedAt: number;
  settle(fate: Fate): void;
}

export class Queue extends EventEmitter<{ surveyed: [] }> {
  /** Those of this release that were alive at the last survey. */
  workers: LiveWorker[] = [];
  readonly #tickets = new Map<string, Ticket>();
  readonly #publisher: Publisher;
  readonly #due = new Set<'send' | 'collect' | 'survey'>();
  readonly #strangers = new Set<string>();
  #working: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #wasAway = false;
  #isClosed = false;

  private constructor(
    private readonly sql: postgres.Sql,
    private readonly log: Logger,
  ) {
    super();
    this.#publisher = new Publisher(sql);
  }

  static async open(ownership: Ownership, log: Logger): Promise<Queue> {
    const queue = new Queue(ownership.pool({ max: 1, connection: DISPOSABLE }), log);
    try {
      await installQueue(queue.sql, ownership.url, log);
      await queue.sql.listen(RESULTS_CHANNEL, () => queue.#do('collect'));
      await queue.#survey();
    } catch (error) {
      await queue.close();
      throw error;
    }
    queue.#timer = setInterval(() => queue.#do('survey'), SURVEY_MS);
    return queue;
  }

  /** The threads of each worker that declares a runtime. */
  threads(runtime: string): number[] {
    return this.workers.filter(({ runtimes }) => runtimes.some((its) => its === runtime)).map(({ threads }) => threads);
  }

  /** Each call has an id of its own, and only the first answer to it counts. */
  send(job: Job): Promise<Fate> {
    if (this.#isClosed) return Promise.resolve('recalled');
    return new Promise((resolve) => {
      const id = randomUUID();
      const settle = (fate: Fate): void => {
        this.#tickets.delete(id);
        if (fate !== 'recalled' && 'fault' in fate) this.#publisher.doubt(job.harness);
        resolve(fate);
      };
      this.#tickets.set(id, { job, isSent: false, accountedAt: performance.now(), settle });
      this.#do('send');
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#timer);
    for (const ticket of this.#tickets.values()) ticket.settle('recalled');
    await this.sql.end({ timeout: 1 });
    await this.#working;
  }

  /** One thing at a time, so that a survey never misreads a job that is on its way, and the rest goes in batches. */
  #do(chore: 'send' | 'collect' | 'survey'): void {
    this.#due.add(chore);
    this.#working ??= Promise.resolve().then(() => this.#work());
  }

  async #work(): Promise<void> {
    for (const chore of this.#due) {
      this.#due.delete(chore);
      if (this.#isClosed) break;
      try {
        await (chore === 'send' ? this.#send() : chore === 'collect' ? this.#collect() : this.#survey());
      } catch (error) {
        if (!this.#wasAway && !this.#isClosed) this.log.warn(`The queue cannot be used: ${describeFault(error)}`);
        this.#wasAway = true;
      }
    }
    this.#working = undefined;
  }

  async #send(): Promise<void> {
    const unsent = [...this.#tickets].filter(([, { isSent }]) => !isSent);
    if (unsent.length === 0) return;
    const specs = [];
    for (const [id, { job }] of unsent) {
      const order: Order = { ...job, id, harness: await this.#publisher.publish(job.harness) };
      specs.push({
        identifier: taskName(job.harness.runtime as RuntimeName),
        // As text within JSON, since PostgreSQL refuses some escapes that a program may hold.
        payload: { order: JSON.stringify(order) },
        max_attempts: 1,
        job_key: id,
        flags: job.harness.timed ? [TIMED_FLAG] : null,
      });
    }
    await this.sql`
      select count(*) from ramify_queue.add_jobs(array(
        select json_populate_recordset(null::ramify_queue.job_spec, ${JSON.stringify(specs)}::text::json)))`;
    for (const [, ticket] of unsent) Object.assign(ticket, { isSent: true, accountedAt: performance.now() });
  }

  async #collect(): Promise<void> {
    for (const { id, answer } of await this.sql`delete from job_results returning id, answer`)
      this.#tickets.get(id)?.settle(JSON.parse(answer) as Answer);
  }

  async #survey(): Promise<void> {
    // A write comes first, so that the fence keeps a former owner from the new one's jobs.
    await this.#collect();
    await this.#countWorkers();
    const queued = await this.sql<{ id: string; key: string; lockedBy: string | null; attempts: number }[]>`
      select id, key, locked_by as "lockedBy", attempts from ramify_queue.jobs`;
    this.#account(new Set(queued.filter(({ attempts }) => attempts === 0).map(({ key }) => key)));
    const unwanted = queued.filter(({ key }) => !this.#tickets.has(key));
    if (unwanted.length > 0) {
      // This unlocks a worker's other jobs too. They have had their one attempt, so nobody takes them again.
      const holders = unwanted.flatMap(({ lockedBy }) => lockedBy ?? []);
      await this.sql`select ramify_queue.force_unlock_workers(${holders}::text[])`;
      await this.sql`select count(*) from ramify_queue.complete_jobs(${unwanted.map(({ id }) => id)}::bigint[])`;
    }
    await this.#publisher.tidy([...this.#tickets.values()].map(({ job }) => job.harness));
    await this.#send();
    this.#wasAway = false;
  }

  async #countWorkers(): Promise<void> {
    const rows = await this.sql<LiveWorker[]>`
      with buried as (delete from workers where seen_at < now() - interval '1 hour')
      select id, host, version, runtimes, threads, busy, finished::float8, jobs, seen_at as "seenAt",
        extract(epoch from now() - seen_at)::float8 * 1000 as "silentMs"
      from workers order by host, id`;
    const alive = rows.filter(({ silentMs }) => silentMs < SILENCE_MS);
    for (const { id, host, version } of alive) {
      if (version === VERSION || this.#strangers.has(id)) continue;
      this.#strangers.add(id);
      this.log.warn({ worker: id, host }, `A worker runs release ${version}, and gets no jobs. Give it ${VERSION}.`);
    }
    const [before, now] = [this.workers, alive.filter(({ version }) => version === VERSION)];
    const report = (these: LiveWorker[], those: LiveWorker[], message: string): void => {
      for (const { id, host } of these)
        if (!those.some((other) => other.id === id)) this.log.info({ worker: id, host }, message);
    };
    report(now, before, 'A worker has joined');
    report(before, now, 'A worker has left');
    this.workers = now;
    this.emit('surveyed');
  }

  #account(waiting: Set<string>): void {
    const now = performance.now();
    const held = new Map(this.workers.flatMap(({ jobs, silentMs }) => jobs.map((id) => [id, now - silentMs] as const)));
    for (const [id, ticket] of this.#tickets) {
      const isWaiting = !ticket.isSent || waiting.has(id);
      // No worker can be heard while the database is away, so each gets its full time again.
      ticket.accountedAt = isWaiting || this.#wasAway ? now : Math.max(ticket.accountedAt, held.get(id) ?? 0);
      if (isWaiting && this.threads(ticket.job.harness.runtime).length === 0) ticket.settle('recalled');
      else if (now - ticket.accountedAt > SILENCE_MS) ticket.settle({ fault: 'Its worker fell silent.' });
    }
  }
}
