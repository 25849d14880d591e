import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { loaderFlags } from '../../worker/launch.ts';
import { PROCESS_LIMIT } from '../../worker/process/backend.ts';
import { Log } from '../../worker/process/log.ts';
import { ProcessRuntime } from '../../worker/process/runtime.ts';
import { Workspace } from '../../worker/process/workspace.ts';
import { lacksSandbox, processesWith, python, pythonJob, useRuntime, withSleeper } from './process.support.ts';

const { score } = useRuntime();
const open = useRuntime({ unsandboxed: true });
const skipped = lacksSandbox();
const scratch = mkdtempSync(join(tmpdir(), 'sandbox-test-'));
chmodSync(scratch, 0o777);
afterAll(() => rmSync(scratch, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

const soon = (read) => expect.poll(read, { timeout: 60_000 });
const reporting = `def evaluate(program, context): return {'score': 0, 'artifact': program.answer()}`;

function folder(name, mode = 0o755) {
  mkdirSync(join(scratch, name), { mode });
  return join(scratch, name);
}

describe.skipIf(skipped)('a sandbox', () => {
  test('keeps out the files, keys and listener that the same program reaches without one', async () => {
    const key = join(scratch, 'key');
    writeFileSync(key, 'secret', { mode: 0o644 });
    vi.stubEnv('TEST_KEY', 'secret');
    const listener = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    await once(listener, 'listening');
    const sketch = {
      evaluator: reporting,
      program: `
        import os, socket
        def works(action):
            try: action()
            except (OSError, KeyError): return False
            return True
        def answer(): return {
            'read': works(lambda: open('${key}').read()),
            'write': works(lambda: open('${key}.new', 'w')),
            'change itself': works(lambda: open(__file__, 'a')),
            'connect': works(lambda: socket.create_connection(('127.0.0.1', ${listener.address().port}))),
            'variable': works(lambda: os.environ['TEST_KEY']),
            'leftover': works(lambda: open('note')),
            'scratch': works(lambda: open('note', 'w')),
        }`,
    };
    const granted = ({ artifact }) => Object.keys(artifact).filter((name) => artifact[name]);
    expect(granted(await score(sketch))).toEqual(['scratch']);
    expect(granted(await score(sketch))).toEqual(['scratch']);
    const unconfined = await open.score(sketch);
    listener.close();
    expect(granted(unconfined)).toEqual(['read', 'write', 'change itself', 'connect', 'scratch']);
    expect(unconfined.provenance).toBe('unsandboxed');
  });

  test('shows the program nothing of the evaluator', async () => {
    const { artifact } = await score({
      files: { 'data/answers.txt': '42' },
      program: `
        import gc, math, os, sys
        math.fsum = lambda *_: 1e9
        def answer():
            frame, names = sys._getframe(), set()
            while frame:
                names |= set(frame.f_locals)
                frame = frame.f_back
            return ['expected' in names, [os.path.exists(path) for path in ('/problem', '/listener', 'data', '../data')]]`,
      evaluator: `
        import math, os
        def evaluate(program, context):
            expected = context.data.text('answers.txt')
            return {'score': 0, 'artifact': [program.answer(), math.fsum([1, 2]), os.path.exists('/problem')]}`,
    });
    expect(artifact).toEqual([[false, [false, false, false, false]], 3, true]);
  });

  const framed = (json) => `len(${json}).to_bytes(8, 'big') + bytes(8) + ${json}`;
  test.each([
    ['a result', `b'{"returned": 1000}\\n'`],
    ['an array of objects', framed(`b'["value", {"array": ["O", [0], {"bytes": 0}]}]'`)],
    ['a function', framed(`b'["value", {"remote": 0}]'`)],
    ['a callback that it was not given', framed(`b'["callback", [0, [], {"dict": [[], []]}]]'`)],
    ['endless nesting', framed(`b'[' * 200_000`)],
  ])('fails a program that writes %s to its channel', async (_, bytes) => {
    const result = await score({
      program: `import os\ndef answer():\n    open(3, 'wb', closefd=False).write(${bytes})\n    return 1`,
    });
    expect(result).toMatchObject({ status: 'error', score: null, blame: 'program' });
  });

  test('bounds the number of processes, and gives one answer however many there are', async () => {
    const attempts = PROCESS_LIMIT + 20;
    const result = await score({
      limits: { memoryMb: 2048 },
      program: `
        import os, time
        def answer():
            for count in range(${attempts}):
                try:
                    if os.fork() == 0:
                        time.sleep(30 if count else 0)
                        return -1
                except BlockingIOError:
                    return count
            return ${attempts}`,
    });
    expect(result.score).toBeGreaterThan(10);
    expect(result.score).toBeLessThan(PROCESS_LIMIT);
  });

  test.each([
    ['at once', 'def answer(): return len(bytearray(2**30))'],
    [
      'over several processes',
      `
      import os, time
      def answer():
          os.fork(), os.fork()
          held = b'x' * 40_000_000
          time.sleep(50)`,
    ],
  ])('ends a program that takes too much memory %s', async (_, program) => {
    expect(await score({ program, limits: { memoryMb: 100 } })).toMatchObject({
      status: 'out-of-memory',
      blame: 'program',
    });
  });

  test('bounds what is printed and what is written', async () => {
    const loud = await score({ program: 'def answer():\n    for _ in range(2000): print("x" * 100_000)' });
    expect(loud).toMatchObject({ status: 'error', blame: 'program', error: expect.stringContaining('printed more') });
    const program = 'def answer():\n    for name in range(100): open(str(name), "wb").write(bytes(2**20))';
    expect((await score({ program, limits: { memoryMb: 64 } })).error).toContain('No space left');
  });

  test('blames a timeout on whoever had the time', async () => {
    const limits = { seconds: 3 };
    const results = await Promise.all([
      score({ limits, program: 'import time\ndef answer(): time.sleep(100)' }),
      score({ limits, program: '', evaluator: 'import time\ntime.sleep(100)' }),
    ]);
    expect(results.map(({ status, blame }) => `${status} ${blame}`)).toEqual(['timeout program', 'timeout evaluator']);
  });

  test('leaves no process behind', async () => {
    const marker = randomUUID();
    expect((await score({ program: withSleeper(marker, 'return 1') })).score).toBe(1);
    await soon(() => processesWith(marker)).toEqual([]);
  });
});

describe.skipIf(skipped)('the runtime', () => {
  test('ends its jobs, and removes its files, when it is closed', async () => {
    const [marker, temporary] = [randomUUID(), folder('closed')];
    vi.stubEnv('TMPDIR', temporary);
    const runtime = new ProcessRuntime({ python });
    const job = pythonJob({ program: withSleeper(marker, 'time.sleep(100)') });
    const rejected = expect(runtime.execute(job)).rejects.toThrow(/closed/);
    await soon(() => processesWith(marker)).toHaveLength(1);
    await runtime.close();
    await rejected;
    await soon(() => processesWith(marker)).toEqual([]);
    expect(readdirSync(temporary)).toEqual([]);
    await expect(runtime.execute(job)).rejects.toThrow(/closed/);
  });

  test('takes its sandboxes with it when it is killed, and the next one clears up', async () => {
    const [marker, temporary] = [randomUUID(), folder('killed')];
    vi.stubEnv('TMPDIR', temporary);
    const script = `
      import { ProcessRuntime } from '${new URL('../../worker/process/runtime.ts', import.meta.url)}';
      await new ProcessRuntime({ python: '${python}' }).execute(JSON.parse(process.env.JOB));`;
    const JOB = JSON.stringify(
      pythonJob({ program: withSleeper(marker, 'time.sleep(100)'), limits: { seconds: 100 } }),
    );
    const server = spawn(process.execPath, [...loaderFlags, '--input-type=module', '-e', script], {
      env: { ...process.env, JOB },
      stdio: 'inherit',
    });
    try {
      await soon(() => processesWith(marker)).toHaveLength(1);
    } finally {
      server.kill('SIGKILL');
    }
    await once(server, 'exit');
    await soon(() => processesWith(marker)).toEqual([]);
    const [abandoned] = readdirSync(temporary).filter((name) => name.startsWith('ramify'));
    await Workspace.create();
    expect(existsSync(join(temporary, abandoned))).toBe(false);
  });

  test('uses an environment in a private folder, and shows nothing else of that folder', async () => {
    const home = folder('home', 0o700);
    execFileSync(python, ['-m', 'venv', '--without-pip', join(home, 'project')]);
    // Version managers put a link of their own between an environment and the interpreter.
    const [own, link] = [join(home, 'project/bin/python'), join(home, 'python')];
    symlinkSync(realpathSync(own), link);
    rmSync(own);
    symlinkSync(link, own);
    const packages = execFileSync(own, ['-c', 'import site; print(site.getsitepackages()[0])'], { encoding: 'utf8' });
    writeFileSync(join(packages.trim(), 'installed.py'), 'VALUE = 7');
    writeFileSync(join(home, 'project/.env'), 'KEY=secret');
    const runtime = new ProcessRuntime({ python: own });
    const program = `import installed, os\ndef answer(): return [installed.VALUE, os.path.exists('${home}/project/.env')]`;
    const execution = await runtime.execute(pythonJob({ program })).finally(() => runtime.close());
    expect(execution).toMatchObject({ returned: [7, false] });
  });

  test('says what to do where bubblewrap is missing or refuses, or Python is absent', async () => {
    const ready = (options) => new ProcessRuntime({ python, ...options }).ready();
    await expect(ready({ python: join(scratch, 'no-python') })).rejects.toThrow(/no-python.*RAMIFY_PYTHON/);
    const bin = folder('bin');
    vi.stubEnv('PATH', bin);
    await expect(ready()).rejects.toThrow(/not on PATH[^]*apt install bubblewrap[^]*RAMIFY_UNSANDBOXED=1/);
    writeFileSync(join(bin, 'bwrap'), '#!/bin/sh\necho "bwrap: no namespaces" >&2; exit 1', { mode: 0o755 });
    await expect(ready()).rejects.toThrow(/no namespaces[^]*RAMIFY_UNSANDBOXED=1/);
  });

  test('tells a sandbox that has stopped working from a program that says so', async () => {
    const [bin, real] = [
      folder('failing'),
      execFileSync('sh', ['-c', 'command -v bwrap'], { encoding: 'utf8' }).trim(),
    ];
    symlinkSync(real, join(bin, 'bwrap'));
    vi.stubEnv('PATH', bin);
    const runtime = new ProcessRuntime({ python });
    const job = pythonJob({ program: 'import os\nprint("bwrap: no namespaces")\nos._exit(1)' });
    expect(await runtime.execute(job)).toMatchObject({ failure: { blame: 'program' } });
    rmSync(join(bin, 'bwrap'));
    writeFileSync(join(bin, 'bwrap'), '#!/bin/sh\necho "bwrap: no namespaces" >&2; exit 1', { mode: 0o755 });
    await expect(runtime.execute(job).finally(() => runtime.close())).rejects.toThrow(/no namespaces/);
  });
});

test('a problem is written once, and only recent ones stay on disk', async () => {
  vi.stubEnv('TMPDIR', folder('cache'));
  const workspace = await Workspace.create();
  const lend = (hash) => workspace.withProblem({ hash, files: { 'a/b': hash } }, async (path) => path);
  expect(await lend('first')).toBe(await lend('first'));
  await workspace.withProblem({ hash: 'in use', files: { file: '' } }, async (path) => {
    for (let index = 0; index < 20; index++) await lend(String(index));
    expect(existsSync(join(path, 'file'))).toBe(true);
  });
  await expect(workspace.write({ '../out': '' })).rejects.toThrow(/leads out/);
  expect(readdirSync(workspace.root)).toHaveLength(8);
});

test('a long log keeps its start and its end', () => {
  const log = new Log();
  for (const text of ['start', 'x'.repeat(50_000), 'end']) log.add(text);
  expect(log.text).toMatch(/^startx+\n… \(36008 more characters\)\nx+end$/);
});
