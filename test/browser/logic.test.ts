import fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { shader } from '../../web/charts/shades.ts';
import { asksModel, faultsIn, folderOf } from '../../web/create/folder.ts';
import { inWords, progressOf, raised, secondsLeft } from '../../web/lib/budget.ts';
import { dollars, duration, rounded } from '../../web/lib/format.ts';
import { blocksOf } from '../../web/lib/prose.ts';
import { comparable, distance, foldTies, scoreFormat } from '../../web/lib/scores.ts';
import { differences } from '../../web/lib/settings.ts';
import { layOut } from '../../web/lineage/layout.ts';
import { stepsOf } from '../../web/lineage/steps.ts';

const seeded = { seed: 6, numRuns: 200 };

describe('scores', () => {
  it.each([
    [
      [3.14159265, 5.5],
      ['3.1416', '5.5000'],
    ],
    [
      [2.6359831, 2.6359834, 2.54],
      ['2.6359831', '2.6359834', '2.5400000'],
    ],
    [
      [512, 496],
      ['512', '496'],
    ],
    [
      [0, 2.6676e-7],
      ['0', '2.6676e-7'],
    ],
    [
      [0.1 + 0.2, 0.3],
      ['0.30000', '0.30000'],
    ],
    [
      [0.2195868, 37655.7463535, 0],
      ['0.21959', '37655.746', '0.00000'],
    ],
    [
      [null, -1.5],
      ['–', '-1.5000'],
    ],
  ])('writes %j as %j', (scores, texts) => {
    expect(scores.map(scoreFormat(scores))).toEqual(texts);
  });

  it('never shows two scores as one that differ within eight digits', () => {
    const near = fc.tuple(
      fc.integer({ min: -9e7, max: 9e7 }),
      fc.integer({ min: 1, max: 99 }),
      fc.integer({ min: -20, max: 20 }),
    );
    fc.assert(
      fc.property(near, ([digits, step, power]) => {
        const scores = [digits, digits + step].map((whole) => whole * 10 ** power);
        expect(new Set(scores.map(scoreFormat(scores))).size).toBe(2);
      }),
      seeded,
    );
  });

  it('gives one row to scores that are written alike', () => {
    const entries = ['a9', 'b9', 'a8.999999999999', 'a9', 'a7'].map(([search, ...score], at) => ({
      rank: at + 1,
      search,
      score: +score.join(''),
    }));
    expect(foldTies(entries, scoreFormat(entries.map(({ score }) => score)))).toEqual([
      { rank: 1, search: 'a', score: 9, equals: 3 },
      { rank: 5, search: 'a', score: 7, equals: 0 },
    ]);
  });

  it('spends most of the colours on scores that beat the seed, however many are worse', () => {
    const items = Array.from({ length: 100 }, (_, score) => ({ score }));
    expect([99, 6, 5, 4, 3, 2, 1, 0].map(shader(items, 'minimize', 8, 5))).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
    expect([99, 50, 0].map(shader(items, 'minimize', 8, 0))).toEqual([0, 3, 7]);
  });

  it('sets a score only against figures on its own data, and claims no lead from rounding', () => {
    const records = [
      { score: 1, by: 'a', on: 'other data' },
      { score: 3, by: 'b' },
      { score: 2.635, by: 'c' },
    ];
    const [record, ...others] = comparable({ records, direction: 'minimize' });
    expect([record.by, ...others.map(({ by }) => by)]).toEqual(['c', 'b']);
    expect([2.7, 2.6, 2.6348, 2.635].map((score) => distance(score, record, 'minimize'))).toEqual([
      '0.065 short of',
      '0.035 better than',
      'Rounds to',
      'Equal to',
    ]);
  });
});

describe('amounts', () => {
  it('writes time, money and plain numbers', () => {
    expect([0.0421, 0.9999, 59.7, 3725, 200_000].map(duration)).toEqual([
      '42.1 ms',
      '1 s',
      '1 min',
      '1 h 2 min',
      '2 d 7 h',
    ]);
    expect([null, 0, 0.00123, 12.5].map(dollars)).toEqual(['unknown', '$0', '$0.0012', '$12.50']);
    expect([12_345.6, 0.012345, 1.234e-9].map((value) => rounded(value))).toEqual(['12346', '0.0123', '1.23e-9']);
  });

  it('tells a budget in words, and the time to its nearest limit', () => {
    expect(inWords({ candidates: 1200, usd: 5 })).toBe('1,200 candidates or $5.00, whichever comes first');
    expect(secondsLeft({ budget: { candidates: 100, usd: 4 }, usage: { candidates: 10, usd: 1, seconds: 60 } })).toBe(
      180,
    );
  });
});

