import { LRUCache } from 'lru-cache';
import type { Execution, Job, Result, Runtime, RuntimeName, ScoreOptions, Scorer } from './job.ts';
import { runnable } from './prose.ts';
import { resultOf } from './result.ts';
import { Slots } from './slots.ts';
import { Stopwatch } from './stopwatch.ts';

/** A job is run again if the machine was suspended for more than this share of its time, up to so many times in all. */
const SUSPENSION = { share: 0.05, runs: 5 };

/**
 * A round trip through a busy server takes longer than a quick job, and a thread would idle for it. So where a harness's
 * last job was quick, the next take a share of a slot, and wait in the runtime. There they cannot be withdrawn or overtaken.
 */
const QUICK = { milliseconds: 20, share: 1 / 4 };

/** Scores jobs on this machine, at most `capacity` at once, and a timed one alone. */
export class LocalScorer implements Scorer {
  readonly #runtimes: Partial<Record<RuntimeName, Runtime>>;
  readonly #slots: Slots;
  /** By the hash of a harness. */
  readonly #isQuick = new LRUCache<string, boolean>({ max: 100 });

  constructor(
    runtimes: Partial<Record<RuntimeName, Runtime>>,
    readonly capacity: number,
  ) {
    this.#runtimes = runtimes;
    this.#slots = new Slots(capacity);
  }

  async score(job: Job, options: ScoreOptions = {}): Promise<Result> {
    const { runtime: name, timed, hash } = job.harness;
    const runtime = name === 'external' ? undefined : this.#runtimes[name];
    if (!runtime) throw new Error(`The ${name} runtime is off. Allow it with RAMIFY_RUNTIMES=isolate,process.`);
    const size = timed ? this.capacity : this.#isQuick.get(hash) ? QUICK.share : 1;
    const execute = async (): Promise<Execution> => {
      const execution = await runtime.execute(runnable(job));
      this.#isQuick.set(hash, (execution.milliseconds ?? Infinity) < QUICK.milliseconds);
      return execution;
    };
    return this.#slots.hold({ ...options, size }, () => scoreAwake(execute));
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.#runtimes).map((runtime) => runtime.close()));
  }
}

/**
 * A suspension runs down every clock in the sandbox: our limits, a race's, an evaluator's own timeouts, and that of a
 * program which searches until its time is up. So any result that one may have changed is dropped, not only a timeout.
 */
async function scoreAwake(execute: () => Promise<Execution>): Promise<Result> {
  for (let run = 1; ; run++) {
    const [started, stopwatch] = [performance.now(), new Stopwatch()];
    const execution = await execute().finally(() => stopwatch.stop());
    const { awake, suspended } = stopwatch.read();
    const result = resultOf(execution, execution.milliseconds ?? performance.now() - started);
    if (suspended <= SUSPENSION.share * (awake + suspended)) return result;
    if (run < SUSPENSION.runs) continue;
    if (result.status !== 'timeout') return result;
    throw new Error(`The machine was suspended during each of ${run} runs of one evaluation. Keep it awake.`);
  }
}
