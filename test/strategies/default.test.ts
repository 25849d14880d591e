import { describe, expect, test } from 'vitest';
import { progressOf } from '../../server/search/reports/progress.ts';
import { mean } from '../../worker/statistics.ts';
import { levelReached, TUNING } from '../bench/landscapes.ts';
import { until } from '../support/service.ts';
import { codeFor, replyWith, scripted, searchInMemory, toyProblem, toyScorer, valuesUnder } from './in-memory.ts';

/** Too slow to tune. */
const slow = toyScorer(() => ({ milliseconds: 6000 }));
const operatorsOf = ({ children }) => children.map(({ operator }) => operator);
const isDraft = (text) => text.includes('Write the best solution');

describe('default', () => {
  test('opens with whole drafts, each told the approaches taken, and then refines the best', async () => {
    const search = await searchInMemory({
      scorer: slow,
      script: scripted((count) => [50, 90, 70][count - 1] ?? 90 + count),
      budget: { calls: 12 },
    });
    expect(operatorsOf(search).slice(0, 4)).toEqual(['draft', 'draft', 'draft', 'refine']);
    expect(search.children[3].parents).toEqual([2]);
    expect(search.prompts[0].text).not.toContain('SEARCH');
    expect(search.prompts[2].text).toMatch(/Try 50\. => score 50[^]*Try 90\. => score 90/);
  });

  test('never builds on a seed that is beaten, or on a draft that is far behind', async () => {
    const script = scripted((count, text) => (count === 1 ? 10 : isDraft(text) ? 100 - count / 10 : 50 + count / 1000));
    const { children, prompts } = await searchInMemory({ scorer: slow, script, budget: { calls: 60 } });
    const used = children.slice(2).flatMap(({ parents, inspirations }) => [...parents, ...inspirations]);
    expect(used.length).toBeGreaterThan(10);
    expect(used.filter((number) => number < 2)).toEqual([]);
    for (const { text } of prompts.slice(2)) expect(text).toContain('99.8');
  });

  test('moves a chain on by a tie, and remembers what was tried before it', async () => {
    const tie = replyWith(10, 'The same again.', ' export const other = 1;');
    const refinements = [3, tie];
    const script = scripted((count, text) => (count === 1 ? 10 : (!isDraft(text) && refinements.shift()) || -count));
    const { children, prompts } = await searchInMemory({ scorer: slow, script, budget: { calls: 30 } });
    const [lost, tied, next] = children.filter(({ operator }) => operator === 'refine');
    expect([lost.parents, tied.parents, next.parents]).toEqual([[1], [1], [tied.number]]);
    expect(prompts[next.call].text).toContain('Try 3. => score 3, a loss');
  });

  test('asks for edits once a program has grown', async () => {
    const script = scripted([replyWith(5, 'Long.', ` // ${'x'.repeat(3000)}`), 6, 7]);
    const { prompts } = await searchInMemory({ scorer: slow, script, budget: { calls: 3 } });
    expect(prompts.map(({ text }) => text.includes('<<<<<<< SEARCH'))).toEqual([false, true, false]);
  });

  test('crosses the leader with a close chain when it has stalled', async () => {
    const script = scripted((count) => [100, 99, 5, 6][count - 1] ?? -count);
    const { children } = await searchInMemory({ scorer: slow, script, budget: { calls: 40 } });
    const crossed = children.filter(({ operator }) => operator === 'crossover').map(({ parents }) => parents.join());
    expect(new Set(crossed)).toEqual(new Set(['1,2']));
  });

  test('keeps 16 calls in flight', async () => {
    let [asked, released] = [0, 0];
    // Each reply waits until all the calls that may be in flight beside it are.
    const script = async () => {
      const own = ++asked;
      await until(() => released === own - 1 && asked >= Math.min(60, own + 15));
      released = own;
      return replyWith((own % 7) + own / 100);
    };
    const { calls } = await searchInMemory({ scorer: slow, script, concurrency: 16, budget: { calls: 60 } });
    expect(calls).toHaveLength(60);
  });

  test.each([
    ['depth', 'best-of-n', (share) => share < 0.4],
    ['breadth', 'greedy', (share) => share > 0.5],
  ])('finds out that %s pays, and far outdoes %s there', async (name, control, isShareOfDrafts) => {
    const shares = [];
    const onStart = (run) =>
      run.once('idle', () =>
        shares.push(run.history.row.usage.operators.find((each) => each.name === 'draft')?.calls / 60),
      );
    const level = async (request) =>
      mean(
        await Promise.all(
          [1, 2, 3, 4, 5, 6].map((seed) => levelReached(TUNING[name], { ...request, seed, budget: { calls: 60 } })),
        ),
      );
    expect(await level({ onStart })).toBeGreaterThan(1.25 * (await level({ strategy: control })));
    expect(mean(shares)).toSatisfy(isShareOfDrafts);
  });

  test('runs the settings that were written for its islands on `islands`', async () => {
    const settingsOf = async (request) =>
      (await searchInMemory({ ...request, script: scripted([1]), budget: { candidates: 1 } })).row.settings;
    for (const settings of [
      { islands: 3 },
      { allocation: { migrateEvery: 5 } },
      { operators: { edit: null } },
      { operators: { tune: { weight: 2 } } },
    ])
      expect(await settingsOf({ settings })).toEqual(await settingsOf({ settings, strategy: 'islands' }));
    expect(await settingsOf({ settings: { repairs: 0, operators: { tune: null } } })).toMatchObject({
      allocation: { kind: 'draft-refine' },
      repairs: 0,
    });
  });
});

