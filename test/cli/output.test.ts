import { expect, test } from 'vitest';
import { bestLines } from '../../server/cli/output.ts';
import { usageText } from '../../server/cli/progress.ts';

const search = { seedScore: 7 / 15, seedTestScore: 8 / 15, direction: 'maximize', unit: 'share right', gap: null };

test.each([
  [
    'an unchanged best has the digits of the seed',
    { score: 7 / 15, interval: [0.3, 0.63], testScore: 8 / 15 },
    [
      'Best: 0.46667 ± 0.17 share right (the seed has 0.46667; higher is better)',
      'Held out: 0.53333 (the seed has 0.53333)',
    ],
  ],
  [
    'an exact score has no margin, and a held-out score that is missing is not passed over',
    { score: 1, interval: [1, 1], testScore: null },
    ['Best: 1 share right (the seed has 0.4666666667; higher is better)', 'Held out: none (the seed has 0.5333333333)'],
  ],
])('%s', (_, best, lines) => {
  expect(bestLines({ ...search, best }).filter(Boolean)).toEqual(lines);
});

test('one of a thing is singular', () => {
  const usage = { candidates: 1, calls: 2, tokens: 90, usd: 2, ask: { calls: 1, usd: 1 } };
  expect(usageText({ usage, models: ['a'] })).toBe(
    '1 candidate, 2 calls, 90 tokens, $2.00 (the evaluator: 1 call, $1.00)',
  );
});
