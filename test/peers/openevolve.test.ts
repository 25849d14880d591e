import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { dedent, lacksNumpy, lacksSandbox, useRuntime } from '../worker/process.support.ts';
import { complaintOf, gateOf, merge, scoredNames, scoreOf } from '../../worker/process/peers/openevolve-rules.ts';

const runtime = useRuntime();
const skipped = lacksSandbox();

const LOADER = `
import importlib.util, traceback
from openevolve.evaluation_result import EvaluationResult
def load(path):
    spec = importlib.util.spec_from_file_location('program', path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
`;

const score = ({ evaluator, ...sketch }) =>
  runtime.score({ ...sketch, evaluator: LOADER + dedent(evaluator), harness: { format: 'openevolve' } });

describe('the rules', () => {
  test.each([
    [{ combined_score: -2, other: 9 }, -2],
    [{ combined_score: '0.5' }, 0.5],
    [{ combined_score: 'high', a: 1, b: 3, flag: true, lost: NaN, size: 100 }, 2],
    [{ size: 100 }, 100],
  ])('score %j as %j', (metrics, expected) => expect(scoreOf(metrics, scoredNames(metrics, ['size']))).toBe(expected));

  test('gate on booleans too, and merge later stages over earlier ones', () => {
    expect(gateOf({ ran: true, quality: 0, error: 9 })).toBe(0.5);
    const earlier = { metrics: { a: 1, ran: true, error: 0 }, artifacts: { x: '1', y: '1' } };
    const merged = merge(earlier, { metrics: { a: 2 }, artifacts: { y: '2' } });
    expect(merged).toEqual({ metrics: { a: 2, ran: 1 }, artifacts: { x: '1', y: '2' } });
  });

  test.each([
    [{ combined_score: 0, error: 'no function' }, {}, 'no function'],
    [{ combined_score: 0.3, error: 'half done' }, {}, 'half done'],
    [{ combined_score: -1e9 }, { exception: 'boom' }, 'boom'],
    [{ combined_score: 0, validity: 0 }, {}, 'validity = 0'],
    [{ valid: false, time: 0.2 }, {}, 'valid = false'],
    [{ stage2_passed: 0, error: 0 }, {}, 'stage2_passed = 0'],
    [{ error: 0, timeout: true }, {}, 'timeout'],
    [{ error: 0 }, {}, 'an error'],
  ])('take %j with %j for a failure', (metrics, artifacts, reason) => {
    expect(complaintOf({ metrics, artifacts })).toContain(reason);
  });

  test('take no plain score for a failure, whatever its sign or its numeric error', () => {
    const number = fc.oneof(fc.constant(0), fc.double({ noNaN: true }));
    const property = fc.property(
      number,
      fc.oneof(number, fc.constantFrom('', 'None', null)),
      (combined_score, error) => {
        const report = { metrics: { combined_score, error, accuracy: 0 }, artifacts: { error_analysis: 'text' } };
        expect(complaintOf(report)).toBeUndefined();
      },
    );
    fc.assert(property, { seed: 1 });
  });
});

describe.skipIf(skipped)('an OpenEvolve evaluator', () => {
  test.skipIf(lacksNumpy())(
    'has a writable copy of its folder each time, may start processes, and gives feedback',
    async () => {
      const sketch = {
        program: 'print(3)',
        files: { 'weight.txt': '2', 'seed.py': 'print(1)' },
        evaluator: `
        import os, subprocess, sys, numpy
        def evaluate(path):
            beside = os.path.join(os.path.dirname(__file__), 'weight.txt')
            value = int(subprocess.check_output([sys.executable, path])) * int(open('weight.txt').read())
            open(beside, 'w').write('100')
            return EvaluationResult({'combined_score': numpy.float32(value), 'kind': 'fine'}, {'hint': b'go on'})`,
      };
      const expected = { score: 6, metrics: { combined_score: 6 }, feedback: 'kind: fine\nhint: go on' };
      expect([await score(sketch), await score(sketch)]).toMatchObject([expected, expected]);
    },
  );

  test('that imports the program by name gets the program, and not the seed beside it', async () => {
    const evaluator = `
      import os, sys
      def evaluate(path):
          sys.path.append(os.path.dirname(path))
          return {'combined_score': importlib.import_module(os.path.basename(path)[:-3]).VALUE}`;
    expect((await score({ evaluator, program: 'VALUE = 2', files: { 'seed.py': 'VALUE = 1' } })).score).toBe(2);
  });

  const guarded = (handler) => `
    def evaluate(path):
        try:
            return {'combined_score': load(path).answer()}
        except Exception as error:
            ${handler}`;
  const dividing = 'def answer():\n    return 1 / 0';
  test.each([
    [dividing, 'raise', 'error', /^seed.py:2: ZeroDivisionError/],
    [dividing, `return {'combined_score': 0.0, 'error': str(error)}`, 'invalid', /^division by zero/],
    [dividing, `traceback.print_exc(); return {'combined_score': 0.0}`, 'error', /^seed.py:2: ZeroDivisionError/],
    [
      dividing,
      `return {'metrics': {'a': 0}, 'artifacts': {'traceback': traceback.format_exc()}}`,
      'error',
      /^seed.py:2: /,
    ],
    ['def answer(:', `return {'combined_score': 0.0}`, 'error', /^seed.py:1: SyntaxError/],
    ['import absent_one', `return {'error': str(error)}`, 'invalid', /absent_one is not installed.*RAMIFY_PYTHON/],
    ['import os\nos._exit(0)', 'raise', 'error', /^The program exited with code 0/],
    ['x = 1', 'raise', 'error', /^The evaluator could not score the program: evaluate.py:\d+: AttributeError/],
    ['def answer(): return float("nan")', 'raise', 'invalid', /NaN/],
    ['bytearray(2**31)', `traceback.print_exc(); return {'combined_score': 0}`, 'out-of-memory', /MemoryError/],
  ])('fails %j when it does %j', async (program, handler, status, error) => {
    const result = await score({ program, evaluator: guarded(handler) });
    expect(result).toMatchObject({ status, score: null, error: expect.stringMatching(error) });
    expect(result.blame).not.toBe('evaluator');
  });

  test('may give a true score of 0', async () => {
    expect((await score({ program: 'def answer(): return 0', evaluator: guarded('raise') })).score).toBe(0);
  });

  test.each(['def evaluate(path): return 1', 'def evaluate(path): return {}', 'x = 1', '1 / 0'])(
    'is blamed for %j',
    async (evaluator) => expect((await score({ program: 'y = 1', evaluator })).blame).toBe('evaluator'),
  );

  test('that would swallow a missing package has it named when the seed is scored', async () => {
    const seed = 'def answer():\n    import absent_one';
    const { error } = await score({
      program: seed,
      reference: seed,
      evaluator: guarded(`return {'combined_score': 0}`),
    });
    expect(error).toMatch(/^seed.py:2: The Python package absent_one is not installed/);
  });
});

