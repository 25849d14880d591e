import { afterAll, describe, expect, test } from 'vitest';
import { jobOf, startScorer } from '../support/scoring.ts';

const scorer = startScorer();
afterAll(() => scorer.close());

const CALL = 'export const evaluate = (program) => program.f(20);';
const score = (program, evaluator = CALL, rest = {}) => scorer.score(jobOf({ program, evaluator, ...rest }));
const files = (sources) => ({ entry: Object.keys(sources)[0], files: sources });
/** An evaluator whose artifact is whatever `body` returns. */
const reporting = (body) =>
  `export const evaluate = (program, context) => ({ score: 0, artifact: (() => { ${body} })() });`;

async function report(program, body, rest = {}) {
  const result = await score(program, reporting(body), rest);
  expect(result.error).toBeNull();
  return result.artifact;
}

describe('modules', () => {
  test.each([
    ['TypeScript', 'enum E { A = 22 }\nexport function f(x: number): number { return x + E.A; }'],
    [
      'type imports',
      "import type { Row } from 'ramify/evaluator';\nimport { Data } from 'ramify/evaluator';\nexport const f = (x: Row | Data) => x + 22;",
    ],
    ['a default object', 'export default { more: 22, f(x) { return x + this.more; } };'],
    ['a named default function', 'export default function f(x) { return x + 22; }'],
    ['module.exports', 'module.exports = { f: (x) => x + 22 };'],
    ['exports.f, in sloppy mode', files({ 'seed.js': 'more = 22; exports.f = (x) => x + more;' })],
    ['a hashbang and CRLF', '#!/usr/bin/env node\r\nexport const f = (x) => x + 22;\r\n'],
    ['names that CommonJS has', 'const module = 20, require = 2; export const f = (x) => x + module + require;'],
    [
      'several files',
      files({
        'index.ts': `import { a } from './a'; import b from './lib/b.js'; import c from './c.json';
          import * as d from './lib'; export * from './f.ts'; globalThis.more = a + b + c.n + d.n;`,
        'a.ts': 'export const a: number = 1;',
        'lib/b.ts': "import { a } from '../a'; export default a + 1;",
        'lib/index.js': "exports.n = require('../c.json').n + require('./b').default;",
        'c.json': '{ "n": 8.5 }',
        'f.ts': 'export const f = (x) => x + more;',
        'notes.ts': 'never imported, so never compiled',
      }),
    ],
    [
      'a cycle and a live binding',
      files({
        'index.ts':
          "import { count, bump } from './b'; export const step = 22; export const f = (x) => (bump(), x + count);",
        'b.ts': "import { step } from './index'; export let count = 0; export const bump = () => (count += step);",
      }),
    ],
  ])('a program may use %s', async (_, program) => {
    expect(await score(program)).toMatchObject({ status: 'scored', score: 42, error: null });
  });

  test.each([
    'export default (program) => program.f(20);',
    'export default { evaluate: (program) => program.f(20) };',
    'module.exports = function (program) { return program.f(20); };',
    'exports.evaluate = (program) => program.f(20);',
    "import { input } from './helper'; export const evaluate = (program) => program.f(input);",
  ])('an evaluator may be: %s', async (evaluator) => {
    const result = await score('export const f = (x) => x + 22;', evaluator, {
      files: { 'helper.ts': 'export const input = 20;' },
    });
    expect(result.score).toBe(42);
  });

  test('warmStart is the parsed artifact, or undefined', async () => {
    const source = 'export const f = () => warmStart?.n ?? -1;';
    expect((await score(files({ 'seed.ts': source, 'artifact.json': '{"n":7}' }))).score).toBe(7);
    expect((await score(source)).score).toBe(-1);
  });
});

