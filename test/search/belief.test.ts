import { describe, expect, it } from 'vitest';
import { mean } from '../../worker/statistics.ts';
import { expectHighest } from '../support/best.ts';
import { climbing, programWith, REWRITES, rewriteTo, useService } from './support.ts';

const world = useService();

const inTurn = (...values) => {
  world.answerWith(({ index }) => rewriteTo(values[index]));
  return { ...REWRITES, concurrency: 1, budget: { candidates: values.length } };
};

describe('the held-out split', () => {
  it('scores each champion, and reaches no prompt and no choice', async () => {
    const problem = await world.submit(`
      if (context.split === 'test') return { score: 77_000 - value, feedback: 'held out' };
      return value;`);
    world.answerWith(climbing);
    const search = await world.search({ problem, budget: { candidates: 20 } });
    for (const { champion, score, testScore } of search.candidates) {
      expect(testScore).toBe(champion ? 77_000 - score : null);
    }
    expectHighest(search.best, search.candidates);
    expect(search.gap.widening).toBe(true);
    for (const { text } of world.requests()) expect(text).not.toMatch(/76\d{3}|held out/);
  });

  it('raises no flag where the gain carries over', async () => {
    const search = await world.search({ problem: await world.submit(), ...inTurn(5) });
    expect(search).toMatchObject({ best: { testScore: 5 }, gap: { widening: false } });
  });
});

describe('noise', () => {
  /** Uniform in -1 to 1, and another draw for each program. */
  const NOISE = 'const noise = 2 * ((context.random() * 7919 * (1 + value)) % 1) - 1;';

  it('does not let the best drift upward where all programs are equal', async () => {
    const problem = await world.submit(`${NOISE} return noise;`);
    const bestAfter = async (candidates, offset) => {
      world.answerWith(({ index }) => rewriteTo(offset + index));
      return world.search({ problem, ...REWRITES, concurrency: 1, budget: { candidates } });
    };
    const searches = [await bestAfter(30, 100), await bestAfter(30, 200), await bestAfter(30, 300)];
    // The luckiest first draw of each is about 0.9, and the truth is 0.
    expect(Math.abs(mean(searches.map(({ best }) => best.score)))).toBeLessThan(0.4);
    for (const { best, usage } of searches) {
      expect(best.measurements).toBe(32);
      expect(best.interval[0]).toBeLessThan(best.score);
      expect(usage.evaluations).toBeGreaterThan(usage.candidates);
    }
    const { items } = await world.api.client.leaderboard(problem);
    expect(items.every(({ measurements }) => measurements === 32)).toBe(true);
  });

  it('crowns a program that is truly better', async () => {
    const problem = await world.submit(`${NOISE} return value + noise;`);
    const { best, id } = await world.search({ problem, ...inTurn(1.01, 6, 2) });
    expect(best.id).toBe(`${id}-2`);
    expect(best.score).toBeCloseTo(6, 0);
  });

  it('does not crown a program that fails on other seeds', async () => {
    const problem = await world.submit(
      `if (value > 1 && context.seed % 1000 !== value % 1000) return { invalid: 'unlucky' };
       return { score: value + context.random(), metrics: { seed: context.seed } };`,
    );
    const { metrics } = await world.api.client.evaluate(problem, { code: programWith(1) });
    const search = await world.search({ problem, ...inTurn(1000 + (metrics.seed % 1000)) });
    expect(search.candidates[1]).toMatchObject({ status: 'scored', champion: false });
    expect(search.best.id).toBe(`${search.id}-0`);
  });

  it('keeps a budget of evaluations, measuring again included', async () => {
    const problem = await world.submit(`${NOISE} return 3 * value + noise;`);
    world.answerWith(climbing);
    const { usage, best, candidates } = await world.search({ problem, ...REWRITES, budget: { evaluations: 45 } });
    expect(usage.evaluations).toBeLessThanOrEqual(45);
    // Each child is 3 better than the one before, and the noise is 1 at most.
    expect(best.id).toBe(candidates.toSorted((a, b) => b.score - a.score)[0].id);
    expect(best.score).toBeGreaterThan(3 * candidates.length - 1);
  });

  it('gives one program one score: alone, on its problem, in a search and on the leaderboard', async () => {
    const problem = await world.submit(`${NOISE} return value + noise;`);
    const { seedScore, best } = await world.search({ problem, ...inTurn(6) });
    const [seed, child] = await Promise.all(
      [1, 6].map((value) => world.api.client.evaluate(problem, { code: programWith(value) })),
    );
    expect([seedScore, (await world.api.client.problem(problem)).seedScore]).toEqual([seed.score, seed.score]);
    expect(best).toMatchObject({ score: child.score, interval: child.interval });
    expect((await world.api.client.leaderboard(problem)).items.map(({ score }) => score)).toEqual([
      child.score,
      seed.score,
    ]);
  });

  it('gives a program that is injected again another duel', async () => {
    const problem = await world.submit(`${NOISE} return value + noise;`);
    const { id, leader } = await world.search({ problem, ...inTurn(2.9), budget: { evaluations: 2 } });
    expect(leader).toMatchObject({ id: `${id}-1`, message: expect.stringContaining('no evaluations were left') });
    await world.api.post(`/searches/${id}/inject`, { code: programWith(2.9) });
    await expect
      .poll(() => world.api.client.search(id), { timeout: 30_000 })
      .toMatchObject({ best: { id: `${id}-2` }, leader: null });
  });
});

describe('cascades', () => {
  const STAGED = "return context.stage === 'quick' ? 1000 * value : value;";

  it('stops a program below a threshold, and never ranks its partial score', async () => {
    const problem = await world.submit(STAGED, { stages: [{ name: 'quick', threshold: 3000 }] });
    const search = await world.search({ problem, ...inTurn(2, 3) });
    expect(search.candidates.slice(1)).toMatchObject([
      { status: 'screened', score: null, error: expect.stringContaining('short of the threshold 3000') },
      { status: 'scored', score: 3 },
    ]);
    expect(search.usage.evaluations).toBe(4);
    expect((await world.api.client.leaderboard(problem)).items.map(({ score }) => score)).toEqual([3, 1]);
  });

  it('passes a top share, in the direction of the problem', async () => {
    const problem = await world.submit(STAGED, { direction: 'minimize', stages: [{ name: 'quick', top: 0.5 }] });
    const { candidates } = await world.search({ problem, ...inTurn(5, 6, 7, 8, 2) });
    expect(candidates.slice(4).map(({ status }) => status)).toEqual(['screened', 'scored']);
  });
});

describe('metrics', () => {
  it('finds the Pareto front, and hides from the model what the problem hides', async () => {
    const problem = await world.submit(
      'return { score: value, cases: { only: value }, metrics: { size: value % 10, shown: 1, withheld: 2 } };',
      { objectives: { size: 'minimize' }, hiddenMetrics: ['withheld'] },
    );
    const { id } = await world.search({ problem, ...inTurn(9, 13, 27, 25) });
    const { pareto } = await world.api.client.insights(id);
    expect(pareto.front.map(({ score }) => score).sort((a, b) => a - b)).toEqual([1, 13, 25, 27]);
    expect(await world.api.client.candidate(`${id}-1`)).toMatchObject({ cases: { only: 9 }, metrics: { withheld: 2 } });
    expect(world.requests()[0].text).toContain('shown = 1');
    expect(world.requests()[0].text).not.toContain('withheld');
  });
});
