import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readTable } from '../../worker/table.ts';
import { lacksNumpy, lacksSandbox, pythonJob, useRuntime } from './process.support.ts';

const { score, runtime } = useRuntime();
const skipped = lacksSandbox();
const testWithNumpy = test.skipIf(lacksNumpy());

describe.skipIf(skipped)('a Python evaluator', () => {
  testWithNumpy('gives every part of a result, in numpy types too', async () => {
    const result = await score({
      program: 'SCALE = 2\ndef answer(x, by=1):\n    print("working")\n    return x * by',
      evaluator: `
        import numpy as np
        def evaluate(program, context):
            assert not hasattr(program, 'absent')
            value = context.trace('value', program.answer(3, by=program.SCALE))
            return {'score': np.float32(value), 'metrics': {'n': np.int64(2), 'ok': np.bool_(True), 'lost': np.nan},
                    'cases': np.array([1.5, 2.5]), 'artifact': {'best': np.eye(2)},
                    'feedback': f"{context.split} {context.stage} {context.seed} {context.params['size']}"}`,
      ...{ split: 'test', stage: 'quick', seed: 7, params: { size: 3 } },
    });
    expect(result).toMatchObject({
      ...{ status: 'scored', score: 6, cases: { 0: 1.5, 1: 2.5 }, feedback: 'test quick 7 3', logs: 'working\n' },
      artifact: {
        best: [
          [1, 0],
          [0, 1],
        ],
      },
      trace: [{ label: 'value', value: '6' }],
      provenance: 'sandboxed',
    });
    expect(result.metrics).toEqual({ n: 2, ok: 1 });
  });

  testWithNumpy('gets back equal copies of plain data and arrays', async () => {
    const result = await score({
      program: 'def echo(value): return value\ndef overwrite(array): array[:] = 0',
      evaluator: `
        import numpy as np
        def evaluate(program, context):
            for value in [None, 2**200, float('inf'), 'é\\0\\ud800', b'\\0', 1j, (1, [2, (b'a', b'bc')]), {1, 2},
                          {(1, 2): b'x', b'k': {'dict': [], 'bytes': 1}}, frozenset([3]), []]:
                assert program.echo(value) == value and type(program.echo(value)) is type(value), value
            grid = np.arange(6.0).reshape(2, 3)
            for array in [grid, grid.T, grid[:, ::2], grid.astype('>i2'), grid > 1, np.zeros((0, 3)), np.array(5),
                          np.array(['a', 'bc']), np.ones(500_000)]:
                copy = program.echo(array)
                assert copy.dtype == array.dtype and np.array_equal(copy, array) and copy.flags.writeable, array
            program.overwrite(grid)
            return grid.sum()`,
    });
    expect(result).toMatchObject({ error: null, score: 15 });
  });

  test('carries any JSON through params, the program and the result', async () => {
    const values = fc.sample(fc.jsonValue({ stringUnit: 'grapheme' }), { seed: 1, numRuns: 300 });
    const { artifact } = await score({
      program: 'def echo(value): return value',
      evaluator: `def evaluate(p, c): return {'score': 0, 'artifact': [p.echo(v) for v in c.params['values']]}`,
      params: { values },
    });
    expect(artifact).toEqual(JSON.parse(JSON.stringify(values)));
  });

  test('reads data as a TypeScript evaluator does', async () => {
    const table = 'name,size\n"a, b",1.5\nc,\n';
    const { artifact } = await score({
      program: '',
      files: { 'data/t.csv': table, 'data/in/x.json': '[1]', 'data/raw': new Uint8Array([0, 255]) },
      evaluator: `
        def evaluate(program, context):
            data = context.data
            return {'score': 0, 'artifact': [data.list(), data.csv('t.csv'), data.json('in/x.json'),
                                             data.text('in/x.json'), list(data.bytes('raw'))]}`,
    });
    expect(artifact).toEqual([['in/x.json', 'raw', 't.csv'], readTable(table, 't.csv'), [1], '[1]', [0, 255]]);
  });

  test('has fresh instances, the reference, batches and counted callbacks', async () => {
    const { artifact, error } = await score({
      program: 'seen = []\ndef count(*_):\n    seen.append(1)\n    return len(seen)\ndef ask(f): return f(2) + f(x=3)',
      reference: 'def count(): return -1',
      evaluator: `
        def evaluate(program, context):
            square = context.callback(lambda x: x * x + 0 * program.count(), limit=2)
            counts = [program.count(), context.fresh().count(), context.reference().count()]
            batch = context.batch('count', [[], [1]])
            return {'score': 0, 'artifact': [counts, batch, program.ask(square), square.calls]}`,
    });
    expect(error ?? artifact).toEqual([[1, 1, -1], [2, 3], 13, 2]);
  });

  test('may use more instances in turn than it may keep at once', async () => {
    const result = await score({
      program: 'def one(): return 1',
      evaluator: 'def evaluate(program, context): return sum(context.fresh().one() for _ in range(18))',
    });
    expect(result).toMatchObject({ error: null, score: 18 });
  });

  test('may call from several threads, and the program may use a pool of processes', async () => {
    const result = await score({
      program: `
        import multiprocessing
        def double(x): return 2 * x
        def pooled(method):
            with multiprocessing.get_context(method).Pool(2) as pool: return sum(pool.map(double, [1, 2]))`,
      evaluator: `
        from concurrent.futures import ThreadPoolExecutor
        def evaluate(program, context):
            pool = ThreadPoolExecutor(4)
            assert list(pool.map(program.double, range(200))) == list(range(0, 400, 2))
            return sum(pool.map(lambda method: context.fresh().pooled(method), ['fork', 'spawn']))`,
    });
    expect(result).toMatchObject({ error: null, score: 12 });
  });

  test('times a race, judges each answer, and halts the program while the reference runs', async () => {
    const race = {
      reference: 'import time\ndef work(n):\n    time.sleep(0.3)\n    return n',
      evaluator: `
        def evaluate(program, context):
            check = lambda answer, expected, args: None if answer == expected else f'wrong for {args[0]}'
            timing = context.time('work', lambda round: [round], check, rounds=2)
            return timing if 'invalid' in timing else {'score': program.longest_gap(), 'artifact': timing}`,
    };
    const [right, wrong] = await Promise.all([
      score({
        ...race,
        program: `
          import threading, time
          ticks = [time.monotonic()]
          def tick():
              while True:
                  time.sleep(0.005)
                  ticks.append(time.monotonic())
          threading.Thread(target=tick, daemon=True).start()
          def work(n): return n
          def longest_gap(): return max(b - a for a, b in zip(ticks, ticks[1:] + [time.monotonic()]))`,
      }),
      score({ ...race, program: 'def work(n): return min(n, 1)' }),
    ]);
    const { speedup, interval, reference_milliseconds } = right.artifact;
    expect(reference_milliseconds).toBeGreaterThanOrEqual(300);
    expect([interval[0], speedup, interval[1]]).toEqual([...interval, speedup].sort((a, b) => a - b));
    expect(right.score).toBeGreaterThan(0.25);
    expect(wrong).toMatchObject({ status: 'invalid', error: 'wrong for 2' });
  });

  test('runs a program of several files, with its warm start', async () => {
    const files = {
      'main.py': 'from parts.half import half\ndef answer(): return half() + warmStart["n"]',
      'parts/half.py': 'def half(): return warm_start["n"] / 2',
      'artifact.json': '{"n": 4}',
    };
    expect(await score({ program: { entry: 'main.py', files } })).toMatchObject({ score: 6 });
    expect(await score({ program: 'def answer(): return int(warm_start is None)' })).toMatchObject({ score: 1 });
  });

  testWithNumpy('seeds every stream, and each differently', async () => {
    const draws = '[random.random(), np.random.rand(), np.random.default_rng().random()]';
    const sketch = {
      program: `import random, numpy as np\ndef draws(): return ${draws}`,
      evaluator: `
        import random, numpy as np
        def evaluate(program, context): return {'score': 0, 'artifact': program.draws() + ${draws} + [context.random()]}`,
    };
    const [first, again, other] = await Promise.all([1, 1, 2].map((seed) => score({ ...sketch, seed })));
    expect(again.artifact).toEqual(first.artifact);
    expect(new Set([...first.artifact, ...other.artifact]).size).toBe(14);
  });
});

