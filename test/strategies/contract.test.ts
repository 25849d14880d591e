/** What every strategy must do, whatever its method. */
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { Random } from '../../server/random.ts';
import { strategies } from '../../server/search/strategies/index.ts';
import { asksForCode, simulatedModel } from '../support/simulated-model.ts';
import { rebuilt, replyWith, searchInMemory, toyProblem, toyScorer } from './in-memory.ts';

const names = Object.keys(strategies);
const references = { 'references/notes.md': 'A large value is better than a small value.' };
const problem = toyProblem({ heldOut: true }, references);

/** Gains, losses, crashes, repeats and replies without a program. */
function erratic(seed) {
  const [random, aside] = [new Random(seed), simulatedModel(seed)];
  let count = 0;
  return (call) => {
    if (!asksForCode(call.text)) return aside(call);
    const value = ++count + random.below(20) + random.below(1000) / 1000;
    return random.pick([replyWith(`crash${count}`), replyWith(1), 'No idea.', ...Array(7).fill(replyWith(value))]);
  };
}

function unpunctual(work) {
  const random = new Random('delays');
  return async (...args) => {
    await delay(random.below(6));
    return work(...args);
  };
}

/** Many steps in flight, whose replies and scores overtake each other. */
function racing(strategy, budget) {
  const scored = [];
  const { score } = toyScorer();
  const scorer = { capacity: 4, score: unpunctual((job) => (scored.push(job), score(job))) };
  const search = searchInMemory({ problem, strategy, budget, scorer, script: unpunctual(erratic(1)), concurrency: 8 });
  return search.then((result) => ({ ...result, scored }));
}

describe.each(names)('%s', (strategy) => {
  test('makes exactly its budget of candidates, and gives each an outcome, in whatever order they come', async () => {
    const { children, population, row } = await racing(strategy, { candidates: 60 });
    expect(children).toHaveLength(60);
    expect(children.filter(({ status }) => status === 'pending')).toEqual([]);
    expect(row.best.score).toBe(Math.max(...population.candidates.map(({ score }) => score ?? -Infinity)));
    expect(row.best.score).toBeGreaterThan(0);
    const isInOrder = population.settled.every(({ number }, index) => number === index);
    // One chain of single attempts has nothing to overtake.
    expect(isInOrder).toBe(strategy === 'reflexion');
  });

  test("counts every evaluation against its budget, a tuner's too", async () => {
    const { scored, row } = await racing(strategy, { evaluations: 30 });
    const seedsOwn = 1;
    expect(scored.filter(({ split }) => split === 'train')).toHaveLength(30 + seedsOwn);
    expect(row.usage.evaluations).toBe(30);
  });

  test('has the same islands and selects the same parents when it is made anew from its rows', async () => {
    const search = await racing(strategy, { candidates: 80 });
    const stateOf = ({ world }) =>
      world.islands.map(({ size, closed, best, selection }) => {
        const choices = [1, 2, 3].map((seed) => Object.values(selection.select(2, new Random(seed))).flat());
        return { size, closed, best: best.number, choices: choices.map((some) => some.map(({ number }) => number)) };
      });
    expect(stateOf(rebuilt(search))).toEqual(stateOf(search.run.workshop.breeder));
  });

  test('asks and breeds exactly the same, whatever the test split says', async () => {
    const withTestSplit = async (sign) => {
      const held = (value) => ({
        score: sign * value,
        feedback: `held out ${sign}`,
        metrics: { sign },
        artifact: sign,
      });
      const scorer = toyScorer((value, { split }) => (split === 'test' ? held(value) : {}));
      // Sharing by yield goes by the clock, which no two runs have in common.
      const settings = { adaptive: false };
      const budget = { candidates: 40 };
      const search = await searchInMemory({ problem, strategy, settings, scorer, script: erratic(2), budget });
      expect(search.row.best.testScore).toBe(sign * search.row.best.score);
      return [search.calls, search.children.map(({ program, parents, champion }) => [program, parents, champion])];
    };
    expect(await withTestSplit(1)).toEqual(await withTestSplit(-1));
  });
});

test.each(names.filter((name) => strategies[name].settings.islands > 1))(
  '%s spreads its children over all islands',
  async (strategy) => {
    const { children, islands } = await racing(strategy, { candidates: 120 });
    const shares = islands.map(({ index }) => children.filter(({ island }) => island === index).length / 120);
    expect(Math.min(...shares)).toBeGreaterThan(0.3 / islands.length);
  },
);

test.each(names.filter((name) => name !== 'model-free'))(
  '%s counts auxiliary calls against a budget of calls or tokens',
  async (strategy) => {
    expect((await racing(strategy, { calls: 23 })).calls).toHaveLength(23);
    const { calls, row } = await racing(strategy, { tokens: 5000 });
    expect(calls.length).toBeGreaterThan(5);
    expect(row.usage.tokens).toBe(120 * calls.length);
    expect(row.usage.tokens).toBeLessThanOrEqual(5000);
  },
);
