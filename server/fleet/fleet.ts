import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import type { Logger } from 'pino';
import type { Job, Result, RuntimeName, ScoreOptions, Scorer } from '../../worker/job.ts';
import { Slots, type Claim } from '../../worker/slots.ts';
import { sum } from '../../worker/statistics.ts';
import type { Machine } from '../scoring.ts';
import type { WorkerRow } from '../store/schema.ts';
import type { Fate, Queue } from './queue.ts';

/** Jobs in the queue for each of the workers' threads: one to run, and one ready for when that ends. */
const DEPTH = 2;
/** A job that workers fail on, or die with, this often pauses its search. */
const TRIES = 4;

type Member = Pick<WorkerRow, 'id' | 'host' | 'runtimes' | 'threads' | 'busy' | 'finished'> & { seenAt: string };

/**
 * Scores each job where there is room first: on the server's own threads, which need no queue, or on a worker's.
 * Jobs wait here and not in the queue, so that searches take turns.
 */
export class Fleet implements Scorer {
  readonly #own: Slots;
  readonly #queued: Record<RuntimeName, Slots> = { isolate: new Slots(0), process: new Slots(0) };
  readonly #closed = new AbortController();
  /** Runtimes whose lack has been reported. */
  readonly #missed = new Set<RuntimeName>();

  constructor(
    private readonly machine: Machine,
    private readonly queue: Queue,
    private readonly log: Logger,
  ) {
    this.#own = new Slots(machine.capacity);
    queue.on('surveyed', () => this.#resize());
    this.#resize();
  }

  get capacity(): number {
    return Math.max(1, this.machine.capacity + sum(this.queue.workers.map(({ threads }) => threads)));
  }

  async score(job: Job, options: ScoreOptions = {}): Promise<Result> {
    for (let tries = 0; ;) {
      const fate = await this.#place(job, options);
      if (fate === 'recalled') continue;
      if ('result' in fate) return fate.result;
      if (++tries === TRIES) throw new Error(`Workers failed ${TRIES} times at one job. ${fate.fault}`);
      this.log.warn({ lane: options.lane }, `A job is sent again. ${fate.fault}`);
    }
  }

  async close(): Promise<void> {
    this.#closed.abort(new Error('The server is shutting down.'));
    // Whatever waits is let in, and finds the fleet closed.
    for (const slots of Object.values(this.#queued)) slots.resize(Infinity);
    await this.queue.close();
  }

  async #place(job: Job, options: ScoreOptions): Promise<Fate> {
    const runtime = job.harness.runtime as RuntimeName;
    const { machine, queue } = this;
    const own: Offer = [this.#own, job.harness.timed ? machine.capacity : 1];
    // A timed job has a machine to itself, so it counts for the threads of the smallest.
    const sizes = queue.threads(runtime);
    const queued: Offer = [this.#queued[runtime], job.harness.timed && sizes.length > 0 ? Math.min(...sizes) : 1];
    const isOwn = machine.runtimes.includes(runtime);
    if (isOwn || sizes.length > 0) this.#missed.delete(runtime);
    else this.#miss(runtime);
    const { taken, release } = await firstOf(isOwn ? [own, queued] : [queued], options);
    try {
      this.#closed.signal.throwIfAborted();
      return taken === own ? { result: await machine.score(job) } : await queue.send(job);
    } finally {
      release();
    }
  }

  #miss(runtime: RuntimeName): void {
    if (this.#missed.has(runtime) || this.#closed.signal.aborted) return;
    this.#missed.add(runtime);
    this.log.warn(`Jobs are waiting, and no worker has the ${runtime} runtime. Start one with "ramify worker".`);
  }

  #resize(): void {
    if (this.#closed.signal.aborted) return;
    for (const [runtime, slots] of Object.entries(this.#queued)) slots.resize(DEPTH * sum(this.queue.threads(runtime)));
  }
}

/** The machines that score programs, the server's own first. */
export function membersOf(machine: Machine, queue: Queue | undefined): Member[] {
  const { runtimes, capacity: threads, load } = machine;
  const own = { id: 'server', host: hostname(), runtimes, threads, ...load, seenAt: new Date() };
  return [...(threads > 0 ? [own] : []), ...(queue?.workers ?? [])].map(
    ({ id, host, runtimes, threads, busy, finished, seenAt }) => {
      return { id, host, runtimes, threads, busy, finished, seenAt: seenAt.toISOString() };
    },
  );
}

type Offer = [slots: Slots, size: number];

/** Waits in several lines, and leaves the others once one has room. Where all have room at once, the first wins. */
async function firstOf(offers: Offer[], { lane, signal }: Claim): Promise<{ taken: Offer; release(): void }> {
  signal?.throwIfAborted();
  const leave = new AbortController();
  const withdraw = (): void => leave.abort(signal?.reason);
  if (signal) setMaxListeners(0, signal);
  signal?.addEventListener('abort', withdraw);
  const claims = offers.map(async (taken) => ({
    taken,
    release: await taken[0].acquire({ lane, size: taken[1], signal: leave.signal }),
  }));
  const first = await Promise.race(claims).finally(() => signal?.removeEventListener('abort', withdraw));
  leave.abort('served');
  for (const claim of await Promise.allSettled(claims))
    if (claim.status === 'fulfilled' && claim.value !== first) claim.value.release();
  return first;
}
