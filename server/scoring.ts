import { ensureAddon } from '../scripts/addon.js';
import { IsolateRuntime } from '../worker/isolate/runtime.ts';
import type { Runtime, RuntimeName, Scorer } from '../worker/job.ts';
import { ProcessRuntime } from '../worker/process/runtime.ts';
import { LocalScorer } from '../worker/scorer.ts';
import { messageOf } from '../worker/text.ts';
import type { Config } from './config.ts';
import { Refusal } from './errors.ts';

/** This machine's scorer, and what it tells of itself. */
export interface Machine extends Scorer {
  readonly runtimes: RuntimeName[];
  /** Jobs that are running, and that have been answered since it started. */
  readonly load: { busy: number; finished: number };
}

function counted(runtime: Runtime, jobs: { open: number; finished: number }): Runtime {
  return {
    async execute(job) {
      jobs.open += 1;
      const execution = await runtime.execute(job).finally(() => (jobs.open -= 1));
      jobs.finished += 1;
      return execution;
    },
    close: () => runtime.close(),
  };
}

/** The child process tests the addon as it starts, so the search for a better build can wait until that fails. */
async function start(runtime: IsolateRuntime | ProcessRuntime): Promise<void> {
  try {
    await runtime.ready();
  } catch (error) {
    if (!(runtime instanceof IsolateRuntime)) throw error;
    ensureAddon();
    await runtime.ready();
  }
}

/** Starts the runtimes that the operator allows, and refuses to go on if one of them cannot keep programs in. */
export async function startMachine({ runtimes: allowed, threads, process: options }: Config): Promise<Machine> {
  const runtimes = threads > 0 ? [...new Set(allowed)] : [];
  const started = runtimes.map(
    (name) => [name, name === 'isolate' ? new IsolateRuntime(threads) : new ProcessRuntime(options)] as const,
  );
  const jobs = { open: 0, finished: 0 };
  const load = {
    // Quick jobs may be waiting in their runtime.
    get busy() {
      return Math.min(jobs.open, threads);
    },
    get finished() {
      return jobs.finished;
    },
  };
  const scorer = new LocalScorer(
    Object.fromEntries(started.map(([name, runtime]) => [name, counted(runtime, jobs)])),
    threads,
  );
  try {
    await Promise.all(started.map(([, runtime]) => start(runtime)));
  } catch (error) {
    await scorer.close();
    throw new Refusal(messageOf(error));
  }
  return Object.assign(scorer, { runtimes, load });
}

export function runtimeOff(runtime: string): Refusal {
  return new Refusal(
    `This problem needs the ${runtime} runtime, which is off. Start Ramify with RAMIFY_RUNTIMES=isolate,process.`,
  );
}

/** A stored search can still be read when its runtime is off, so only scoring is refused. */
export function limitedTo(isOn: (runtime: RuntimeName) => boolean, scorer: Scorer): Scorer {
  return {
    get capacity() {
      return scorer.capacity;
    },
    score(job, options) {
      const runtime = job.harness.runtime as RuntimeName;
      return isOn(runtime) ? scorer.score(job, options) : Promise.reject(runtimeOff(runtime));
    },
    close: () => scorer.close(),
  };
}
