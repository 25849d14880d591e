import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { reporting, useSandbox } from './isolate-support.ts';

const { score, report } = useSandbox();
const files = (sources) => ({ entry: Object.keys(sources)[0], files: sources });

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
      'CommonJS files in a cycle, in sloppy mode',
      files({
        'index.js': "exports.step = 026; more = require('./b').step; this.f = (x) => x + more;",
        'b.js': "exports.step = require('./index').step;",
      }),
    ],
    [
      'all the exports of a CommonJS file',
      files({ 'index.ts': "export * from './b';", 'b.js': 'exports.f = (x) => x + 22;' }),
    ],
    [
      'a default function whose name another file has too',
      files({
        'index.ts': "import { f as more } from './b.cjs'; export default function f(x) { return x + more(); }",
        'b.cjs': 'export function f() { return 22; }',
      }),
    ],
    [
      'an optional package',
      files({
        'index.js':
          "let more; try { more = require('fast'); } catch { more = require('./b'); } exports.f = (x) => x + more;",
        'b.js': 'module.exports = 22;',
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
    ['export const f = () => import("./x");', /^seed\.ts:1: import\(\) cannot be used/],
    ['export const f = 1;\nawait nope;', /^seed\.ts:2: ReferenceError/],
    ['export const g = () => 1, h = 2;', /^The program must export "f"\. It exports: g, h\.$/],
    ['function f() {}', /^The program must export "f"\. It exports nothing\.$/],
    ['export const f = 3;', /^The program's export "f" must be a function/],
    ['export async function f() { throw new Error("late"); }', /^seed\.ts:1: late/],
    ['export const f = () => ({ deep: [() => 1] });', /^f\(\) returned a function/],
    [
      files({ 'index.ts': 'export { f } from "./b";', 'b.ts': 'type T = 1;\n\nexport const f = () => nope;' }),
      /^b\.ts:3: ReferenceError/,
    ],
    [
      files({ 'index.ts': '\nimport { g } from "./b";\ng();', 'b.ts': 'export {};' }),
      /^index\.ts:2: .*"g" is not exported by "b\.ts"/,
    ],
    [
      files({
        'src/index.ts': 'export { f } from "../é ?#.ts";',
        'é ?#.ts': '// 😀\r\ntype T = 1;\r\nexport const f = () => (undeclared = 1);',
      }),
      /^é \?#\.ts:3: ReferenceError/,
    ],
    [
      files({ 'index.ts': 'import "./b";', 'b.ts': '\nlet a;\nlet a;' }),
      /^b\.ts:3: SyntaxError: .*already been declared/,
    ],
    [files({ 'index.ts': 'import "./b";', 'b.ts': 'export {};\nawait nope;' }), /^b\.ts:2: ReferenceError/],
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
    ['export async function evaluate() {\n  await 1;\n  return nope;\n}', /evaluate\.ts:3: ReferenceError/],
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

  test.each([
    ["the evaluator's files", './evaluate.ts'],
    ["the evaluator's data", './data/answers.json'],
    ["the machine's files", fileURLToPath(new URL('../../package.json', import.meta.url))],
    ["the server's packages", 'zod'],
  ])('a program cannot import %s', async (_, specifier) => {
    const name = JSON.stringify(specifier);
    const rest = { files: { 'data/answers.json': '42' } };
    for (const source of [`export * from ${name};`, `require('./b'); require(${name});`]) {
      const { error } = await score(files({ 'index.js': source, 'b.js': '' }), undefined, rest);
      expect(error).toMatch(/^index\.js:1: Cannot import/);
    }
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
