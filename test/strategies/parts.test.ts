/** `default`, the parts that no preset uses, and overriding. */
import { describe, expect, test } from 'vitest';
import { Random } from '../../server/random.ts';
import { allocations } from '../../server/search/strategy/allocation/index.ts';
import { Bandit } from '../../server/search/strategy/bandit.ts';
import { fieldOf, itemsOf, numberOf } from '../../server/search/prompt/answers.ts';
import { selections } from '../../server/search/strategy/selection/index.ts';
import { resolveSettings } from '../../server/search/strategy/settings.ts';
import { presets as strategies } from '../../server/search/strategy/presets.ts';
import { codeFor, reloaded, scripted, searchInMemory, toyProblem, toyScorer, valuesUnder } from './in-memory.ts';

const climbing = (count) => count;
const shareOf = (items, holds) => items.filter(holds).length / items.length;
const run = (settings, script, candidates, options = {}) =>
  searchInMemory({ strategy: 'best-of-n', settings, script, budget: { candidates }, ...options });

describe('islands', () => {
  const strategy = 'islands';
  const problem = toyProblem({}, { 'seed.ts': codeFor(1.5) });
  const isModels = ({ model }) => model !== null;

  test.each([
    ['half the yield', { earned: 0.5, cost: 1 }, 1 / 3],
    ['twice the cost', { earned: 1, cost: 2 }, 1 / 3],
    ['no yield at all', { earned: 0, cost: 1 }, 1 / 11],
  ])('shares effort by yield per cost: an arm with %s', (_, { earned, cost }, share) => {
    const [bandit, random] = [new Bandit(), new Random(1)];
    for (let tries = 0; tries < 500; tries++) {
      bandit.observe('usual', 1, 1);
      bandit.observe('poor', earned, cost);
    }
    const arms = ['usual', 'poor'].map((name) => ({ name, weight: 1 }));
    const picks = Array.from({ length: 4000 }, () => bandit.pick(arms, random).name);
    expect(shareOf(picks, (name) => name === 'poor')).toBeCloseTo(share, 1);
  });

  test('lets the model go first, and keeps its share though it never gains', async () => {
    const script = scripted((count) => -count);
    const { children } = await searchInMemory({ problem, strategy, script, budget: { candidates: 200 } });
    expect(children.slice(0, 10).every(isModels)).toBe(true);
    expect(shareOf(children, isModels)).toBeGreaterThanOrEqual(0.6);
    expect(children.some((child) => child.champion && !isModels(child))).toBe(true);
  });

  test("keeps the model's share of a budget of evaluations from the tuner", async () => {
    const settings = { operators: { tune: { weight: 1000 } } };
    // Now and then there is a new best to tune.
    const script = scripted((count) => (count % 20 === 0 ? count ** 3 + 0.5 : -count));
    const { children, row } = await searchInMemory({ problem, settings, script, budget: { evaluations: 500 } });
    expect(row.usage.evaluations - children.length).toBeGreaterThan(100);
    expect(children.filter(isModels).length).toBeGreaterThan(0.55 * 500);
  });

  test('charges the tuner for steps that found nothing, also after a restart', async () => {
    // Only the model's whole numbers score, so each is a new best that the tuner cannot improve.
    const scorer = toyScorer((value) => ({ score: value % 1000 === 0 ? value : -1, milliseconds: 1000 }));
    const operators = { tune: { weight: 4 }, constant: null, grow: null, condition: null, simplify: null };
    const search = await searchInMemory({
      scorer,
      script: scripted((count) => `${1000 * count}.0`),
      settings: { operators, modelShare: 0 },
      budget: { candidates: 100 },
    });
    expect(search.notes.latest('fruitless', 99).map(({ data }) => data)).toContainEqual(
      expect.objectContaining({ operator: 'tune', seconds: expect.toSatisfy((seconds) => seconds > 5) }),
    );
    // By weight alone it would have 4 of 13 steps.
    for (const { strategy } of [search.run, reloaded(search)]) {
      const picks = Array.from({ length: 500 }, () => {
        const assignment = strategy.assign(true);
        strategy.finish(assignment, { trials: 0 });
        return assignment.operator.name;
      });
      expect(shareOf(picks, (name) => name === 'tune')).toBeLessThan(0.1);
    }
  });

  test('tells the model what has been tried on the parent', async () => {
    const settings = { islands: 1, selection: { size: 1 } };
    const { prompts } = await searchInMemory({ settings, script: scripted([-1, -2]), budget: { candidates: 2 } });
    expect(prompts[1].text).toContain('Already tried on the current program\n\n- Try -1. => score -1, a loss');
  });
});

