import type { Job, Result, Runtime, RuntimeName, ScoreOptions, Scorer } from './job.ts';
import { resultOf } from './result.ts';
import { Slots } from './slots.ts';

/** Scores jobs on this machine, at most `capacity` at once, and a timed one alone. */
export class LocalScorer implements Scorer {
  readonly #runtimes: Partial<Record<RuntimeName, Runtime>>;
  readonly #slots: Slots;

  constructor(
    runtimes: Partial<Record<RuntimeName, Runtime>>,
    readonly capacity: number,
  ) {
    this.#runtimes = runtimes;
    this.#slots = new Slots(capacity);
  }

  async score(job: Job, options: ScoreOptions = {}): Promise<Result> {
    const { runtime: name, timed } = job.harness;
    const runtime = name === 'external' ? undefined : this.#runtimes[name];
    if (!runtime) throw new Error(`The ${name} runtime is off. Allow it with RAMIFY_RUNTIMES=isolate,process.`);
    return this.#slots.hold({ ...options, size: timed ? this.capacity : 1 }, async () => {
      const started = performance.now();
      const execution = await runtime.execute(job);
      return resultOf(execution, performance.now() - started);
    });
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.#runtimes).map((runtime) => runtime.close()));
  }
}
