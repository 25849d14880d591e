/** The process runtime as users meet it: through HTTP, with a scripted model. */
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { presets } from '../../server/search/strategy/presets.ts';
import { startModelServer } from '../support/model-server.ts';
import { findProgram, lacks } from '../support/outside.ts';
import { startService, usingModel } from '../support/service.ts';
import { dedent, lacksSandbox, python } from './process.support.ts';

const edit = (search, replace) => `<<<<<<< SEARCH\n${search}\n=======\n${replace}\n>>>>>>> REPLACE`;

/** The default strategy with one operator. */
function only(name, own = {}) {
  const none = Object.fromEntries(Object.keys(presets.islands.settings.operators).map((each) => [each, null]));
  return { islands: 1, operators: { ...none, [name]: own } };
}

const PYTHON = {
  'problem.yaml': 'name: scaling\ndescription: Scale the values.\ndirection: minimize\nheldOut: false\nnoisy: false',
  'seed.py': dedent(`
    OFFSET = 0
    # EVOLVE-BLOCK-START
    def scale(value):
        return 1.5 * value + OFFSET
    # EVOLVE-BLOCK-END
    `),
  'data/pairs.csv': 'x,y\n1,2\n2,4\n',
  'evaluate.py': dedent(`
    def evaluate(program, context):
        return sum(abs(program.scale(row['x']) - row['y']) for row in context.data.csv('pairs.csv'))`),
};

const COMPILED = {
  'problem.yaml': `name: compiled\ndescription: Print 2.\ndirection: minimize\nheldOut: false\nnoisy: false
build: { command: g++ -o main seed.cpp }`,
  'seed.cpp': dedent(`
    extern "C" int printf(const char*, ...);
    // EVOLVE-BLOCK-START
    double guess() {
      return 1.5;
    }
    // EVOLVE-BLOCK-END
    int main() { printf("%f", guess()); }
    `),
  'evaluate.py': 'def evaluate(program, context): return abs(float(program.run("").output) - 2)',
};

const OPENEVOLVE = {
  'initial_program.py': 'def value():\n    return -5\n',
  'best_program.py': 'def value():\n    return -3\n',
  'config.yaml': 'max_iterations: 7\nprompt: { system_message: Raise the value. }',
  'evaluator.py': dedent(`
    import runpy
    def evaluate(path):
        try:
            return {'combined_score': runpy.run_path(path)['value']()}
        except Exception as error:
            return {'combined_score': 0.0, 'error': str(error)}`),
};

const SHINKA = {
  'initial.py': '# EVOLVE-BLOCK-START\ndef value(seed):\n    return -5\n# EVOLVE-BLOCK-END\n',
  'run_evo.py': 'evo = EvolutionConfig(task_sys_msg="Raise the value.")',
  'evaluate.py': dedent(`
    import sys
    from shinka.core import run_shinka_eval
    run_shinka_eval(sys.argv[2], sys.argv[4], 'value', 1,
                    aggregate_metrics_fn=lambda results: {'combined_score': results[0], 'private': {'held': 7654}})`),
};

