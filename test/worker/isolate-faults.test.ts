import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { IsolateRuntime } from '../../worker/isolate/runtime.ts';
import { Supervisor } from '../../worker/isolate/supervisor.ts';
import { jobOf, startScorer } from '../support/scoring.ts';

const scorer = startScorer();
afterAll(() => scorer.close());

/** Catching everything must not save a program from a limit. */
const FORGIVING = 'export function evaluate(program) { try { program.f(); } catch {} return 1; }';
const PLAIN = 'export const evaluate = (program) => (program.f(), 1);';
const SHORT = { seconds: 0.3, memoryMb: 64 };
const LONG = { seconds: 60, memoryMb: 32 };

const neighbour = jobOf({
  evaluator: 'export const evaluate = (program) => program.f();',
  program: 'export function f() { for (const end = Date.now() + 30; Date.now() < end; ); return Math.random(); }',
});

/** Scores `job` while the other thread scores honest jobs, and checks that none of those suffers. */
async function amongNeighbours(job) {
  const { score } = await scorer.score(neighbour);
  expect(score).toBeTypeOf('number');
  let isDone = false;
  const result = scorer.score(job).finally(() => (isDone = true));
  do expect(await scorer.score(neighbour)).toMatchObject({ status: 'scored', score });
  while (!isDone);
  return result;
}

const bad = (body, evaluator, limits) =>
  amongNeighbours(jobOf({ program: `export function f(ask) { ${body} }`, evaluator, limits }));

describe('a bad program is one failed result', () => {
  test.each([
    'for (;;);',
    'for (;;) try { for (;;); } catch {}',
    '/(a+)+$/.test("a".repeat(60) + "b");',
    'const again = () => Promise.resolve().then(again); again();',
    'return { get a() { for (;;); } };',
    'throw { get message() { for (;;); } };',
    'Promise.reject({ get message() { for (;;); } });',
    'Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1);',
  ])('timeout: %s', async (body) => {
    expect(await bad(body, FORGIVING, SHORT)).toMatchObject({ status: 'timeout', blame: 'program', score: null });
  });

  test.each([
    'for (const all = []; ; ) all.push([1, 2, 3]);',
    'Array(3e7).fill(0.5);',
    'for (const all = []; ; ) all.push("x".repeat(1e7).toUpperCase());',
    'for (const all = []; ; ) all.push(new ArrayBuffer(1e7));',
    'for (let map = new Map(), i = 0; ; i++) map.set(i, i);',
    'Array(1e9).fill(0);',
    'for (const all = []; ; ) all.push(new Uint8Array(new ArrayBuffer(1e8, { maxByteLength: 1e8 })).fill(1));',
  ])('out of memory: %s', async (body) => {
    expect(await bad(body, FORGIVING, LONG)).toMatchObject({ status: 'out-of-memory', blame: 'program', score: null });
  });

  // Which limit these meet first depends on the version of V8 and on the machine.
  test.each(['Array.from({ length: 1e9 });', '"x".repeat(2e8).split("");', '(7n ** 200_000_000n).toString();'])(
    'either limit: %s',
    async (body) => {
      expect(await bad(body, PLAIN, SHORT)).toMatchObject({ blame: 'program', score: null });
    },
  );

  test.each([
    ['f();', 'Maximum call stack'],
    ['for (let text = "x"; ; ) text += text;', 'Invalid string length'],
    ['Atomics.wait(new Int32Array(4), 0, 0);', 'Atomics is not defined'],
    ['Atomics.waitAsync(new Int32Array(4), 0, 0, 1);', 'Atomics is not defined'],
    ['new WebAssembly.Memory({ initial: 9999 });', 'WebAssembly is not defined'],
    ['new ArrayBuffer(1, { maxByteLength: 1e9 }).resize(1e9);', 'resize is not a function'],
    ['Promise.reject(new Error("unheard"));', 'unheard'],
  ])('error: %s', async (body, message) => {
    const error = expect.stringMatching(new RegExp(`^seed\\.ts:1: .*${message}`));
    expect(await bad(body, PLAIN, LONG)).toMatchObject({ status: 'error', blame: 'program', error });
  });
});

test('a job that waits in the child process is not charged for the wait', async () => {
  const runtime = new IsolateRuntime(1);
  const kill = vi.spyOn(Supervisor.prototype, 'kill');
  const jobs = [
    jobOf({
      evaluator: PLAIN,
      program: 'export function f() { for (const end = Date.now() + 4e3; Date.now() < end; ); }',
    }),
    jobOf({ evaluator: PLAIN, program: 'export function f() {}', limits: { seconds: 1 } }),
  ];
  try {
    const [slow, quick] = await Promise.all(jobs.map((job) => runtime.execute(job)));
    expect([slow, quick]).toMatchObject([{ returned: 1 }, { returned: 1 }]);
    expect(quick.milliseconds).toBeLessThan(slow.milliseconds);
    expect(kill).not.toHaveBeenCalled();
  } finally {
    kill.mockRestore();
    await runtime.close();
  }
});

