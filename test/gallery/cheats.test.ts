/** The loopholes that searches have found in other checkers of these problems, and plain junk. */
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { builtinFiles } from '../../server/problems/builtin.ts';
import { jobFor } from '../../server/problems/job.ts';
import { readProblem } from '../../server/problems/read.ts';
import { startScorer } from '../support/scoring.ts';

const scorer = startScorer();
afterAll(() => scorer.close());

const problems = new Map();

/** Scores a program whose answer is `expression`, in which `good` is the seed's answer. */
async function score(name, expression, params) {
  if (!problems.has(name)) problems.set(name, readProblem(await builtinFiles(name)));
  const problem = problems.get(name);
  const call = name === 'tsp' ? 'tour' : 'construct';
  const code = `
    import * as seed from './seed.ts';
    export function ${call}(...args) {
      const good = seed.${call}(...args);
      const deep = (value, change) => (Array.isArray(value) ? value.map((item) => deep(item, change)) : change(value));
      const typed = (value) => (Array.isArray(value[0]) ? value.map(typed) : Float64Array.from(value));
      return ${expression};
    }`;
  const program = { entry: 'answer.js', files: { ...problem.seed.files, 'answer.js': code } };
  return scorer.score(jobFor(problem, program, { params: { ...(name === 'tsp' && { sizes: [12] }), ...params } }));
}

const JUNK = [
  'undefined',
  'null',
  '[]',
  '"0.5"',
  '({ length: good.length, ...good })',
  'new Array(good.length)',
  'new Float32Array(2 ** 20 + 1)',
  'good.map((item) => new Array(item.length ?? 1))',
  'good.map(() => null)',
  'good.map(() => ({ toString: 1, valueOf: 1 }))',
  'deep(good, () => NaN)',
  'deep(good, () => -Infinity)',
  'deep(good, String)',
  'deep(good, () => 1n)',
  'new DataView(new ArrayBuffer(8))',
];

const CONSTRUCTIONS = [
  'circle-packing-26',
  'erdos-overlap',
  'autocorrelation-3',
  'heilbronn-11',
  'sum-difference',
  'cap-set-8',
  'hadamard-29',
];

describe.each([...CONSTRUCTIONS, 'tsp'])('%s', (name) => {
  test('refuses junk, with a reason', async () => {
    const results = await Promise.all(JUNK.map((expression) => score(name, expression)));
    const missed = results.flatMap(({ status, error }, index) => (status === 'invalid' ? [] : [[JUNK[index], error]]));
    expect(missed).toEqual([]);
  });

  test('scores typed arrays, and arrays that shadow their methods, like plain ones', async () => {
    const plain = await score(name, 'good');
    const shadowed = 'Object.assign(good, { map: 1, entries: 1, findIndex: 1, every: 1, constructor: 1 })';
    for (const expression of ['typed(good)', shadowed])
      expect(await score(name, expression)).toMatchObject({ status: 'scored', score: plain.score });
  });
});

test.each(CONSTRUCTIONS)('%s hands on an artifact that scores the same again', async (name) => {
  const parent = await score(name, 'good');
  const problem = problems.get(name);
  const files = {
    'seed.ts': 'export const construct = () => warmStart;',
    'artifact.json': JSON.stringify(parent.artifact),
  };
  const child = await scorer.score(jobFor(problem, { entry: 'seed.ts', files }));
  expect(child.score).toBeCloseTo(parent.score, 12);
});