describe.skipIf(skipped)('a failure has its place and its blame', () => {
  const evaluate = (body) => `def evaluate(program, context):\n    ${body}`;
  const catching = (call) => evaluate(`try: return ${call}\n    except Exception: return 5`);
  const answers = 'def answer(*_): return 1';
  test.each([
    [
      'def answer():\n    return inner()\ndef inner(): 1 / 0',
      undefined,
      'program',
      /^seed.py:3: ZeroDivisionError.*\n.*seed.py:2/,
    ],
    ['\ndef answer(:', undefined, 'program', /^seed.py:1: SyntaxError/],
    ['raise KeyError(3)', catching('program.answer()'), 'program', /^seed.py:1: KeyError/],
    ['x = 1', undefined, 'program', /does not define answer/],
    ['import sys\ndef answer(): sys.exit(2)', undefined, 'program', /^seed.py:2: SystemExit/],
    [
      'import os\ndef answer(): os._exit(0)',
      catching('program.answer()'),
      'program',
      /in answer\(\).*exited with code 0/,
    ],
    ['import os\ndef answer(): os.abort()', undefined, 'program', /SIGABRT/],
    ['def answer(): return iter([])', undefined, 'program', /answer returned.*cannot be copied/],
    ['def answer():\n    a = []\n    a.append(a)\n    return a', undefined, 'program', /contains itself/],
    ['def answer(): return "x" * 20_000_000', undefined, 'program', /too large/],
    ['def answer(f): f(), f()', catching('program.answer(context.callback(int, 1))'), 'program', /more than 1 times/],
    ['import not_a_package', undefined, 'program', /^seed.py:1: .*\n.*not_a_package is not installed.*RAMIFY_PYTHON/],
    [answers, evaluate('return program.answer() / 0'), 'evaluator', /evaluate.py:2: ZeroDivisionError/],
    [answers, evaluate('return program.answer(len)'), 'evaluator', /evaluate.py:2: .*cannot be copied/],
    [
      answers,
      evaluate('return context.data.text("../evaluate.py")'),
      'evaluator',
      /there is no data\/\.\.\/evaluate.py/,
    ],
    [answers, evaluate('return context.reference().answer()'), 'evaluator', /the reference failed/],
    [answers, evaluate('return object()'), 'evaluator', /cannot be part of a result/],
    [answers, evaluate('import os; os._exit(3)'), 'evaluator', /exited with code 3/],
    [answers, evaluate('kept = [context.fresh() for _ in range(17)]'), 'evaluator', /At most 16 instances/],
    [answers, 'x = 1', 'evaluator', /must define evaluate/],
    ['def answer(f): f()', evaluate('program.answer(context.callback(lambda: [][0]))'), 'evaluator', /IndexError/],
  ])('%j with %j', async (program, evaluator, blame, error) => {
    const result = await score({ program, evaluator });
    expect(result).toMatchObject({ status: 'error', score: null, blame, error: expect.stringMatching(error) });
  });

  test('unless the evaluator catches what the program raised', async () => {
    const result = await score({ program: 'def answer(): 1 / 0', evaluator: catching('program.answer()') });
    expect(result.score).toBe(5);
  });

  test('also where the paths of a program cannot be written', async () => {
    const result = await score({ program: { entry: 'a.py', files: { 'a.py': '', 'a.py/b.py': '' } } });
    expect(result).toMatchObject({ blame: 'program', error: expect.stringContaining('both a file and a folder') });
  });

  test('and a score that is no number is invalid', async () => {
    const result = await score({ program: 'def answer(): return float("-inf")' });
    expect(result).toMatchObject({ status: 'invalid', error: expect.stringContaining('-Infinity') });
  });
});

describe.skipIf(skipped)('missing packages', () => {
  test('are named when the seed is scored, even if that run would not import them', async () => {
    const program = 'def answer(): return 1 or slow()\ndef slow():\n    import absent_solver.linear';
    const { status, error } = await score({ program, reference: program });
    expect(status).toBe('error');
    expect(error).toMatch(/^seed.py:3: The Python package absent_solver is not installed.*RAMIFY_PYTHON/);
  });

  test('are those that are sure to be imported', async () => {
    const { harness, program } = pythonJob({
      program: `
        import json, os.path
        try:
            import optional_one
        except ImportError:
            pass
        def answer():
            """Not plot()."""
            from lazy_one import thing
        def plot():
            import unused_one
        if __name__ == '__main__':
            import script_one
            plot()`,
      evaluator: `
        import helper
        def evaluate(program, context):
            try:
                import swallowed_one
                return getattr(program, 'answer')()
            except Exception:
                return 0`,
      files: { 'helper.py': 'import indirect_one' },
    });
    expect((await runtime.missingPackages(harness, program)).sort()).toEqual([
      'indirect_one',
      'lazy_one',
      'swallowed_one',
    ]);
  });
});
