import type { Execution, Job, Scorer } from '../../worker/job.ts';
import { resultOf } from '../../worker/result.ts';
import type { LeaseQueue } from '../lease-queue.ts';

export type EvaluationQueue = LeaseQueue<Job, Execution>;

/** Has the user's own script score programs. How many it takes at once is unknown, so a search's concurrency decides. */
export function externalScorer(queue: EvaluationQueue, problem: string): Scorer {
  return {
    capacity: 1,
    async score(job, { lane, signal } = {}) {
      const started = performance.now();
      // A job under a lease has started, so it is not withdrawn: its result may have been costly.
      const execution = await queue.offer(job, { problem, search: lane?.split('/')[0] ?? null }, { withdraw: signal });
      return resultOf({ ...execution, provenance: 'external' }, performance.now() - started);
    },
    close: () => Promise.resolve(),
  };
}