describe('one budget covers the whole evaluation', () => {
  test.each([
    [
      'many short calls',
      'for (const end = Date.now() + 20; Date.now() < end; );',
      'for (;;) try { program.f(); } catch {}',
      'program',
    ],
    [
      'endless queries',
      'for (;;) try { ask(); } catch {}',
      'program.f(context.callback(() => { for (const end = Date.now() + 5; Date.now() < end; ); }));',
      'program',
    ],
    ['endless instant calls', '', 'for (;;) try { program.f(); } catch {}', 'program'],
    ['a loop in a late call', 'while (ask > 999);', 'for (let n = 0; ; n++) try { program.f(n); } catch {}', 'program'],
    [
      'a loop after many queries',
      'for (let n = 0; n < 99; n++) ask(); for (;;);',
      'program.f(context.callback(() => 1));',
      'program',
    ],
    [
      'a loop in a late reference',
      'while (ask);',
      'for (let n = 0; n < 99; n++) program.f(); context.reference().f(1);',
      'evaluator',
    ],
    ['a loop in the evaluator', '', 'for (;;);', 'evaluator'],
    ['a loop in a callback', 'ask();', 'program.f(context.callback(() => { for (;;); }));', 'evaluator'],
  ])('%s', async (_, body, evaluation, blame) => {
    const evaluator = `export function evaluate(program, context) { ${evaluation} }`;
    // Logs are lost with a process, so these show that the evaluation stopped without the supervisor.
    expect(await bad(body, `console.log('kept'); ${evaluator}`, { seconds: 1 })).toMatchObject({
      status: 'timeout',
      blame,
      logs: 'kept\n',
    });
  });

  test('a timeout names the line, and keeps the logs', async () => {
    const result = await bad('console.log("started");\n\nfor (;;);', PLAIN, { seconds: 1 });
    expect(result).toMatchObject({ error: expect.stringMatching(/^seed\.ts:3: .*limit of 1 s/), logs: 'started\n' });
  });
});

test('an evaluator that kills the process takes the blame', async () => {
  const evaluator =
    'export function evaluate(program) { program.f(); for (let map = new Map(), i = 0; ; i++) map.set(i, i); }';
  expect(await bad('', evaluator, { memoryMb: 64 })).toMatchObject({ status: 'out-of-memory', blame: 'evaluator' });
});

test('a harness that fell out of the caches is sent again', async () => {
  const jobs = Array.from({ length: 40 }, (_, n) => jobOf({ program: '', evaluator: `export default () => ${n};` }));
  const results = await Promise.all([...jobs, ...jobs].map((job) => scorer.score(job)));
  expect(results.map(({ score }) => score)).toEqual([...jobs.keys(), ...jobs.keys()]);
});

test('closing rejects the jobs in flight, and later ones', async () => {
  const runtime = new IsolateRuntime(1);
  await runtime.ready();
  const job = jobOf({ program: 'for (;;);', evaluator: PLAIN });
  const endings = Promise.allSettled([runtime.execute(job), runtime.execute(job)]);
  await new Promise((resolve) => setTimeout(resolve, 50));
  await runtime.close();
  expect((await endings).map(({ reason }) => reason.message)).toEqual(Array(2).fill('The sandbox is closed.'));
});

describe.skipIf(process.platform !== 'linux')('the child process', () => {
  /** A stand-in for the server, in a process group of its own, as a terminal would start it. */
  async function startParent(script) {
    const source = `
      import { jobOf, startScorer } from ${JSON.stringify(new URL('../support/scoring.ts', import.meta.url))};
      const scorer = startScorer(1);
      const score = (program) => scorer.score(jobOf({ program, evaluator: 'export default () => 1;', limits: { seconds: 600 } }));
      await score('');
      ${script}`;
    const options = {
      detached: true,
      env: { ...process.env, OPENAI_API_KEY: 'secret' },
      stdio: ['pipe', 'pipe', 'inherit'],
    };
    const parent = spawn(
      process.execPath,
      ['--import', '@oxc-node/core/register', '--input-type=module', '-e', source],
      options,
    );
    await once(parent.stdout, 'data');
    const child = Number(execFileSync('pgrep', ['-P', String(parent.pid)]));
    return { parent, child };
  }

  function isRunning(pid) {
    try {
      return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    } catch {
      return false;
    }
  }

  test('has no secrets, and ends when its parent is killed while a thread spins', async () => {
    const { parent, child } = await startParent(
      "void score('for (;;);'); setTimeout(() => console.log('spinning'), 100);",
    );
    const environment = readFileSync(`/proc/${child}/environ`, 'utf8');
    parent.kill('SIGKILL');
    expect(environment).not.toMatch(/secret|PATH=/);
    await vi.waitFor(() => expect(isRunning(child)).toBe(false), 60_000);
  });

  test('outlives a Ctrl-C, and does not keep an idle parent alive', async () => {
    const { parent, child } = await startParent(`
      process.stdin.resume();
      process.on('SIGINT', async () => console.log((await score('')).status));
      console.log('waiting');`);
    process.kill(-parent.pid, 'SIGINT');
    const [status] = await once(parent.stdout, 'data');
    const survived = isRunning(child);
    parent.stdin.end();
    expect([String(status), survived]).toEqual(['scored\n', true]);
    expect(await once(parent, 'exit')).toEqual([0, null]);
    await vi.waitFor(() => expect(isRunning(child)).toBe(false), 60_000);
  });
});