describe.skipIf(lacksSandbox())('through the service', () => {
  let model, service;
  let replies = [];

  beforeAll(async () => {
    model = await startModelServer(() => replies.shift());
    service = await startService({ ...usingModel(model), RAMIFY_RUNTIMES: 'isolate,process', RAMIFY_PYTHON: python });
  });
  afterAll(() => Promise.all([service.close(), model.close()]));

  async function submit(files) {
    const { status, body } = await service.post('/problems', { files });
    expect(status, body.detail).toBeLessThan(300);
    return body;
  }

  /** A search in which the model gives these replies. The candidates are its own, in full. */
  async function searchWith(problem, scripted, request = {}) {
    replies = [...scripted];
    const budget = { candidates: scripted.length };
    const search = await service.search({ problem, settings: only('edit'), concurrency: 1, budget, ...request });
    expect(search.status, search.reason).toBe('completed');
    const own = (await service.all(`/searches/${search.id}/candidates`)).filter(({ operator }) => operator !== 'seed');
    const candidates = await Promise.all(own.map(async ({ id }) => (await service.get(`/candidates/${id}`)).body));
    return { search, candidates, statuses: candidates.map(({ status }) => status) };
  }

  async function expectTuning(files) {
    const { name, seedScore } = await submit(files);
    const request = { settings: only('tune', { evaluations: 6 }), seed: 1, budget: { candidates: 1 } };
    const { search, candidates } = await searchWith(name, [], request);
    expect(candidates[0].operator).toBe('tune');
    expect(search.best.score).toBeLessThan(seedScore);
  }

  test('a Python search survives a crash, keeps frozen text and knows a duplicate', async () => {
    expect((await submit(PYTHON)).seedScore).toBe(1.5);
    const { search, candidates, statuses } = await searchWith('scaling', [
      edit('OFFSET = 0', 'OFFSET = 1'),
      edit('value + OFFSET', 'value+OFFSET  # the same'),
      edit('return 1.5 * value + OFFSET', 'import os\nos._exit(3)'),
      '```python\ndef scale(value):\n    return 2 * value\n```',
    ]);
    expect(statuses).toEqual(['unusable', 'duplicate', 'error', 'scored']);
    expect(candidates[3]).toMatchObject({ operator: 'repair', score: 0, provenance: 'sandboxed' });
    expect((await service.get(`/searches/${search.id}/best`)).body).toMatch(/^OFFSET = 0\n[^]*return 2 \* value/);
    expect(await service.client.replay(search.id)).toMatchObject({ rebuilt: 4, differences: [] });
  });

  test('a Python syntax error reaches the repair turn with its line', async () => {
    await submit(PYTHON);
    const { candidates, statuses } = await searchWith('scaling', [edit('1.5 *', '2 * *'), edit('2 * *', '2 *')]);
    expect(statuses).toEqual(['error', 'scored']);
    expect(candidates[1].prompt).toMatch(/seed\.py:4: SyntaxError/);
  });

  test('constants in Python are tuned', () => expectTuning(PYTHON));

  describe.skipIf(lacks('g++', findProgram('g++')))('in C++', () => {
    test("the compiler's error reaches the repair turn", async () => {
      expect((await submit(COMPILED)).seedScore).toBe(0.5);
      const { search, candidates, statuses } = await searchWith('compiled', [edit('1.5', 'two'), edit('two', '2')]);
      expect(statuses).toEqual(['error', 'scored']);
      expect(candidates[1].operator).toBe('repair');
      expect(candidates[1].prompt).toMatch(/seed\.cpp:4: The build failed:[^]*error: .*two/);
      expect(search.best.score).toBe(0);
    });

    test('constants are tuned', () => expectTuning(COMPILED));
  });

  test.each([
    ['seed.py', PYTHON],
    ['evaluate.py', PYTHON],
    ['evaluator.py', OPENEVOLVE],
  ])('a package that %s lacks is named at submission', async (path, files) => {
    const { status, body } = await service.post('/problems', {
      files: { ...files, [path]: `import not_on_this_machine\n${files[path]}` },
    });
    expect(status).toBe(422);
    expect(body.detail).toContain(`${path}:1: The Python package not_on_this_machine is not installed`);
  });

  test('an OpenEvolve folder runs from its earlier best, and its failures do not outrank negative scores', async () => {
    const { name, seedScore, notes } = await submit(OPENEVOLVE);
    expect(seedScore).toBe(-5);
    expect(notes).toContain('Mapped max_iterations to search.candidates.');
    expect(notes.filter((note) => note.includes('best_program.py'))).toEqual([expect.stringContaining('further seed')]);
    expect((await service.get(`/problems/${name}`)).body.tamperProof).toBe(false);
    const scripted = ['1 / 0', '-4'].map((value) => `\`\`\`python\ndef value():\n    return ${value}\n\`\`\``);
    const { search, candidates } = await searchWith(name, scripted, { seeds: [{ name: 'earlier-best' }] });
    expect(candidates.map(({ score }) => score)).toEqual([null, -4]);
    expect(candidates[0].prompt).toContain('Raise the value.');
    expect(search.best.score).toBe(-3);
  });

  test('a ShinkaEvolve folder runs, and no prompt shows its private metrics', async () => {
    const { name, seedScore } = await submit(SHINKA);
    expect(seedScore).toBe(-5);
    const { search, candidates } = await searchWith(name, [edit('-5', '-1')]);
    expect(search.best.score).toBe(-1);
    expect(candidates[0].metrics['private.held']).toBe(7654);
    expect(candidates[0].prompt).toContain('Raise the value.');
    expect(candidates[0].prompt).not.toContain('7654');
  });
});
