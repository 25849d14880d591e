import { describe, expect, test } from 'vitest';
import { Random } from '../../server/random.ts';
import { curveOf } from '../../server/search/reports/comparison.ts';
import { verdictOn } from '../../server/search/reports/verdict.ts';

/** Completed searches with these held-out scores, by strategy and seed. Their seed program scores 0. */
const searchesOf = (scores) =>
  Object.entries(scores).flatMap(([strategy, own]) =>
    own.map((testScore, seed) => ({
      ...{ strategy, seed, label: null, comparison: 'c', status: 'completed', budget: { calls: 9 } },
      ...{ first: { testScore: 0 }, best: { testScore } },
    })),
  );
const verdict = (scores, direction = 'maximize') => verdictOn(searchesOf(scores), { split: 'test', direction });

describe('a verdict', () => {
  test('names the winner, its lead and the interval', () => {
    expect(verdict({ a: [9, 9, 9], b: [3, 4, 5] }, 'minimize')).toEqual({
      winner: 'b',
      text: 'b won on the held-out score, with 95% confidence: it beat a by 5 (95% interval 2.52 to 7.48; ahead on 3 of 3 seeds).',
    });
  });

  test.each([
    [{ a: [1, 2, 3] }, /only one strategy/],
    [{ a: [5, 5], b: [1, 1] }, /a leads.*at least 3 seeds/],
    [{ a: [1, 1, 1], b: [1 + 4e-16, 1 + 4e-16, 1 + 4e-16] }, /tie/],
    [{ a: [5, 1, 6], b: [2, 3, 4] }, /a leads.*over b of 1 .*2 of 3 seeds.*could be chance/],
    [{ a: [9, 9, 9], b: [8, 8, 8], c: [0, 9, 10] }, /a leads.*over c .*could be chance/],
    [{ a: [9, 9, null], b: [7, 7, 7] }, /b leads.*In 1 of the 6 searches the best program fails/],
  ])('on %j names none', (scores, text) => {
    expect(verdict(scores)).toEqual({ winner: null, text: expect.stringMatching(text) });
  });

  test.each([3, 10])('seldom names a winner among equals, over %i seeds', (seeds) => {
    const random = new Random(seeds);
    const scores = () => Array.from({ length: seeds }, () => -Math.log(1 - random.next()));
    const verdicts = Array.from({ length: 1000 }, () => verdict({ a: scores(), b: scores(), c: scores() }));
    expect(verdicts.filter(({ winner }) => winner).length).toBeLessThan(50);
  });
});

test('the curve over calls takes the count that a candidate holds, and spreads them evenly where it holds none', () => {
  const gainAt = (spent) => {
    const champions = [
      { score: 1, spent: { candidates: 0 } },
      { score: 2, spent },
    ];
    const curve = curveOf([{ search: { usage: { candidates: 10, calls: 50 } }, champions }], 'calls');
    return curve.find(({ mean }) => mean === 2).at;
  };
  expect([gainAt({ candidates: 4, calls: 7 }), gainAt({ candidates: 4 })]).toEqual([7, 20]);
});