describe('lineage', () => {
  const forests = fc
    .array(fc.tuple(fc.nat(), fc.boolean()), { minLength: 1, maxLength: 60 })
    .map((draws) =>
      draws.map(([draw, scored], number) => ({ number, parent: (draw % (number + 1)) - 1, score: scored ? 1 : null })),
    );

  it('gives every leaf its own row, and keeps every scored candidate joined to its ancestors', () => {
    fc.assert(
      fc.property(forests, fc.boolean(), (nodes, failures) => {
        const { branches, byNumber } = layOut(nodes, failures);
        const parents = new Set(branches.map(({ node }) => node.parent));
        const leaves = branches.filter(({ node }) => !parents.has(node.number));
        expect(new Set(leaves.map(({ y }) => y)).size).toBe(leaves.length);
        expect(nodes.filter(({ number, score }) => (failures || score !== null) && !byNumber[number])).toEqual([]);
        expect(leaves.filter(({ node }) => !failures && node.score === null)).toEqual([]);
        expect(branches.filter(({ node, parent }) => parent !== byNumber[node.parent])).toEqual([]);
        expect(branches.filter(({ x, y }) => !(x >= 0 && x <= 1 && y > 0 && y < 1))).toEqual([]);
      }),
      seeded,
    );
  });

  it('lays out a chain of any depth', () => {
    const chain = Array.from({ length: 100_000 }, (_, number) => ({ number, parent: number - 1, score: 1 }));
    expect(layOut(chain, true).branches.at(-1)).toMatchObject({ x: 1, y: 0.5 });
  });

  it('tells the steps that gained, each with all the changes that led to it', () => {
    const ancestry = [5, 6, null, 4, 4, 3].map((score, number) => ({ number, score }));
    const steps = stepsOf(ancestry, 'minimize').map(({ candidate, from, changes }) => [
      candidate.number,
      from?.number,
      changes.map(({ number }) => number),
    ]);
    expect(steps).toEqual([
      [0, undefined, [0]],
      [3, 0, [1, 2, 3]],
      [5, 3, [4, 5]],
    ]);
  });
});

describe('a dropped problem', () => {
  const zip = (files) => [['packed.zip', new Blob([zipSync(files)])]];

  it('loses its wrapping and its litter, and keeps bytes that are not text', async () => {
    const { folder, name } = await folderOf(
      zip({
        'mine/seed.ts': strToU8('\uFEFFé\r\n'),
        'mine/data/table.bin': Uint8Array.of(255, 0),
        'mine/.env': strToU8('KEY=1'),
        '__MACOSX/mine/._seed.ts': Uint8Array.of(0),
      }),
    );
    expect([name, ...folder.keys()]).toEqual(['mine', 'seed.ts', 'data/table.bin']);
    expect(folder.get('seed.ts')).toBe('\uFEFFé\r\n');
    expect(new Uint8Array(await folder.get('data/table.bin').arrayBuffer())).toEqual(Uint8Array.of(255, 0));
  });

  it('is refused with its fix when it is broken or empty', async () => {
    await expect(folderOf([['a.zip', new Blob(['not a zip'])]])).rejects.toThrow(/Pack the folder again/);
    await expect(folderOf(zip({}))).rejects.toThrow(/holds no files/);
  });

  it('finds the files and lines that a refusal names', () => {
    const folder = new Map(['index.ts', 'seed/index.ts', 'evaluate.ts'].map((path) => [path, '']));
    expect(faultsIn('Under evaluate.ts: seed/index.ts:12: no, at evaluate.ts:3', folder)).toMatchObject([
      { path: 'seed/index.ts', line: 12 },
      { path: 'evaluate.ts', line: 3 },
    ]);
    expect(faultsIn('evaluate.ts: no export', folder)).toEqual([]);
  });
});

it.each([
  [{ usd: 0.5 }, { usd: 0.46 }, { usd: 1 }],
  [
    { candidates: 3, usd: 9 },
    { candidates: 3, usd: 1 },
    { candidates: 6, usd: 9 },
  ],
  [{ candidates: 3 }, { candidates: 8 }, { candidates: 11 }],
  [{ candidates: 9, targetScore: 5 }, { candidates: 2 }, { candidates: 9 }],
  [{ candidates: 0 }, { candidates: 0 }, { candidates: 100 }],
])('offers a search that completed under %j with %j a budget that lets it go on', (budget, usage, offered) => {
  const search = { status: 'completed', direction: 'maximize', best: { score: 5 }, budget, usage };
  expect(raised(search)).toEqual(offered);
  expect(progressOf(search)).not.toBeNaN();
});

it('joins wrapped lines of a description, but not its lists or code', () => {
  expect(blocksOf('One\r\ntwo.\r\n\r\n- a\n- b\n\n```ts\nx\n\ny\n```\n')).toEqual([
    { verbatim: false, text: 'One two.' },
    { verbatim: false, text: '- a\n- b' },
    { verbatim: true, text: 'x\n\ny' },
  ]);
});

it('lists only the settings in which groups of searches differ', () => {
  const search = (seed, settings) => ({
    strategy: 's',
    models: [],
    concurrency: 1,
    seed,
    budget: { calls: 9 },
    settings,
  });
  const groups = [{ islands: { count: 4 } }, { islands: { count: 1 }, memory: 'on' }].map((settings) =>
    [1, 2].map((seed) => search(seed, settings)),
  );
  expect(differences(groups)).toEqual([
    ['islands.count', ['4', '1']],
    ['memory', ['', 'on']],
  ]);
});

it.each([
  ['problem.yaml', 'name: a\nask: { calls: 4 }', true],
  ['problem.json', '{ "name": "a", "ask": { "calls": 4 } }', true],
  ['problem.yaml', 'description: |\n  ask: anything\ntask: b', false],
  ['seed.md', 'ask: a question', false],
])('knows whether a test run is paid for, from %s with %j', (path, text, asks) => {
  expect(asksModel(new Map([[path, text]]))).toBe(asks);
});
