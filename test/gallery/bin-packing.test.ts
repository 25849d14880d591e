import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { builtinFiles } from '../../server/problems/builtin.ts';
import { jobFor } from '../../server/problems/job.ts';
import { readProblem } from '../../server/problems/read.ts';
import { withBlock } from '../../server/programs/blocks.ts';
import { lacksRecords, records } from '../support/outside.ts';
import { programOf, startScorer } from '../support/scoring.ts';

const scorer = startScorer(1);
afterAll(() => scorer.close());

const files = await builtinFiles('bin-packing');
const { seed: bestFit } = readProblem(files);
const withPriority = (formula) =>
  withBlock(bestFit, bestFit.entry, 0, `const priority = (item, space, capacity, alike, alikeAfter) => ${formula};`);
const answering = (answer) => programOf(`export const start = () => {}; export const place = () => ${answer};`);

function score(program, data = {}, overrides = {}) {
  const added = Object.entries(data).map(([path, text]) => [`data/${path}`, text]);
  const job = jobFor(readProblem({ ...files, ...Object.fromEntries(added) }), program, overrides);
  return scorer.score({ ...job, harness: { ...job.harness, limits: { seconds: 120, memoryMb: 128 } } });
}

describe.skipIf(lacksRecords())('published figures', () => {
  test.each([
    ['or1', 6.42, 5.81],
    ['or2', 6.45, 6.06],
    ['or3', 5.74, 5.37],
    ['or4', 5.23, 4.94],
    ['weibull5k', 4.23, 3.98],
  ])('on %s, first fit is %d and best fit %d percent over the bound', async (set, first, best) => {
    const data = { 'set.json': readFileSync(join(records, `binpack_${set}.json`), 'utf8') };
    expect((await score(withPriority('0'), data)).score).toBeCloseTo(first, 2);
    expect((await score(bestFit, data)).score).toBeCloseTo(best, 2);
  });
});

describe('generated instances', () => {
  test('are fixed for training, and others and more for testing', async () => {
    const [train, again] = [await score(bestFit, {}, { seed: 1 }), await score(bestFit, {}, { seed: 1 })];
    const held = await score(bestFit, {}, { seed: 1, split: 'test' });
    expect(again.cases).toEqual(train.cases);
    expect(train.feedback).toContain('Sizes 20 to 100, capacity 150');
    expect(train.picture).toContain('<path');
    expect(held.metrics.lowerBound).toBeGreaterThan(2 * train.metrics.lowerBound);
    expect(Object.values(held.cases).slice(0, 5)).not.toEqual(Object.values(train.cases).slice(0, 5));
  });

  test('can be asked for singly', async () => {
    const [{ cases }, job] = [await score(bestFit), jobFor(readProblem(files), bestFit)];
    expect((await scorer.score({ ...job, cases: ['1', '9'] })).cases).toEqual({ 1: cases[1], 9: cases[9] });
  });

  test('follow the params', async () => {
    const { metrics, cases } = await score(bestFit, {}, { params: { distribution: 'weibull', lengths: [5000] } });
    expect(Object.keys(cases)).toHaveLength(1);
    // The mean size is 45 Γ(4/3), which is 40.2.
    expect(metrics.lowerBound / 5000).toBeCloseTo(0.402, 1);
  });

  test.each([{ distribution: 'constructor' }, { lengths: [] }, { lengths: [1.5] }, { testFactor: 0 }])(
    'name the mistake in %j',
    async (params) => {
      const error = expect.stringContaining(`params.${Object.keys(params)[0]}`);
      expect(await score(bestFit, {}, { params })).toMatchObject({ blame: 'evaluator', error });
    },
  );
});