describe('the gate predict', () => {
  const foreseeing = (confidence) => (text) => {
    const [a, b] = ['Program A', 'Program B'].flatMap((heading) => valuesUnder(heading, text));
    return `**Winner:** ${a > b ? 'A' : 'B'}\nConfidence: ${confidence}`;
  };
  const statuses = async (values, aside, samples = values.length, audit = 0.01) => {
    const { children } = await run({ samples, gates: { predict: { audit } } }, scripted(values, aside), values.length);
    return children.map(({ status }) => status).join(' ');
  };

  test('scores only the winner of a knock-out', async () => {
    expect(await statuses([1, 4, 2, 3], foreseeing('90%'))).toBe('screened scored screened screened');
  });

  test('compares an only child with its parent', async () => {
    expect(await statuses([-1, 1], foreseeing(0.9), 1)).toBe('screened scored');
  });

  test('stops nobody on a doubtful or an unreadable prediction, or in an audit', async () => {
    expect(await statuses([1, 2], foreseeing(0.6))).toBe('scored scored');
    expect(await statuses([1, 2], () => 'Hard to say.')).toBe('scored scored');
    expect(await statuses([1, 2], foreseeing(0.9), 2, 1)).toBe('scored scored');
  });
});

describe('the memory stagnation', () => {
  const settings = { memory: { stagnation: { patience: 5, approaches: 2 } } };
  const aside = () => '1. Dig.\n2. Fly.';

  test('asks for new approaches when no best has come, and gives each twice', async () => {
    const script = scripted((count) => -count, aside);
    const { prompts, asides } = await run(settings, script, 11);
    const approaches = prompts.map(({ text }) => /this approach: (\w+)/.exec(text)?.[1] ?? '-');
    expect(approaches.join(' ')).toBe('- - - - - Dig Fly Dig Fly - Dig');
    expect(asides[1].text).toContain('proposed before\n\n- Dig.\n- Fly.');
  });

  test('costs nothing while the search gains', async () => {
    expect((await run(settings, scripted(climbing, aside), 20)).asides).toEqual([]);
  });
});

describe('a prompt', () => {
  const firstPrompt = async (options, settings = {}) =>
    (await run(settings, scripted([1]), 1, options)).prompts[0].text;

  test('holds no hidden metric', async () => {
    const scorer = toyScorer(() => ({ metrics: { open: 1, secret: 2 } }));
    const text = await firstPrompt({ scorer, problem: toyProblem({ hiddenMetrics: ['secret'] }) });
    expect(text).toContain('Metrics: open = 1\n');
    expect(text).not.toContain('secret');
  });

  test('says so where the problem promises a warm start that the search does not give', async () => {
    const problem = toyProblem({ description: 'Refine `warmStart`.' });
    expect(await firstPrompt({ problem })).toContain('no warm start');
    expect(await firstPrompt({ problem }, { warmStart: true })).not.toContain('no warm start');
    expect(await firstPrompt({})).not.toContain('warm start');
  });

  test("names a repository's workloads, and offers new files only where a pattern has room", async () => {
    const promptFor = (edit) => {
      const repository = { edit, time: ['bench 1', 'bench 99'], heldOut: 'bench secret' };
      return firstPrompt({ problem: toyProblem({ repository }, { 'seed/a.ts': codeFor(0) }) });
    };
    expect(await promptFor('*.ts')).toMatch(
      /None may get slower\.\n {2}- `bench 1`\n {2}- `bench 99`\n.*match \*\.ts:/,
    );
    expect(await promptFor('a.ts')).not.toMatch(/add files|secret|took/);
  });

  test('speaks of no second parent where there is none', async () => {
    expect(await firstPrompt({}, { operators: { rewrite: null, crossover: {} } })).not.toContain('other parent');
  });
});

