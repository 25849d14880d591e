/** The engine's accounts and order of work, in memory. */
import { afterEach, describe, expect, test, vi } from 'vitest';
import { tallyOf } from '../../server/search/reports/insights.ts';
import { until } from '../support/service.ts';
import {
  continued,
  reloaded,
  replyWith,
  scripted,
  searchInMemory,
  toEnd,
  toyProblem,
  toyScorer,
} from '../strategies/in-memory.ts';

const strategy = 'best-of-n';
const EDITS = { operators: { rewrite: null, edit: {} } };
const operatorsOf = ({ children }) => children.map(({ operator }) => operator);

afterEach(() => vi.restoreAllMocks());

test('a call that throws gives back what it had reserved', async () => {
  let [run, isBroken] = [undefined, true];
  const script = (call) => (isBroken ? Promise.reject(new Error('Broken')) : scripted([1])(call));
  const budget = { tokens: 200_000, candidates: 1 };
  // The same run goes on, since a restart would forget the leak.
  const onStart = (started) => {
    (run = started).inputs.models[0].maxOutputTokens = 70_000;
    vi.spyOn(run, 'close').mockResolvedValue();
  };
  const paused = await searchInMemory({ strategy, script, budget, onStart, mayPause: true });
  expect(paused.row.reason).toContain('Broken');
  expect((await paused.store.history.call('', 0)).status).toBe('failed');
  isBroken = false;
  run.inputs.models[0].maxOutputTokens = 140_000;
  expect((await toEnd(paused, run, () => run.resume(budget))).row.best.score).toBe(1);
});

test('a sleep of the machine uses up no budget of seconds', async () => {
  const now = performance.now.bind(performance);
  let slept = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now() + slept);
  const script = scripted((count) => ((slept = 3_600_000), count));
  const { row } = await searchInMemory({ strategy, script, budget: { seconds: 600, candidates: 5 } });
  expect(row.reason).toBe('The budget of 5 candidates is used.');
});

describe('a new best', () => {
  test('is known, and can be beaten, while its held-out run goes on', async () => {
    let run;
    const { score } = toyScorer();
    // No child's held-out run ends before the last child is the best.
    const waits = (job) => job.split === 'test' && run.history.row.best.number > 0;
    const scorer = {
      capacity: 4,
      score: async (job) => (waits(job) && (await until(() => run.history.row.best.score === 3)), score(job)),
    };
    const request = { problem: toyProblem({ heldOut: true }), concurrency: 4, budget: { candidates: 3 } };
    const { row, children } = await searchInMemory({
      ...request,
      strategy,
      scorer,
      script: scripted([1, 2, 3]),
      onStart: (each) => (run = each),
    });
    expect(children.map(({ testScore }) => testScore)).toEqual([1, 2, 3]);
    expect(row.best).toMatchObject({ testScore: 3, isUntested: false });
  });

  test('needs more than a gain within rounding', async () => {
    const { row } = await searchInMemory({
      strategy,
      script: scripted([2, 2 + 4e-16, 1, 5]),
      budget: { candidates: 9, patience: 2 },
    });
    expect(row).toMatchObject({ best: { number: 1 }, usage: { candidates: 3 } });
  });
});

describe('repairs', () => {
  const settings = { repairs: 1 };

  test('that are owed when a search ends are made after a restart', async () => {
    const first = await searchInMemory({
      strategy,
      settings,
      script: scripted(['crash', 2]),
      budget: { candidates: 1 },
    });
    expect(operatorsOf(await continued(first, { candidates: 2 }))).toEqual(['rewrite', 'repair']);
  });

  test("are not bought for a crash of the evaluator's own", async () => {
    const scorer = toyScorer((value) => (Number.isNaN(value) ? { blame: 'evaluator' } : {}));
    const first = await searchInMemory({
      strategy,
      settings,
      scorer,
      script: scripted(['a', 'b', 3]),
      budget: { candidates: 2 },
    });
    expect(operatorsOf(await continued(first, { candidates: 3 }))).toEqual(['rewrite', 'rewrite', 'rewrite']);
  });

  test('earn their gains for the operator that needed them', async () => {
    // Every rewrite crashes and its repair gains. No edit ever gains.
    const script = scripted((count, text) => {
      if (text.includes('The current program failed')) return count;
      return text.includes('<<<<<<< SEARCH') ? -count : `crash${count}`;
    });
    const scorer = toyScorer(() => ({ milliseconds: 1000 }));
    const adaptive = { ...settings, adaptive: true, operators: { edit: {} } };
    const used = operatorsOf(
      await searchInMemory({ strategy, settings: adaptive, scorer, script, budget: { candidates: 200 } }),
    );
    const count = (name) => used.slice(100).filter((each) => each === name).length;
    expect(count('rewrite')).toBeGreaterThan(1.5 * count('edit'));
  });
});

test('an edit that falls back to a rewrite stays an edit in the accounts, also after a restart', async () => {
  const script = ({ text }) => (text.includes('<<<<<<< SEARCH') ? 'No idea.' : replyWith(7));
  const first = await searchInMemory({ strategy, settings: EDITS, script, budget: { candidates: 3 } });
  const { run, row, children } = await continued(first, { candidates: 4 });
  expect(children.at(-1)).toMatchObject({ operator: 'edit', score: 7 });
  expect(row.usage.operators).toMatchObject([{ name: 'edit', calls: 4 }]);
  expect(tallyOf(run.history, toyProblem().manifest).operators.get('edit')).toMatchObject({ candidates: 4 });
});

test('candidates that a restart finds pending go through the gates', async () => {
  const settings = { gates: { novelty: { judge: false, tokens: 0.5 } } };
  const search = await searchInMemory({ strategy, settings, script: scripted([1]), budget: { candidates: 1 } });
  const program = await search.run.history.programOf(search.population.get(0));
  const files = { 'seed.ts': `${program.files['seed.ts']};` };
  const run = reloaded(search);
  const pending = run.history.admit({
    operator: 'rewrite',
    model: 'scripted',
    step: 2,
    parents: [0],
    program: { ...program, files },
  });
  await toEnd(search, run, () => run.resume({ candidates: 2 }));
  expect(pending).toMatchObject({ status: 'screened', evaluation: null });
});

test('a parent whose tuning was cut short is tuned after the resume', async () => {
  let run;
  // The first trial pauses the search.
  const scorer = toyScorer((value) => {
    if (value !== 1.5) run = void run?.pause();
    return { score: -Math.abs(value - 1.5) };
  });
  const request = { strategy, settings: { operators: { rewrite: null, tune: {} } }, budget: { evaluations: 30 } };
  const problem = toyProblem({}, { 'seed.ts': 'export const value = 1.5;\n' });
  const paused = await searchInMemory({ ...request, problem, scorer, mayPause: true, onStart: (each) => (run = each) });
  expect(paused.notes.latest('tune', 9)).toEqual([]);
  expect(
    (await continued({ ...paused, mayPause: true }, request.budget)).notes.about({ number: 0 }, 'tune'),
  ).toBeDefined();
});
