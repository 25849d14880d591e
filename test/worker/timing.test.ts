/** Simulated races, in which the true speed-up is known. */
import { describe, expect, test } from 'vitest';
import { overall } from '../../problems/lasso-path/overall.ts';
import { Random } from '../../server/random.ts';
import { timingOf } from '../../worker/timing.ts';

const RACES = 2_000;
const TRUTH = 3;

const jitter = (random) => Math.exp(0.03 * random.normal());

/** The factor by which the machine stretches one call. */
const NOISES = {
  mild: jitter,
  lumpy: (random) => jitter(random) * random.pick([1, 1, 2, 3]),
  'heavy-tailed': (random) => 1 / (1 - random.next()),
  'rare and large': (random) => jitter(random) * (random.chance(0.1) ? 20 : 1),
};

/** Inputs differ in size from round to round. */
function race(random, noise, rounds, speedup = TRUTH) {
  const sizes = Array.from({ length: rounds }, () => Math.exp(random.normal()));
  return timingOf(
    sizes.map((size) => size * noise(random)),
    sizes.map((size) => size * speedup * noise(random)),
  );
}

function shareOf(label, holds) {
  const random = new Random(label);
  return Array.from({ length: RACES }).filter(() => holds(random)).length / RACES;
}

const covers = ({ interval: [low, high] }) => low <= TRUTH && TRUTH <= high;

describe.each(Object.entries(NOISES))('where the noise is %s', (name, noise) => {
  test.each([5, 6, 9, 10, 40])('the interval from %i rounds covers the truth about 95 times in 100', (rounds) => {
    const coverage = shareOf(`${name}/${rounds}`, (random) => covers(race(random, noise, rounds)));
    expect(coverage).toBeGreaterThan(0.935);
    expect(coverage).toBeLessThan(rounds < 6 ? 0.99 : 0.975);
  });

  test("so does lasso-path's, over two races", () => {
    const coverage = shareOf(name, (random) => covers(overall([race(random, noise, 10), race(random, noise, 10)])));
    expect(coverage).toBeGreaterThan(0.935);
    expect(coverage).toBeLessThan(0.995);
  });
});

test('a program timed against itself scores about 1, though one call in ten is held up', () => {
  const isNearOne = (random) => Math.abs(race(random, NOISES['rare and large'], 10, 1).speedup - 1) < 0.1;
  expect(shareOf('itself', isNearOne)).toBeGreaterThan(0.99);
});

test.each([2, 3, 10, 5_000])('the figures from %i rounds agree with each other', (rounds) => {
  const { speedup, interval, milliseconds, referenceMilliseconds } = race(new Random(rounds), NOISES.lumpy, rounds);
  expect(referenceMilliseconds / milliseconds).toBeCloseTo(speedup, 12);
  expect([interval[0] < speedup, speedup < interval[1]]).toEqual([true, true]);
});
