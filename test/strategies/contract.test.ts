/** What every strategy must do, whatever its method. */
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { Random } from '../../server/random.ts';
import { presets as strategies } from '../../server/search/strategy/presets.ts';
import { expectHighest } from '../support/best.ts';
import { asksForCode, simulatedModel } from '../support/simulated-model.ts';
import { reloaded, replyWith, searchInMemory, toEnd, toyProblem, toyScorer } from './in-memory.ts';

const names = Object.keys(strategies);
const references = { 'references/notes.md': 'A large value is better than a small value.' };
const problem = toyProblem({ heldOut: true }, references);

/** Sharing by yield goes by the clock, which no two runs have in common. */
const CLOCKLESS = { islands: { adaptive: false } };

/** Gains, losses, crashes, repeats and replies without a program. */
function erratic(seed) {
  const random = new Random(seed);
  let count = 0;
  return (call) => {
    if (!asksForCode(call.text)) return simulatedModel(call.text)(call);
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
    expectHighest(row.best, population.candidates);
    expect(row.best.score).toBeGreaterThan(0);
    const isInOrder = population.settled.every(({ number }, index) => number === index);
    // One chain of single attempts has nothing to overtake.
    expect(isInOrder).toBe(strategy === 'reflexion');
  });

  test("counts every evaluation against its budget, the seed's and a tuner's too", async () => {
    const { scored, row } = await racing(strategy, { evaluations: 30 });
    expect(scored.filter(({ split }) => split === 'train')).toHaveLength(30);
    expect(row.usage.evaluations).toBe(30);
  });

  test('has the same islands and selects the same parents when it is made anew from its rows', async () => {
    const search = await racing(strategy, { candidates: 80 });
    const stateOf = ({ strategy }) =>
      strategy.search.islands.map(({ size, closed, best, selection }) => {
        const choices = [1, 2, 3].map((seed) => Object.values(selection.select(2, new Random(seed))).flat());
        return { size, closed, best: best.number, choices: choices.map((some) => some.map(({ number }) => number)) };
      });
    expect(stateOf(reloaded(search))).toEqual(stateOf(search.run));
  });

  test('goes on after any restart exactly as it would have without one', async () => {
    const request = { problem, strategy, settings: CLOCKLESS[strategy], budget: { candidates: 40 } };
    const course = ({ calls, children }) => [
      calls.map(({ text }) => text).sort(),
      children.map((each) => [each.operator, each.parents, each.program]),
    ];
    const unbroken = await searchInMemory({ ...request, script: erratic(3) });
    // Each ends its process between two steps, where a crash loses no call.
    const stopAfterSteps = (run, steps) => {
      const { finish } = run.strategy;
      run.strategy.finish = (...args) => {
        finish.apply(run.strategy, args);
        if (args[1].candidates.length > 0 && --steps === 0) run.pause();
      };
    };
    const onStart = (run) => stopAfterSteps(run, 1);
    let broken = await searchInMemory({ ...request, script: erratic(3), mayPause: true, onStart });
    while (broken.row.status === 'paused') {
      const run = reloaded(broken);
      onStart(run);
      broken = await toEnd({ ...broken, mayPause: true }, run, () => run.resume(request.budget));
    }
    expect(course(broken)).toEqual(course(unbroken));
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
      const settings = CLOCKLESS[strategy];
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
