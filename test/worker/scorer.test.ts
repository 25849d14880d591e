import { expect, test } from 'vitest';
import { LocalScorer } from '../../worker/scorer.ts';
import { jobOf } from '../support/scoring.ts';

const job = (rest) => jobOf({ evaluator: '', program: '', ...rest });

/** Its score is the most jobs that ran at once while this one did. */
function crowdCounter(milliseconds?) {
  const running = new Set();
  return {
    async execute() {
      const self = { crowd: 0 };
      running.add(self);
      for (const other of running) other.crowd = Math.max(other.crowd, running.size);
      await new Promise(setImmediate);
      running.delete(self);
      return { returned: self.crowd, logs: '', trace: [], milliseconds };
    },
  };
}

test('jobs share the capacity, and a timed one runs alone', async () => {
  const scorer = new LocalScorer({ isolate: crowdCounter() }, 2);
  const results = await Promise.all([false, false, true, false, false].map((timed) => scorer.score(job({ timed }))));
  expect(results.map(({ score }) => score)).toEqual([2, 2, 1, 2, 2]);
});

test.each([
  [1, [4, 4, 4, 4, 4]],
  [500, [1, 1, 1, 1, 1]],
])('after a job of %d ms, the runtime is given the next ones in crowds of %j', async (milliseconds, crowds) => {
  const scorer = new LocalScorer({ isolate: crowdCounter(milliseconds) }, 1);
  expect(await scorer.score(job())).toMatchObject({ milliseconds });
  const results = await Promise.all(crowds.map(() => scorer.score(job())));
  expect(results.map(({ score }) => score)).toEqual(crowds);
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
