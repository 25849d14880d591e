/** For tests and benchmarks of the queue alone: a machine that runs no program, and gives a job its seed for a score. */
import type { Machine } from '../../server/scoring.ts';
import type { Harness, Job, RuntimeName } from '../../worker/job.ts';
import { LocalScorer } from '../../worker/scorer.ts';

interface Options {
  threads?: number;
  runtimes?: RuntimeName[];
  work?(job: Job): unknown;
}

export function fakeMachine({ threads = 1, runtimes = ['isolate'], work }: Options = {}): Machine {
  const runtime = {
    async execute(job: Job) {
      await work?.(job);
      return { returned: job.seed, logs: '', trace: [] };
    },
    close: () => Promise.resolve(),
  };
  const scorer = new LocalScorer(Object.fromEntries(runtimes.map((name) => [name, runtime])), threads);
  return Object.assign(scorer, { runtimes, load: { busy: 0, finished: 0 } });
}

export function jobOf(seed: number, harness: Partial<Harness> = {}, code = ''): Job {
  const program = () => ({ entry: 'index.ts', files: { 'index.ts': code } });
  return {
    harness: {
      hash: harness.runtime ?? 'isolate',
      runtime: 'isolate',
      format: 'ramify',
      evaluator: 'evaluate.ts',
      files: {},
      reference: program(),
      limits: { seconds: 10, memoryMb: 256 },
      timed: false,
      ...harness,
    },
    program: program(),
    split: 'train',
    stage: 'full',
    seed,
    params: {},
  };
}
