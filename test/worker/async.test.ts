import { describe, expect, test } from 'vitest';
import { useSandbox } from './isolate-support.ts';
import { lacksSandbox, useRuntime } from './process.support.ts';

const TEXTS = {
  entry: 'a.md',
  files: { 'a.md': '<!-- EVOLVE-BLOCK-START -->\nSay "{x}" \\n 😀\n<!-- EVOLVE-BLOCK-END -->\n', 'b.txt': '`${b}`' },
};
const READ = ['Say "{x}" \\n 😀\n', '`${b}`'];

describe('in an isolate', () => {
  const { score } = useSandbox();
  const double = 'export async function f(x) { await 0; await 0; return 2 * x; }';
  const awaiting = (body) => `export async function evaluate(program, context) { ${body} }`;

  test.each([
    ['one after another', awaiting('return (await program.f(1)) + (await program.f(2));')],
    ['together', awaiting('const [a, b] = await Promise.all([1, 2].map(program.f)); return a + b;')],
    ['as promises', awaiting('return program.f(1).then((x) => 3 * x);')],
    ['in a batch', awaiting('await 0; const [a, b] = context.batch("f", [[1], [2]]); return a + b;')],
    ['of a fresh instance', awaiting('await 0; await 0; return context.fresh().f(3);')],
    ['by an evaluator that is not async', 'export const evaluate = (program) => program.f(1) + program.f(2);'],
  ])('async exports can be called %s', async (_, evaluator) => {
    expect(await score(double, evaluator)).toMatchObject({ score: 6, error: null });
  });

  test('modules may await at their top level', async () => {
    const files = {
      'index.ts': 'export { f } from "./b";',
      'b.ts': 'const k = await 3; export const f = (x) => k * x;',
    };
    const evaluator = 'const two = await 2; export const evaluate = (program) => program.f(two);';
    expect(await score({ entry: 'index.ts', files }, evaluator)).toMatchObject({ score: 6, error: null });
  });

  test("a rejection is the program's, and the evaluator may catch it", async () => {
    const failing = 'export async function f() {\n await 0; throw new Error("late"); }';
    expect(await score(failing, awaiting('return await program.f();'))).toMatchObject({
      blame: 'program',
      error: 'seed.ts:2: late',
    });
    expect((await score(failing, awaiting('return program.f().catch(() => -1);'))).score).toBe(-1);
  });

  test.each([
    ['program', 'export const f = () => new Promise(() => {});', 'try { await program.f(); } catch {} return 1;'],
    ['program', 'await new Promise(() => {}); export const f = 1;', 'return 1;'],
    ['program', 'export async function f() { for (;;) await 0; }', 'await 0; return program.f();'],
    ['evaluator', double, 'await new Promise(() => {});'],
    ['evaluator', double, 'for (;;) await 0;'],
  ])('a promise of the %s that never settles is a timeout', async (blame, program, body) => {
    expect(await score(program, awaiting(body), { limits: { seconds: 0.7 } })).toMatchObject({
      status: 'timeout',
      blame,
    });
  });

  test('work after an await is timed', async () => {
    const slow =
      'export async function f(x) { await 0; for (const end = Date.now() + 31; Date.now() < end; ); return x; }';
    const race =
      'return context.time({ call: "f", rounds: 3, input: (n) => [n], check: (a, b) => a !== b && "wrong" }).milliseconds;';
    const result = await score(slow, awaiting(race), { reference: 'export const f = (x) => x;' });
    expect(result.score).toBeGreaterThanOrEqual(30);
  });

  test('an evaluation stops at the questions that have no answer, all at once', async () => {
    const evaluator = awaiting(`
      const [a, b] = await Promise.all([context.ask('a'), context.ask('b'), context.ask('a')]);
      return Number(await context.ask(a + b));`);
    const given = (answers) => score(double, evaluator, { answers });
    expect((await given({})).questions).toEqual(['"a"', '"b"']);
    expect((await given({ '"a"': 'x', '"b"': 'y' })).questions).toEqual(['"xy"']);
    expect((await given({ '"a"': 'x', '"b"': 'y', '"xy"': '7' })).score).toBe(7);
    expect((await given(undefined)).error).toMatch(/evaluate\.ts:2: .*ask: \{ calls: 50 \}/);
    const forgetful = await score(double, awaiting('context.ask("a"); return 1;'), { answers: {} });
    expect(forgetful).toMatchObject({ blame: 'evaluator', error: expect.stringContaining('Await each') });
  });

  test('a text is read as it is, without its markers', async () => {
    const evaluator = 'export const evaluate = (p) => ({ score: 1, artifact: [p.text, p.files["b.txt"]] });';
    expect((await score(TEXTS, evaluator)).artifact).toEqual(READ);
  });
});

describe.skipIf(lacksSandbox())('in Python', () => {
  const { score } = useRuntime();

  test('the evaluator and the program may be async, and questions are gathered', async () => {
    const program = 'async def f(x): return 2 * x';
    const evaluator = `
      import asyncio
      async def evaluate(program, context):
          answers = await asyncio.gather(context.ask("a"), context.ask([{"role": "user", "content": "b"}]))
          return await program.f(sum(map(int, answers)))`;
    const { questions } = await score({ program, evaluator, answers: {} });
    expect(questions.map((each) => JSON.parse(each))).toEqual(['a', [{ role: 'user', content: 'b' }]]);
    const answers = Object.fromEntries(questions.map((each) => [each, '3']));
    expect(await score({ program, evaluator, answers })).toMatchObject({ score: 12, error: null });
  });

  test('a text is read as it is, without its markers', async () => {
    const evaluator = 'def evaluate(p, context): return {"score": 1, "artifact": [p.text, p.files["b.txt"]]}';
    expect((await score({ program: TEXTS, reference: TEXTS, evaluator })).artifact).toEqual(READ);
  });
});
