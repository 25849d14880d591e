import { describe, expect, test } from 'vitest';
import { reporting, useSandbox } from './isolate-support.ts';

const { score, report } = useSandbox();

describe('randomness and logs', () => {
  const program = 'export const f = () => Math.random();';
  const body = 'return [program.f(), context.fresh().f(), Math.random(), context.random()];';

  test('every stream is its own, and is fixed by the seed', async () => {
    const [first, again, other] = await Promise.all([1, 1, 2].map((seed) => report(program, body, { seed })));
    expect(again).toEqual(first);
    expect(new Set([...first, ...other]).size).toBe(8);
  });

  test("the program's stream cannot be worked out from the seed alone, nor move the evaluator's", async () => {
    const first = await report(program, body);
    const edited = await report(program, `Math.abs(1); ${body}`);
    const greedy = await report('export const f = () => Math.random() + Math.random();', body);
    expect(edited[0]).not.toBe(first[0]);
    expect([edited.slice(2), greedy.slice(2)]).toEqual([first.slice(2), first.slice(2)]);
  });

  test('the numbers are uniform', async () => {
    const counts = await report(
      '',
      'const bins = Array(10).fill(0); for (let i = 0; i < 1e5; i++) bins[Math.floor(Math.random() * 10)]++; return bins;',
    );
    expect(counts).toHaveLength(10);
    for (const count of counts) expect(Math.abs(count - 1e4)).toBeLessThan(400);
  });

  test("a flood of output is cut, and does not hide the evaluator's", async () => {
    const noisy =
      'export function f() { console.log("a", [1, { b: "c" }]); for (let i = 0; i < 1e5; i++) console.error(Array(1e3)); }';
    const { logs } = await score(noisy, reporting('program.f(); console.log("done");'));
    expect(logs).toMatch(/^a \[1, \{ b: "c" \}\]\n[^]*further output is left out\)\ndone\n$/);
    expect(logs.length).toBeLessThan(8000);
  });
});

describe('context', () => {
  const COUNTER =
    'let n = 0; const out = new Int32Array(1); export const f = (by = 1) => (n += by), g = () => (out[0]++, out);';

  test('says what the job is', async () => {
    const job = { split: 'test', stage: 'quick', seed: 9, params: { size: [3] } };
    expect(
      await report('', 'const { split, stage, seed, params } = context; return { split, stage, seed, params };', job),
    ).toEqual(job);
  });

  test('reads data, anew each time', async () => {
    const data = {
      'data/t.csv': 'x;y\n1,5;a\n2;\n',
      'data/in/v.json': '[1]',
      'data/b.bin': new Uint8Array([9, 8, 7]).subarray(1),
    };
    const body = `const { data } = context; data.csv('t.csv').pop(); data.bytes('b.bin').fill(0);
      return [data.list(), data.csv('./t.csv'), data.json('in/v.json'), data.text('in/v.json'), new Uint8Array(data.bytes('b.bin').buffer)];`;
    const rows = [
      { x: 1.5, y: 'a' },
      { x: 2, y: null },
    ];
    expect(await report('', body, { files: data })).toEqual([
      ['b.bin', 'in/v.json', 't.csv'],
      rows,
      [1],
      '[1]',
      [8, 7],
    ]);
  });

  test('reads a CSV file of 20 MB under the default limits, and refuses one that cannot fit', async () => {
    const evaluator = "export const evaluate = (_, { data }) => data.csv('t.csv').length;";
    const scoreOn = (rows) =>
      score('', evaluator, {
        files: { 'data/t.csv': `a,b,c,y\n${'1.234567,22.345678,0.456789,-4.56789012\n'.repeat(rows)}` },
        limits: { seconds: 10, memoryMb: 256 },
      });
    expect(await scoreOn(500_000)).toMatchObject({ score: 500_000 });
    expect((await scoreOn(2_200_000)).error).toMatch(/evaluate.ts:1: data\/t.csv: its rows need about \d+ MB/);
  }, 120_000);

  test('fresh and reference instances have their own state', async () => {
    const body = 'return [program.f(), program.f(), context.fresh().f(), context.reference().f(), program.f()];';
    expect(await report(COUNTER, body, { reference: 'export const f = () => "reference";' })).toEqual([
      1,
      2,
      1,
      'reference',
      3,
    ]);
  });

  test.each([
    ['an object', '({ list: [1] })', { list: [1] }],
    ['a promise', 'Promise.resolve([7])', [7]],
    ['an error', 'null.x', expect.stringMatching(/^seed.ts:1: TypeError/)],
    ['a function', '() => 1', expect.stringMatching(/returned a function, which cannot be copied/)],
  ])('a call may give %s after many have given numbers', async (_, answer, expected) => {
    const program = `export const other = 0, f = (n) => (n < 99 ? n : ${answer});`;
    const body = `const call = (n) => { try { return program.f(n); } catch (error) { return error.message; } };
      return Array.from({ length: 101 }, (_, n) => call(n)).slice(98);`;
    expect(await report(program, body)).toEqual([98, expected, expected]);
  });

  test('a batch answers as single calls would', async () => {
    expect(await report(COUNTER, 'return [context.batch("f", [[1], [2], []]), context.batch("g", [[], []])];')).toEqual(
      [
        [1, 3, 4],
        [[1], [2]],
      ],
    );
  });

  test('callbacks are counted, and one call too many fails the program whoever catches it', async () => {
    const program =
      'export function f({ ask }, times) { let sum = 0; try { while (times--) sum += ask([times])[0]; } catch {} return sum; }';
    const body = (times) =>
      `const ask = context.callback(([x]) => [x * 2], 3); try { return [program.f({ ask }, ${times}), ask.calls]; } catch {}`;
    expect(await report(program, body(3))).toEqual([6, 3]);
    expect(await score(program, reporting(body(4)))).toMatchObject({
      status: 'error',
      blame: 'program',
      error: expect.stringContaining('more than 3 times'),
    });
  });

  test('traces are capped, and outlive a failure', async () => {
    const { trace, status } = await score(
      '',
      reporting(
        'for (let i = 0; i < 999; i++) context.trace("step", context.trace("big", Array(1e4).fill(i)).length); throw 1;',
      ),
    );
    expect([status, trace.length, trace[1]]).toEqual(['error', 100, { label: 'step', value: '10000' }]);
    expect(trace[0].value.length).toBeLessThan(510);
  });
});

