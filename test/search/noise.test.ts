/** Noisy problems, in memory, where the truth is known and hundreds of duels take a moment. */
import { describe, expect, test } from 'vitest';
import { measurementOf, measuringSeeds } from '../../server/problems/noise.ts';
import { Random } from '../../server/random.ts';
import { ROUNDS, verdictOf } from '../../server/search/engine/duel.ts';
import { mean } from '../../worker/statistics.ts';
import { continued, scripted, searchInMemory, toyProblem, toyScorer } from '../strategies/in-memory.ts';

/** Each with its mean. */
const NOISES = {
  normal: [(random) => random.normal(), 0],
  'a jump one time in four': [(random) => 2 * random.normal() + (random.chance(0.25) ? 44 : 0), 11],
  'a jump one time in ten': [(random) => random.normal() + (random.chance(0.1) ? 50 : 0), 5],
  'log-normal': [(random) => Math.exp(random.normal()), Math.exp(0.5)],
  Pareto: [(random) => (1 - random.next()) ** (-1 / 3), 1.5],
  "Student's t": [(random) => random.normal() / Math.hypot(random.normal(), random.normal(), random.normal()), 0],
};

describe.each(Object.entries(NOISES))('with noise that is %s', (name, [draw, truth]) => {
  const random = new Random(name);
  const shareOf = (happens) => mean(Array.from({ length: 2000 }, () => Number(happens())));

  test('the interval of a score covers the truth about 95% of the time', () => {
    const seeds = measuringSeeds(toyProblem(), { milliseconds: 100 });
    const coverage = shareOf(() => {
      const [low, high] = measurementOf(seeds.map(() => draw(random))).interval;
      return low <= truth && truth <= high;
    });
    expect(coverage).toBeGreaterThan(0.925);
    expect(coverage).toBeLessThan(0.99);
  });

  test('an equal challenger seldom wins its duel', () => {
    const wins = shareOf(() => {
      const leads = [];
      for (const pairs of ROUNDS) {
        for (let pair = 0; pair < pairs; pair++) leads.push(draw(random) - draw(random));
        if (verdictOf(leads) !== 'open') break;
      }
      return verdictOf(leads) === 'won';
    });
    expect(wins).toBeLessThan(0.05);
  });
});

/** The value, and a normal draw of its own for each program and seed. */
const jittery = (value, { seed }) => ({ score: value + new Random(value, seed).normal() });

const noisySearch = (values, { judge = jittery, ...request }) =>
  searchInMemory({ strategy: 'best-of-n', noise: {}, scorer: toyScorer(judge), script: scripted(values), ...request });

describe('the best of a noisy search', () => {
  test.each([3, 5, 10, 15, 40])('is the plain leader, within a budget of %i evaluations', async (evaluations) => {
    let scorings = 0;
    const judge = (...job) => (scorings++, jittery(...job));
    const { row, children } = await noisySearch((count) => 100 * count, {
      judge,
      concurrency: 4,
      budget: { evaluations },
    });
    expect(row.best.number).toBe(children.at(-1).number);
    expect(row.usage.evaluations).toBe(scorings);
    expect(scorings).toBeLessThanOrEqual(evaluations);
  });

  test('wins after two pairs where the gap is plain', async () => {
    const { row } = await noisySearch([100], { budget: { candidates: 1 } });
    expect(row.usage.evaluations).toBe(2 * (1 + row.best.measurements) + 4);
  });

  test("is found though the seed's first score was lucky", async () => {
    let isFirst = true;
    const judge = (...job) => (isFirst ? ((isFirst = false), { score: 50 }) : jittery(...job));
    const { row } = await noisySearch([10], { judge, budget: { candidates: 1 } });
    expect(row.best).toMatchObject({ number: 1, score: expect.closeTo(10, 0) });
  });

  test('names a leader that the budget could not confirm, and settles it once the budget is raised', async () => {
    const noise = { seed: { score: 0, interval: [-0.35, 0.35], measurements: 32 } };
    const first = await noisySearch([3], { noise, budget: { evaluations: 2 } });
    expect(first.row.best).toMatchObject({ number: 0, leader: { number: 1 } });
    const { row } = await continued(first, { evaluations: 200, candidates: 1 });
    expect(row.best).toMatchObject({ number: 1, score: expect.closeTo(3, 0), measurements: 32 });
    expect(row.best.leader).toBeUndefined();
  });
});