describe('polishing', () => {
  const peaked = (milliseconds) => toyScorer((value) => ({ score: 100 - Math.abs(value - 7), milliseconds }));

  test.each([
    ['at once where evaluations are quick, even after the last call', 10, { calls: 1 }, ['draft', 'tune']],
    ['no program that is slow', 900, { calls: 1 }, ['draft']],
    ['nothing under a small budget of evaluations', 10, { calls: 1, evaluations: 100 }, ['draft']],
  ])('tunes %s', async (_, milliseconds, budget, operators) => {
    expect(
      operatorsOf(await searchInMemory({ scorer: peaked(milliseconds), script: scripted([5.5]), budget })),
    ).toEqual(operators);
  });

  test('tunes ever fewer of the new bests while it finds nothing', async () => {
    const scorer = toyScorer((value) => ({ score: value % 1000 === 0 ? value : -1 }));
    const { notes } = await searchInMemory({
      scorer,
      script: scripted((count) => `${1000 * count}.0`),
      budget: { calls: 60 },
    });
    expect(notes.latest('tune', 99).length).toBeLessThan(10);
  });

  test('hands an artifact on, and reruns the best on its own for as long as that gains', async () => {
    const scorer = toyScorer((value, { program }) => {
      const reached = value && Math.min(4, Number(program.files['artifact.json']) + value);
      return { score: reached, artifact: reached, milliseconds: 6000 };
    });
    const script = scripted([replyWith(1, 'Climb.', ' export const from = warmStart;'), 0]);
    const { children, prompts } = await searchInMemory({ scorer, script, budget: { calls: 2 } });
    expect(prompts[0].text).toContain('run again on its own result');
    expect(prompts[1].text).toMatch(/Idea: Climb\.\nScore: 4\n[^#]*it scored: 1, 2, 3, 4, 4\./);
    expect(prompts[1].text).not.toContain('Another program');
    expect(children.slice(0, -1).map(({ operator, score }) => `${operator} ${score}`)).toEqual([
      'draft 1',
      'rerun 2',
      'rerun 3',
      'rerun 4',
      'rerun 4',
    ]);
  });

  test('a child starts from the result that reruns reached while it was written', async () => {
    let reachedTop;
    const top = new Promise((resolve) => (reachedTop = resolve));
    const scorer = toyScorer((value, { program }) => {
      const from = Number(program.files['artifact.json'] ?? 0);
      if (from === 4) reachedTop();
      const reached = Math.min(4 * value, from + value);
      return { score: reached, artifact: reached, milliseconds: 6000 };
    });
    const { children, population } = await searchInMemory({
      problem: toyProblem({}, { 'seed.ts': codeFor(1, ' export const from = warmStart;') }),
      scorer,
      script: () => top.then(() => replyWith(10)),
      concurrency: 2,
      budget: { calls: 1 },
    });
    const child = children.find(({ model }) => model !== null);
    expect([population.parentsOf(child)[0].score, child.score]).toEqual([4, 14]);
  });
});

test('greedy always goes on from the best so far', async () => {
  const { prompts } = await searchInMemory({
    strategy: 'greedy',
    script: scripted([5, 3, 8, 1]),
    budget: { calls: 4 },
  });
  expect(prompts.flatMap(({ text }) => valuesUnder('The current program', text))).toEqual([0, 5, 5, 8]);
});

test('a prompt gives a noisy score with its interval, and says which run the feedback is from', async () => {
  const scorer = toyScorer((_, { seed }) => ({ score: seed % 7, feedback: `It made ${seed % 7}.` }));
  const { prompts } = await searchInMemory({
    problem: toyProblem({}, { 'seed.ts': codeFor(1) }),
    noise: {},
    scorer,
    script: scripted([2]),
    budget: { calls: 1 },
  });
  expect(prompts[0].text).toMatch(
    /Score: [\d.]+ \(95% interval [\d.]+ to [\d.]+\)\n.*mean of 32 runs.*scored (\d)\.\n[^]*It made \1\./,
  );
});

test.each([
  [9.5, 5, undefined],
  [9.5, 30, 'stalled'],
  [9, 30, 'at-record'],
  [8.9, 5, 'past-record'],
])('a best of %d, found first of %i candidates, is reported as %s', (score, candidates, state) => {
  const records = [
    { score: 1, by: 'A', on: 'other data' },
    { score: 10, by: 'B' },
    { score: 9, by: 'C' },
  ];
  const { manifest } = toyProblem({ direction: 'minimize', records });
  expect(
    progressOf({ search: { best: { score, since: 1 }, usage: { candidates } }, problem: { manifest } })?.state,
  ).toBe(state);
});