describe('context.time', () => {
  const WAIT = 'const { now } = Date; const wait = () => { for (const end = now() + 6; now() < end; ); };';
  const race = (program, fields, reference = 'export const f = (x) => x;') =>
    report(`${WAIT} ${program}`, `return context.time({ call: 'f', rounds: 5, ${fields} });`, {
      reference,
      timed: true,
    });

  test.each([
    ['fakes the clocks', 'Date.now = performance.now = () => 0; export const f = (x) => (wait(), x);'],
    [
      'remembers answers',
      'const known = new Set(); export const f = (x) => (known.has(x) || wait(), known.add(x), x);',
    ],
    ['leaves its work to a getter', 'export const f = (x) => ({ get x() { return wait(), x; } });'],
    ['leaves its work to a microtask', 'export const f = (x) => (Promise.resolve().then(wait), x);'],
  ])('a program that %s is charged for all of its work', async (_, program) => {
    const { milliseconds, speedup, interval } = await race(program, 'input: () => [1]');
    // A lower bound, which a slow machine cannot break.
    expect(milliseconds).toBeGreaterThan(4);
    expect([interval[0] <= speedup, speedup <= interval[1]]).toEqual([true, true]);
  });

  test('the order alternates, and neither side can change the input', async () => {
    const body = `const order = [], tell = context.callback((name, size) => void order.push(name + size));
      context.time({ call: 'f', rounds: 3, input: (round) => [tell, [round]], check: (_, __, [, list]) => (list.length ? undefined : 'changed') });
      return order;`;
    const source = (name) => `export const f = (tell, list) => { tell('${name}', list.pop()); };`;
    expect(await report(source('p'), body, { reference: source('r') })).toEqual(['r0', 'p0', 'p1', 'r1', 'r2', 'p2']);
  });

  test('a wrong answer in any round is refused', async () => {
    const fields =
      "input: (round) => [round], check: (answer, expected) => (answer === expected ? undefined : 'wrong at ' + expected)";
    expect(await race('export const f = (x) => Math.min(x, 3);', fields)).toEqual({ invalid: 'wrong at 4' });
  });
});
