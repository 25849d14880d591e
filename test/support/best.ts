import { expect } from 'vitest';

/** A gain within rounding does not make a new best, and tuning an unbounded score leads to such gains. */
export function expectHighest(best, candidates) {
  const highest = Math.max(...candidates.map(({ score }) => score ?? -Infinity));
  expect(Math.abs(highest - best.score)).toBeLessThanOrEqual(1e-12 * Math.abs(highest));
}