describe('settings', () => {
  const simpletes = (...overrides) => resolveSettings(strategies.simpletes.settings, ...overrides);

  test('change one setting and keep the rest, remove a part by null, and start afresh with another kind', () => {
    expect(simpletes({ allocation: { steps: 7 } }).allocation).toMatchObject({ kind: 'chains', steps: 7, pruneAt: 25 });
    expect(Object.keys(simpletes({ memory: { summaries: null, critic: {} } }).memory)).toEqual(['failures', 'critic']);
    expect(simpletes({ allocation: { kind: 'ring' } }).allocation).toEqual({
      kind: 'ring',
      migrateEvery: 0,
      resetEvery: 0,
    });
  });

  test.each([
    [{ selection: { kind: 'pareot' } }, /"pareot".*pareto/],
    [{ memory: { failures: { shwon: 1 } } }, /shwon[^]*shown/],
    [{ operators: { rewrite: null } }, /at least one operator/],
    [{ islands: 0 }, /islands/],
  ])('refuse %j', (override, message) => {
    expect(() => simpletes(override)).toThrow(message);
  });

  test("of a request lie over the problem's, which hold only for the strategy that it names", async () => {
    const problem = toyProblem({ search: { strategy: 'shinka', settings: { islands: 7, samples: 2 } } });
    const settingsOf = async (request) =>
      (await searchInMemory({ problem, script: scripted(climbing), budget: { candidates: 1 }, ...request })).row
        .settings;
    expect(await settingsOf({ settings: { samples: 3 } })).toMatchObject({ islands: 7, samples: 3 });
    expect(await settingsOf({ strategy: 'funsearch' })).toMatchObject({ islands: 2, samples: 4 });
  });

  test.each(Object.keys(strategies))('let %s run with any allocation and any selection', async (strategy) => {
    const script = () =>
      scripted(
        (count) => (count % 5 === 0 ? `bug${count}` : count * (count % 3 ? 1 : -1)),
        () => '1. This.\n2. That.',
      );
    for (const [part, kinds] of Object.entries({ allocation: allocations, selection: selections })) {
      for (const kind of Object.keys(kinds)) {
        const settings = { [part]: { kind }, islands: 2 };
        const { children } = await searchInMemory({ strategy, settings, script: script(), budget: { candidates: 12 } });
        expect(children, kind).toHaveLength(12);
      }
    }
  });
});

describe("a model's answer to a question", () => {
  test.each([
    ['Here you are:\n1. One,\n   continued.\n2) Two.', ['One, continued.', 'Two.']],
    ['### Strategy 1: One\n- a detail\n### Strategy 2: Two', ['One - a detail', 'Two']],
    ['- one\n* One\n• Two\n- Three\n- Four', ['One', 'Two', 'Three']],
    ['```\n1. One\n```', ['One']],
    ['```ts\nconst a = 1;\n```', []],
    ['', []],
  ])('is read as a list: %j', (text, items) => {
    expect(itemsOf(text, 3)).toEqual(items);
  });

  test('is read for its last verdict', () => {
    expect(fieldOf('Verdict: same? No.\n**Verdict**: different', 'verdict')).toBe('different');
    expect(['Rating: 7/10', 'rating: **.5**', 'Rating: N'].map((text) => numberOf(text, 'rating'))).toEqual([
      7,
      0.5,
      undefined,
    ]);
  });
});