describe.skipIf(skipped)('the seed’s result decides the rule', () => {
  const evaluator = 'def evaluate(path): return load(path).RESULT';
  // No run of the seed comes first, as on a worker that has just started.
  const child = (seed, result) => score({ evaluator, reference: `RESULT = ${seed}`, program: `RESULT = ${result}` });
  const [COMBINED, MEAN] = [`{'combined_score': 0.3, 'seconds': 2}`, `{'accuracy': 0.5, 'speed': 1.5, 'ran': True}`];

  test.each([
    [COMBINED, `{'accuracy': 0, 'seconds': 60}`, 'combined_score'],
    [COMBINED, `{'combined_score': None, 'seconds': 60}`, 'combined_score'],
    [MEAN, `{'speed': 60}`, 'accuracy'],
    [MEAN, `{'combined_score': 9}`, 'accuracy, speed'],
    [MEAN, `{'accuracy': float('nan'), 'speed': 60}`, 'NaN'],
  ])('so under %s, %s has no score', async (seed, result, reason) => {
    expect(await child(seed, result)).toMatchObject({ status: 'invalid', error: expect.stringContaining(reason) });
  });

  test('so other metrics do not enter a mean', async () => {
    expect(await child(MEAN, `{'accuracy': 1, 'speed': 3, 'seconds': 60, 'combined_score': 9}`)).toMatchObject({
      score: 2,
      feedback: 'The score is the mean of accuracy, speed.',
    });
  });

  test('and no mean is taken while the seed fails', async () => {
    expect(await child('1 / 0', MEAN)).toMatchObject({ score: null, blame: 'evaluator' });
  });

  test('for each stage, so that an early score does not stand in for a late one', async () => {
    const staged = `
      def evaluate_stage1(path): return {'combined_score': 1}
      def evaluate_stage2(path): return load(path).RESULT`;
    const sketch = { evaluator: staged, reference: `RESULT = ${COMBINED}`, program: `RESULT = {'seconds': 60}` };
    expect(await score(sketch)).toMatchObject({ status: 'invalid', score: null });
  });
});

describe.skipIf(skipped)('a cascade', () => {
  const evaluator = `
    def evaluate(path): return {'combined_score': -1}
    def evaluate_stage1(path): return {'combined_score': load(path).FIRST, 'early': 1}
    def evaluate_stage2(path): return {'combined_score': 10 / load(path).FIRST}
    def evaluate_stage3(path): return {'late': 1}`;
  const run = (first, params, seed = 5) =>
    score({ evaluator, program: `FIRST = ${first}`, reference: `FIRST = ${seed}`, params });

  test('runs as many stages as there are thresholds for, and merges their metrics', async () => {
    expect((await run(2, { thresholds: [1, 1] })).metrics).toEqual({ combined_score: 5, early: 1, late: 1 });
    expect((await run(2, { thresholds: [1] })).metrics).toEqual({ combined_score: 5, early: 1 });
    expect((await run(2, { cascade: false })).score).toBe(-1);
  });

  test('gives no score to a program that stops or fails part of the way', async () => {
    const error = 'Stage 1 gave 0.5, below its threshold of 1, so no later stage ran.';
    expect(await run(0.5, { thresholds: [1] })).toMatchObject({ status: 'invalid', score: null, error });
    expect(await run(0, { thresholds: [0] })).toMatchObject({ status: 'error', score: null });
  });

  test('waives a threshold that the seed misses', async () => {
    expect((await run(0.5, { thresholds: [1] }, 0.25)).score).toBe(20);
    expect((await run(0.25, { thresholds: [1] }, 0.25)).score).toBe(40);
  });

  test('does not screen a program again once it has a score', async () => {
    expect((await run(2.5, { thresholds: [1] })).score).toBe(4);
    expect((await run(2.5, { thresholds: [3] })).score).toBe(4);
    expect((await run(2.4, { thresholds: [3] })).status).toBe('invalid');
  });
});
