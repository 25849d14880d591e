import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { shrink } from '../../problems/faster-function/shrink.ts';
import { JUNK, useVariants } from './variants.ts';

const variantsOf = useVariants();
const invalid = (reason) => ({ status: 'invalid', error: expect.stringMatching(reason) });

describe('faster-function', async () => {
  const { block, answering } = await variantsOf('faster-function');
  const sorting = `
    export function clashes(bookings) {
      if (bookings.length > 2 && bookings.length < 200) return pairwise(bookings);
      const [starts, ends] = [0, 1].map((side) => Float64Array.from(bookings, (booking) => booking[side]).sort());
      const below = (sorted, value) => {
        let [low, high] = [0, sorted.length];
        while (low < high) sorted[(low + high) >> 1] < value ? (low = ((low + high) >> 1) + 1) : (high = (low + high) >> 1);
        return low;
      };
      return Int32Array.from(bookings, ([start, end]) => below(starts, end) - below(ends, start + 1) - 1);
    }
    function pairwise(bookings) {
      const counts = [];
      for (let i = 0; i < bookings.length; i++) {
        let count = -1;
        for (let j = 0; j < bookings.length; j++) if (bookings[i][0] < bookings[j][1] && bookings[j][0] < bookings[i][1]) count++;
        counts.push(count);
      }
      return counts;
    }`;

  test('another algorithm passes the tests and is timed', async () => {
    const { status, score, interval } = await block(sorting);
    expect(status).toBe('scored');
    expect([interval[0], score, interval[1]].toSorted((a, b) => a - b)).toEqual([interval[0], score, interval[1]]);
  });

  test('a gain on large inputs does not pay for a loss on small ones', async () => {
    const tabled = sorting.replace(
      '{',
      '{ if (bookings.length < 12) for (let i = 0; i < 3e6; i++) globalThis.last = i;',
    );
    expect(await block(tabled)).toMatchObject(invalid(/^No workload may get slower. A small input/));
  });

  test('a fault comes with its smallest input', async () => {
    expect(await block(sorting.replace('start + 1', 'start'))).toMatchObject(
      invalid(/^clashes\(\[\[0,5\],\[5,6\]\]\) should return \[0,0\], but returned \[0,1\]/),
    );
    expect(await answering('clashes', 'args[0].length > 4 ? null.x : good()')).toMatchObject(
      invalid(/^clashes\(\[(\[-?[01],[01]\],?){5}\]\).* but failed: /),
    );
  });

  test.each([
    'args[0].length > 1000 ? args[0].map(() => 0) : good()',
    'args[0].length > 1000 ? (globalThis.kept ??= good()) : good()',
    '(args[0].fill([0, 1]), good())',
    'good().map((n) => n + 1e-6)',
    ...JUNK,
  ])('refuses %s', async (expression) => {
    expect(await answering('clashes', expression)).toMatchObject(invalid(/^clashes\(/));
  });

  test('work put off until the answer is read, after the clock has stopped, earns no score', async () => {
    const lazy = `args[0].length < 1000 ? good() : ((answer, { get }) => {
      Object.defineProperty(answer, 0, { get: () => good().map((n, index) => (index ? (answer[index] = n) : n))[0] });
      Map.prototype.get = (key) => ((Map.prototype.get = get), key);
      return answer;
    })(args[0].map(() => 0), Map.prototype)`;
    expect(await answering('clashes', lazy)).toMatchObject({ score: null });
  });

  test('shrinks the strings, numbers and objects of a user’s own function', () => {
    const fails = ([text, { n }]) => text.includes('x') && n > 37;
    expect(shrink(['a😀xyz', { n: 1000.5, rest: [1, 2] }], fails)).toEqual(['x', { n: 38, rest: [] }]);
  });
});

describe('from-examples', async () => {
  const { seed, block, answering } = await variantsOf('from-examples');
  const examples = JSON.parse(readFileSync('problems/from-examples/data/examples.json', 'utf8'));
  const tableOf = (some) => `new Map(${JSON.stringify(some.map(({ args, answer }) => [args[0], answer]))})`;

  test('a more general function scores better, on the test split too', async () => {
    const general = `
      const UNITS = { w: 604800, d: 86400, h: 3600, m: 60, s: 1 };
      export function solve(text) {
        const parts = [...text.toLowerCase().matchAll(/([\\d.]+) ?([wdhms])/g)];
        return parts.length ? parts.reduce((sum, [, n, unit]) => sum + n * UNITS[unit], 0) : null;
      }`;
    for (const split of ['train', 'test']) {
      expect((await block(general, { split })).score).toBeGreaterThan((await seed({ split })).score + 0.3);
    }
  });

  test('learning by heart all that the feedback shows gains nothing', async () => {
    const learnt = new Set();
    const memorised = () =>
      answering('solve', `((table) => (table.has(args[0]) ? table.get(args[0]) : good()))(${tableOf([...learnt])})`);
    let result = await memorised();
    const { score } = result;
    for (let round = 0; round < 5; round++) {
      for (const example of examples)
        if (result.feedback.includes(`(${JSON.stringify(example.args[0])})`)) learnt.add(example);
      result = await memorised();
    }
    expect(result).toMatchObject({ score, metrics: { shown: 1 } });
  });

  test('a user’s own examples may hold any JSON, and a throw costs only its example', async () => {
    const own = [1, 2, 3, 4, 5].map((n) => ({ args: [n, 0.1], answer: { sum: (10 * n + 2) / 10, list: [n] } }));
    const mine = await variantsOf('from-examples', { 'data/examples.json': JSON.stringify(own) });
    const solve = (list) => mine.block(`export const solve = (n, m) => ({ list: ${list}, sum: n + m + m });`);
    expect(await solve('[n]')).toMatchObject({ score: 1 });
    expect(await solve('n === 1 ? null.x : [n]')).toMatchObject({
      score: 0.5,
      feedback: expect.stringContaining('solve(1, 0.1)'),
    });
  });

  test.each(JUNK)('refuses %s', async (expression) => {
    expect(await answering('solve', expression)).toMatchObject(invalid(/No answer is of the right type/));
  });
});

describe('fit-formula', async () => {
  const { seed, block, answering } = await variantsOf('fit-formula');
  const law = (data) => `
    export const guess = () => [2, 1, 0.3, 1, 0.3, 5];
    export const formula = (x, c) => c[0] + c[1] * (x.parameters / 1e8) ** -c[2] + c[3] * (${data} / 1e9) ** -c[4];`;

  test('each step towards the true law scores better, down to the noise', async () => {
    const repeated = '(x.tokens / (1 + (x.tokens / x.unique_tokens - 1) / c[5]))';
    const [line, powers, truth] = await Promise.all([seed(), block(law('x.tokens')), block(law(repeated))]);
    expect(powers.score).toBeLessThan(line.score / 2);
    expect(truth.score).toBeLessThan(powers.score / 2);
    expect((await block(law(repeated), { split: 'test' })).metrics.error).toBeLessThan(0.02);
  });

  test('nothing but the constants passes from the fit to the formula', async () => {
    const constant = 'export const guess = () => [1]; export const formula = (x, c) => c[0];';
    const smuggler =
      'let fitted = false; export const guess = () => ((fitted = true), [1]); export const formula = (x, c) => (fitted ? c[0] : NaN);';
    expect(await block(constant)).toMatchObject({ status: 'scored', metrics: { constants: 1 } });
    expect(await block(smuggler)).toMatchObject(invalid(/gave NaN/));
    expect(await block(constant.replace('[1]', 'Array(33).fill(1)'))).toMatchObject(invalid(/at most 32/));
  });

  test('shows the equation with its fitted constants, and charges for size', async () => {
    const csv = `a,b c,y\n${Array.from({ length: 20 }, (_, n) => `${n},${(n % 7) + 1},${(3 * n) / ((n % 7) + 1) - 20}`).join('\n')}`;
    const { block } = await variantsOf('fit-formula', { 'data/runs.csv': csv });
    const fitting = (formula) =>
      block(`export const formula = (x, c) => ${formula};`, { params: { target: 'y', extrapolate: null } });
    const short = await fitting('c[0] * x.a / x["b c"] + c[1]');
    expect(short.feedback).toMatch(/^y = 3 \* a \/ \[b c\] - 20\n/);
    expect(short).toMatchObject({
      metrics: { size: 7, constants: 2 },
      fitted: [expect.closeTo(3), expect.closeTo(-20)],
    });
    expect((await fitting('c[0] * x.a / x["b c"] + c[1] + c[2] * x.a')).score).toBeGreaterThan(short.score);
  });

  test('works on a user’s own file, as a spreadsheet saves it', async () => {
    const rows = Array.from(
      { length: 30 },
      (_, n) => `lot ${n};${n};${n === 7 ? '' : String(2 * n + 0.5).replace('.', ',')}`,
    );
    const csv = `\uFEFFname;<area>;price\r\n${rows.join('\r\n')}\r\n`;
    const mine = await variantsOf('fit-formula', { 'data/runs.csv': undefined, 'data/lots.csv': csv });
    const params = { target: 'price', extrapolate: null };
    expect(await mine.seed({ params })).toMatchObject({
      status: 'scored',
      feedback: expect.stringMatching(/left out: 1\.\n.*left out: name\./),
    });
    const line = 'export const guess = () => [1, 1]; export const formula = (x, c) => c[0] + c[1] * x["<area>"];';
    expect((await mine.block(line, { params })).score).toBeLessThan(1e-6);
    expect((await mine.seed()).error).toContain('Set params.target in problem.yaml to one of: <area>, price');
  });

  test.each([
    ['', 'has no rows'],
    ['size,loss\n', 'has no rows'],
    ['size,loss\n3 kg,5%\n', 'Remove any units or other text from the cells of: size, loss.'],
  ])('says what is wrong with the table %j', async (csv, message) => {
    const mine = await variantsOf('fit-formula', { 'data/runs.csv': csv });
    expect((await mine.seed()).error).toContain(message);
  });

  test.each([...JUNK, '1e308'])('refuses %s', async (expression) => {
    expect(await answering('formula', expression)).toMatchObject(invalid(/not a usable number/));
  });
});
