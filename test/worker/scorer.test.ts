import { expect, test } from 'vitest';
import { LocalScorer } from '../../worker/scorer.ts';
import { jobOf } from '../support/scoring.ts';

const job = (rest) => jobOf({ evaluator: '', program: '', ...rest });

/** Its score is the most jobs that ran at once while this one did. */
function crowdCounter() {
  const running = new Set();
  return {
    async execute() {
      const self = { crowd: 0 };
      running.add(self);
      for (const other of running) other.crowd = Math.max(other.crowd, running.size);
      await new Promise(setImmediate);
      running.delete(self);
      return { returned: self.crowd, logs: '', trace: [] };
    },
  };
}

test('jobs share the capacity, and a timed one runs alone', async () => {
  const scorer = new LocalScorer({ isolate: crowdCounter() }, 2);
  const results = await Promise.all([false, false, true, false, false].map((timed) => scorer.score(job({ timed }))));
  expect(results.map(({ score }) => score)).toEqual([2, 2, 1, 2, 2]);
});

test('a job that has not started can be withdrawn', async () => {
  const scorer = new LocalScorer({ isolate: crowdCounter() }, 1);
  const withdrawal = new AbortController();
  const endings = Promise.allSettled([1, 2].map(() => scorer.score(job(), { signal: withdrawal.signal })));
  withdrawal.abort();
  expect((await endings).map(({ status }) => status)).toEqual(['fulfilled', 'rejected']);
});

test('a runtime that is off or broken is a rejection, never a result', async () => {
  const scorer = new LocalScorer({ isolate: { execute: () => Promise.reject(new Error('broken')) } }, 1);
  await expect(scorer.score(job())).rejects.toThrow('broken');
  await expect(scorer.score(job({ harness: { runtime: 'process' } }))).rejects.toThrow('RAMIFY_RUNTIMES');
});