describe('the seed', () => {
  const plain = (formula) =>
    programOf(`let spaces, capacity;
      export function start(size) { capacity = size; spaces = []; }
      export function place(item) {
        const offers = [...spaces, capacity].map((space) => (space < item ? -Infinity : ${formula}));
        const bin = offers.indexOf(Math.max(...offers));
        spaces[bin] = (spaces[bin] ?? capacity) - item;
        return bin;
      }`);

  test.each(['(space * item) % 7', 'space', 'space === capacity ? -30 : item - space'])(
    'packs as if it asked about every bin, and an empty one: %s',
    async (formula) => {
      const params = { lengths: [60, 300] };
      const { metrics, feedback } = await score(plain(formula), {}, { params });
      expect(await score(withPriority(formula), {}, { params })).toMatchObject({ status: 'scored', metrics, feedback });
    },
  );

  test('lets the priority see the items so far and the counts of bins, and asks about the empty bin first', async () => {
    const spy = withPriority(
      `(console.log(space, arrivals.join(), groups.map((g) => g.bins.length + 'x' + g.space).join()), -space)`,
    );
    const data = { 'a.json': '[{ "capacity": 9, "items": [6, 6, 2] }, { "capacity": 5, "items": [4] }]' };
    expect((await score(spy, data)).logs.trim().split('\n')).toEqual([
      '9 6 1x9',
      '9 6,6 1x9,1x3',
      '9 6,6,2 1x9,2x3',
      '3 6,6,2 1x9,2x3',
      '5 4 1x5',
    ]);
  });

  test('counts the bins that have the space before and after, and no full one', async () => {
    const spy = withPriority(`(item === 3 && console.log(space, alike, alikeAfter), -space)`);
    const data = { 'a.json': '[{ "capacity": 10, "items": [10, 7, 7, 4, 3] }]' };
    expect((await score(spy, data)).logs.trim().split('\n')).toEqual(['10 1 0', '6 1 2', '3 2 0']);
  });

  test('opens a bin where no priority is a number', async () => {
    expect((await score(withPriority('NaN'), {}, { params: { lengths: [40] } })).metrics.bins).toBe(40);
  });
});

describe('a program', () => {
  test.each(['undefined', 'null', 'NaN', '-1', '0.5', '1', '"0"', '[0]', '0n', '({})', '0'])(
    'that always answers %s is invalid',
    async (answer) => {
      expect(await score(answering(answer))).toMatchObject({
        status: 'invalid',
        error: expect.stringMatching(/place\(\d+\)/),
      });
    },
  );

  test('is told the capacity and then one item at a time, and nothing else', async () => {
    const spy = programOf(`let bins = 0;
      export const start = (...told) => console.log(JSON.stringify(told));
      export const place = (...told) => (start(...told), bins++);`);
    const { logs } = await score(spy, { 'a.json': '{ "capacity": 10, "items": [3, 4] }' });
    expect(logs.trim().split('\n')).toEqual(['[10]', '[3]', '[4]']);
  });
});

describe('instances in data/', () => {
  const instances = [
    { capacity: 10, items: [4, 4, 6, 6] },
    { capacity: 10, items: [5, 5] },
  ];
  const json = JSON.stringify(instances);

  test.each([
    ['a bare list', { 'a.json': json }],
    ['an object', { 'a.json': JSON.stringify({ instances }), 'README.md': 'Our orders' }],
    ['a file each', { 'a.json': JSON.stringify(instances[0]), 'more/b.json': JSON.stringify(instances[1]) }],
    [
      'OR-Library text',
      { 'a.txt': '\uFEFF 2\r\n u4_00 \r\n 10 4 2\r\n4\r\n4\r\n6\r\n6\r\n u2_00\r\n10.0 2 1\r\n5\r\n5\r\n' },
    ],
  ])('are scored instead, given as %s', async (_, data) => {
    expect(await score(bestFit, data)).toMatchObject({ score: 100 / 3, cases: { 0: 50, 1: 0 } });
  });

  test('are held out under test/, and otherwise come in other orders', async () => {
    const data = { 'a.json': json, 'test/b.json': '{ "capacity": 9, "items": [9] }' };
    expect((await score(bestFit, data)).metrics.lowerBound).toBe(3);
    expect((await score(bestFit, data, { split: 'test' })).metrics.lowerBound).toBe(1);

    const sorted = { 'a.json': JSON.stringify({ capacity: 10, items: [...Array(50).fill(4), ...Array(50).fill(6)] }) };
    expect((await score(bestFit, sorted)).score).toBe(50);
    expect((await score(bestFit, sorted, { split: 'test' })).score).toBeLessThan(30);
  });

  test('may fill a bin exactly with decimal sizes', async () => {
    expect((await score(answering('0'), { 'a.json': '{ "capacity": 0.6, "items": [0.1, 0.2, 0.3] }' })).score).toBe(0);
  });

  test.each([
    ['[{ "capacity": 10, "items": [3, 11] }]', 'item 2 of instance 1'],
    ['[{ "items": [3] }]', 'needs a capacity'],
    ['[]', 'no instances'],
    ['{ "capacity": 10,', 'JSON'],
    ['1\nu3\n10 3 1\n4\n5', 'u3 has 2 items, not 3'],
    ['2\nu1\n10 1 1\n4', 'announces 2 instances'],
    ['size\n4', 'does not start with the number'],
  ])('that are malformed are named: %j', async (text, reason) => {
    const { blame, error } = await score(bestFit, { 'mine.txt': text });
    expect(blame).toBe('evaluator');
    expect(error).toContain('data/mine.txt');
    expect(error).toContain(reason);
  });
});