describe('errors', () => {
  test.each([
    ['// é😀é😀é😀\nlet a;\nlet a;\n\n', /^seed\.ts:3: SyntaxError: .*already been declared/],
    ['export function f( {\n', /^seed\.ts:\d: SyntaxError/],
    ['interface A {\n  a: 1;\n}\n\nexport function f(x) {\n  return x.a.b;\n}', /^seed\.ts:6: TypeError: Cannot read/],
    ['\n\nthrow new RangeError("early");', /^seed\.ts:3: RangeError: early$/],
    ['export const f = () => {\n  throw { code: 7 };\n};', /^Uncaught \{ code: 7 \}$/],
    [
      '\nimport fs from "node:fs";\nexport const f = () => fs;',
      /^seed\.ts:2: Cannot import "node:fs": the sandbox has no packages/,
    ],
    [
      'export const f = () => require("./evaluate.ts");',
      /^seed\.ts:1: Cannot import ".\/evaluate.ts": there is no such file/,
    ],
    ['export const f = () => import("./x");', /^seed\.ts:1: import\(\) is asynchronous/],
    ['export const f = 1;\nawait f;', /^seed\.ts:2: SyntaxError: await at the top level/],
    ['export const g = () => 1, h = 2;', /^The program must export "f"\. It exports: g, h\.$/],
    ['function f() {}', /^The program must export "f"\. It exports nothing\.$/],
    ['export const f = 3;', /^The program's export "f" must be a function/],
    ['export async function f() { throw new Error("late"); }', /^f\(\) returned a promise, but calls are synchronous/],
    ['export const f = () => ({ deep: [() => 1] });', /^f\(\) returned a function/],
    [
      files({ 'index.ts': 'export { f } from "./b";', 'b.ts': 'type T = 1;\n\nexport const f = () => nope;' }),
      /^b\.ts:3: ReferenceError/,
    ],
    [
      files({ 'index.ts': '\nimport { g } from "./b";\ng();', 'b.ts': 'export {};' }),
      /^index\.ts:2: .*no export named "g"/,
    ],
    [files({ 'index.ts': 'import "./b.json";', 'b.json': '{' }), /^b\.json: SyntaxError/],
    [files({ 'index.ts': '', 'artifact.json': '{' }), /^artifact\.json: SyntaxError/],
  ])('the program is blamed for %j', async (program, error) => {
    expect(await score(program)).toMatchObject({
      status: 'error',
      blame: 'program',
      error: expect.stringMatching(error),
    });
  });

  test.each([
    ['export function evaluate(program) {\n  program.f();\n  return nope;\n}', /evaluate\.ts:3: ReferenceError/],
    ['\nexport function evaluate(', /evaluate\.ts:2: SyntaxError/],
    ['export const judge = () => 1;', /must export a function named "evaluate"\. It exports: judge\./],
    ['export async function evaluate() { return 1; }', /evaluate\(\) returned a promise/],
    ['export const evaluate = (program) =>\n  program.f(() => 1);', /evaluate\.ts:2: f\(\) was given a function/],
    ['export const evaluate = (program) => (program.optional?.(), program.f().a.b);', /evaluate\.ts:1: TypeError/],
    ['export const evaluate = (_, { data }) =>\n  data.text("../evaluate.ts");', /evaluate\.ts:2: .*no such file/],
    ['export const evaluate = (_, context) => context.reference().f();', /in the reference, seed\.ts:1: broken/],
  ])('the evaluator is blamed for %j', async (evaluator, error) => {
    const result = await score('export const f = () => 1;', evaluator, { reference: 'throw new Error("broken");' });
    expect(result).toMatchObject({ status: 'error', blame: 'evaluator', error: expect.stringMatching(error) });
  });

  test.each(['const { f: g } = program; return g();', 'return program.f.length;', 'return context.batch("f", [[]]);'])(
    'a missing export is found behind: %s',
    async (body) => {
      expect(await score('export {};', reporting(body))).toMatchObject({
        blame: 'program',
        error: expect.stringContaining('must export "f"'),
      });
    },
  );

  test("an evaluator may catch a program's error, or pass it on as a cause", async () => {
    const program = 'export function f() {\n  throw new Error("no");\n}';
    expect(await report(program, 'try { program.f(); } catch (error) { return error.message; }')).toBe('seed.ts:2: no');
    const wrapped = reporting('try { program.f(); } catch (cause) { throw new Error("secret", { cause }); }');
    expect(await score(program, wrapped)).toMatchObject({ blame: 'program', error: 'seed.ts:2: no' });
  });

  test("the program sees nothing of an error in the evaluator's callback", async () => {
    const program = 'export function f(ask) { try { ask(); } catch (error) { console.log(error.stack); } return 1; }';
    const result = await score(program, reporting('return program.f(context.callback(() => secretName));'));
    expect(result).toMatchObject({
      blame: 'evaluator',
      error: expect.stringContaining('evaluate.ts:1: ReferenceError'),
      logs: '',
    });
  });
});

describe('isolation', () => {
  test('tampering with built-ins reaches neither the evaluator nor the next evaluation', async () => {
    const evaluator = `export function evaluate(program) {
      globalThis.runs = (globalThis.runs ?? 0) + 1;
      const input = [2, 3];
      return program.f(input) + input.reduce((a, b) => a + b) * runs;
    }`;
    const program = `export function f(input) {
      const found = Object.prototype.mark ?? 0;
      Object.prototype.mark = 100;
      input.constructor.prototype.reduce = () => 0;
      input.length = 0;
      return found;
    }`;
    for (let run = 0; run < 4; run++) expect((await score(program, evaluator)).score).toBe(5);
  });

  test('nothing of the host is in reach of either side', async () => {
    const look = `(value) => ['process', 'Buffer', 'fetch', 'setTimeout', 'WebAssembly', 'SharedArrayBuffer', 'Atomics', 'FinalizationRegistry']
      .filter((name) => name in value.constructor.constructor('return globalThis')())`;
    const program = `const look = ${look}; export const f = (...args) => [...args, console.log, require].flatMap(look);`;
    const body = `return [...program.f({}, context.callback(() => 1)), ...[program.f, context.data.list, context.params].flatMap(${look})];`;
    expect(await report(program, body)).toEqual([]);
  });

  test('a stack shows the program only its own side', async () => {
    const program = 'export function f() { Error.prepareStackTrace = (_, sites) => sites; return new Error().stack; }';
    const stack = await report(program, 'function secretName() { return program.f(); } return secretName();');
    expect(stack).toMatch(/^Error\n/);
    expect(stack).not.toContain('secretName');
  });

  test('a view carries only the bytes it shows, however it crosses', async () => {
    const program = `
      const sizes = (value) => ArrayBuffer.isView(value) ? [value.buffer.byteLength]
        : value instanceof Error ? sizes(value.cause ?? []) : [...(value.values?.() ?? Object.values(value))].flatMap(sizes);
      export const f = (...args) => sizes(args);
      export const ask = (query) => sizes(query(new Float64Array(99).subarray(0, 2)));
      export const give = () => [{ view: new Float64Array(99).subarray(5, 7) }];`;
    const body = `
      const view = new Float64Array(5000).subarray(10, 12);
      const nested = { list: [view], map: new Map([[1, new DataView(view.buffer, 8, 16)]]), set: new Set([view]) };
      let timed, given;
      context.time({ call: 'f', rounds: 3, input: () => [view], check: (answer) => void (timed = answer) });
      return [
        program.f(view, nested, new Error('', { cause: view })), context.batch('f', [[view]])[0], timed,
        program.ask(context.callback((own) => ((given = own.buffer.byteLength), { view }))), given,
        program.give()[0].view.buffer.byteLength,
      ].flat();`;
    expect(await report(program, body)).toEqual(Array(9).fill(16));
  });

  test('plain data survives the crossing, with cycles and odd keys', async () => {
    const body = `
      const value = JSON.parse('{"__proto__": {"a": [1]}}');
      Object.assign(value, { self: value, big: 2n ** 70n, date: new Date(5), nan: NaN });
      const back = program.f(value);
      return [back !== value, back.self === back, Object.hasOwn(back, '__proto__'), back.big === value.big, +back.date === 5, Number.isNaN(back.nan)];`;
    expect(await report('export const f = (value) => value;', body)).toEqual(Array(6).fill(true));
  });

  test('a value cannot change between being checked and being scored', async () => {
    const program = 'let n = 0; export const shifty = { get n() { return ++n; } }; export const f = () => shifty;';
    expect(
      await report(program, 'const got = program.f(); return [got.n, got.n, program.shifty.n, program.shifty.n];'),
    ).toEqual([1, 1, 2, 2]);
  });
});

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

  test('the order alternates, and neither side can spoil the input', async () => {
    const body = `const order = [], tell = context.callback((name, size) => void order.push(name + size));
      context.time({ call: 'f', rounds: 3, input: (round) => [tell, [round]], check: (_, __, [, list]) => (list.length ? undefined : 'spoilt') });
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