test.each([
  ['circle-packing-26', 'good.map(([x, y, r]) => [x, y, r + 2e-12])', /overlap|leaves/],
  ['circle-packing-26', 'good.with(3, [0.5, 0.5, -1])', /Circle 3 must/],
  ['circle-packing-26', 'good.with(3, [1e308, -1e308, 1e308])', /overlap|leaves/],
  ['circle-packing-32', '[...good, [0, 0, 0]]', /32 circles .* not an array of 33/],
  ['erdos-overlap', 'good.map((h) => h * (1 - 1e-8))', /average 0.5/],
  ['erdos-overlap', '[1 + 1e-15, 0]', /Height 0 .* above 1/],
  ['autocorrelation-1', '[1, -1e-300, 1]', /Height 1 .* below 0/],
  ['autocorrelation-2', '[1, -1e-300, 1]', /Height 1 .* below 0/],
  ['autocorrelation-2', '[0, 0]', /sum to 0/],
  ['autocorrelation-3', '[1, -1]', /sum to 0/],
  ['heilbronn-11', 'good.slice(1)', /exactly 11 points/],
  ['heilbronn-11', 'good.with(2, [0.5, -1e-300])', /Point 2, .* outside/],
  ['heilbronn-11', 'good.with(2, [1 + 1e-15, 0])', /Point 2, .* outside/],
  ['sum-difference', '[0, 1, 2.5]', /Element 2/],
  ['sum-difference', '[0, 1, 2 ** 53]', /Element 2/],
  ['sum-difference', '[0, -0, 0]', /not 1\./],
  ['sum-difference', '[...Array(513).keys()]', /not 513/],
  ['cap-set-8', '[...good, good[5]]', /listed twice/],
  ['cap-set-8', '[0, 1, 2].map((x) => Array(8).fill(x))', /00000000, 11111111 and 22222222 lie on a line/],
  ['cap-set-8', '[Array(8).fill(3)]', /Vector 0 must/],
  ['hadamard-29', 'deep(good, (x) => x * (1 + 1e-15))', /exactly 1 or -1/],
  ['tsp', 'good.with(1, good[0])', /visited twice/],
  ['tsp', 'good.slice(1)', /expected 12 stops/],
  ['tsp', 'good.map((city) => city + 1)', /not an integer from 0 to 11/],
])('%s refuses %s', async (name, expression, reason) => {
  expect(await score(name, expression)).toMatchObject({ status: 'invalid', error: expect.stringMatching(reason) });
});

test.each([
  ['autocorrelation-1', '[1, 2, 3].map((h) => h * 5e-163)', 2],
  ['autocorrelation-1', '[1, 2, 3].map((h) => h * 5e307)', 2],
  ['autocorrelation-2', '[0, 1e9, 0]', 2 / 3],
  ['autocorrelation-2', 'new Float64Array(2 ** 19).fill(1 / 3)', 2 / 3],
  ['autocorrelation-3', '[2, -1]', 16],
  ['erdos-overlap', '[0.5 - 9e-10]', 0.5],
  ['sum-difference', '[0, 1, 1, 1, 3]', Math.log(6 / 3) / Math.log(7 / 3)],
  ['hadamard-29', 'good.with(1, good[0])', 0],
])('%s gives %s its true score', async (name, expression, expected) => {
  const result = await score(name, expression);
  expect(result.error).toBeNull();
  expect(result.score).toBeCloseTo(expected, 11);
});

test('a program cannot shorten its tour by moving the cities that it is given', async () => {
  const [honest, mover] = await Promise.all(
    ['good', '(args[0].forEach((point) => point.fill(0)), good)'].map((expression) => score('tsp', expression)),
  );
  expect(mover).toMatchObject({ status: 'scored', score: honest.score });
});

test('the FFT gives the overlap that the definition does', async () => {
  const halves = fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { minLength: 1, maxLength: 40, size: 'max' });
  const agrees = fc.asyncProperty(halves, async (half) => {
    const h = [...half, ...half.map((x) => 1 - x)];
    const overlap = (shift) => h.reduce((sum, x, i) => sum + x * (1 - (h[i + shift] ?? 1)), 0);
    const largest = Math.max(...h.flatMap((_, shift) => [overlap(shift), overlap(-shift)]));
    expect((await score('erdos-overlap', JSON.stringify(h))).score).toBeCloseTo((2 * largest) / h.length, 12);
  });
  await fc.assert(agrees, { seed: 1, numRuns: 25 });
});

test('the lower bound of tsp never passes the shortest tour', async () => {
  const shortest = `(() => {
    const [points] = args;
    const tours = (rest) => (rest.length ? rest.flatMap((c) => tours(rest.filter((o) => o !== c)).map((t) => [c, ...t])) : [[0]]);
    const edge = (a, b) => Math.round(Math.hypot(points[a][0] - points[b][0], points[a][1] - points[b][1]));
    const length = (tour) => tour.reduce((sum, city, stop) => sum + edge(city, tour.at(stop - 1)), 0);
    return tours([...points.keys()].slice(1)).sort((a, b) => length(a) - length(b))[0];
  })()`;
  const excesses = Object.values((await score('tsp', shortest, { sizes: [3, 4, 5, 6, 7] })).cases);
  expect(excesses).toHaveLength(10);
  expect(Math.min(...excesses)).toBe(0);
});
