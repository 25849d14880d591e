import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Script } from '../../server/problems/peers/python.ts';
import { readProblem } from '../../server/problems/read.ts';
import { under } from './samples.ts';

const SEED = '# EVOLVE-BLOCK-START\ndef guess():\n    return 1\n# EVOLVE-BLOCK-END\n';
const OPENEVOLVE = {
  'initial_program.py': SEED,
  'evaluator.py': 'def evaluate(path): ...\ndef evaluate_stage1(path): ...\ndef evaluate_stage2(path): ...\n',
};
const SHINKA = { 'initial.py': SEED, 'evaluate.py': 'def main(program_path, results_dir): ...\n' };

describe('an OpenEvolve folder', () => {
  const config = `max_iterations: 40
llm: { temperature: 0.2 }
prompt:
  system_message: "Guess
the number."
database: { num_islands: 3, feature_dimensions: [size, complexity] }
evaluator: { timeout: 20, cascade_thresholds: [0.1] }
`;

  it('becomes a problem, and each setting is reported', () => {
    const problem = readProblem(under('Mon défi/', { ...OPENEVOLVE, 'config.yaml': config }));
    expect(problem.manifest).toMatchObject({
      name: 'Mon-defi',
      description: 'Guess the number.',
      limits: { seconds: 40, memoryMb: 4096 },
      params: { cascade: true, thresholds: [0.1], featureDimensions: ['size', 'complexity'] },
      search: { candidates: 40 },
      enforceBlocks: false,
      heldOut: false,
    });
    expect(problem.harness).toMatchObject({ runtime: 'process', format: 'openevolve', evaluator: 'evaluator.py' });
    for (const pattern of [/Mapped max_iterations/, /Ignored.*llm.temperature/, /Ignored.*num_islands/, /"size" spans/])
      expect(problem.notes).toContainEqual(expect.stringMatching(pattern));
    expect(readProblem(problem.files)).toEqual({ ...problem, notes: [] });
  });

  it('needs no config, and picks the first of several', () => {
    const bare = readProblem(OPENEVOLVE, { name: 'guess.zip' });
    expect(bare.manifest).toMatchObject({ name: 'guess', limits: { seconds: 600 } });
    expect(bare.notes).toContainEqual(expect.stringContaining('No task text'));
    const phases = readProblem({
      ...OPENEVOLVE,
      'config_phase_2.yaml': 'max_iterations: 2',
      'config_phase_1.yaml': config,
    });
    expect(phases.manifest.search.candidates).toBe(40);
    expect(phases.notes).toContainEqual(expect.stringContaining('ignored config_phase_2.yaml'));
  });

  it('takes the task from a named template', () => {
    const files = { 'config.yml': 'prompt: { system_message: my_task }', 'prompts/my_task.txt': 'Guess well.' };
    expect(readProblem({ ...OPENEVOLVE, ...files })).toMatchObject({
      manifest: { description: 'Guess well.' },
      prompts: {},
    });
  });

  it('names the line of a faulty setting', () => {
    const files = { ...OPENEVOLVE, 'config.yaml': 'evaluator:\n  timeout: soon' };
    expect(() => readProblem(files)).toThrow(/^config.yaml:2: evaluator.timeout: /);
  });
});

describe('a ShinkaEvolve folder', () => {
  const launcher = `SIZE = 7
task = textwrap.dedent(f"""Guess one of {SIZE}.\\n""" 'Be "bold".').strip()
shared = dict(use_text_feedback=True)
job = LocalJobConfig(eval_program_path=str(HERE / "evaluate.py"), time="00:01:30", extra_cmd_args={"size": SIZE})
# EvolutionConfig(num_generations=1)
evo = EvolutionConfig(task_sys_msg=task + extra(), num_generations=1_000, init_program_path="a/b/initial.go", **shared)
`;

  it('takes its settings from the literals of run_evo.py', () => {
    const problem = readProblem({ ...SHINKA, 'initial.go': 'package main', 'run_evo.py': launcher });
    expect(problem.manifest).toMatchObject({
      format: 'shinka',
      seed: 'initial.go',
      description: 'Guess one of 7.\nBe "bold".',
      limits: { seconds: 90 },
      params: { arguments: { size: 7 }, textFeedback: true },
      search: { candidates: 1000 },
      enforceBlocks: true,
    });
  });

  it('reads the YAML that the launcher names, and lets the launcher add to it', () => {
    const { manifest, notes } = readProblem({
      ...SHINKA,
      'a.yaml': 'evo_config: { num_generations: 5 }',
      'short.yaml': 'evo_config: { num_generations: 9, max_api_costs: 2.5 }',
      'run_evo.py': 'config = load("short.yaml")\nconfig["evo_config"]["task_sys_msg"] = "Guess."',
    });
    expect(manifest).toMatchObject({ description: 'Guess.', search: { candidates: 9 } });
    expect(notes).toContainEqual(expect.stringContaining('"usd": 2.5'));
  });

  it('is not mistaken for one of ours that lacks its manifest', () => {
    const files = { ...SHINKA, 'evaluate.py': 'def evaluate(program, context): ...' };
    expect(() => readProblem(files)).toThrow(/There is no problem.yaml/);
  });

  it('reads any string back from Python, and never fails on broken Python', () => {
    const options = { seed: 1, numRuns: 200 };
    const literal = fc.property(fc.string({ unit: fc.constantFrom(...'a"\'\\\n\t{}#é') }), (text) => {
      expect(new Script(`x = ${JSON.stringify(text)}`).variables.get('x')).toBe(text);
    });
    fc.assert(literal, options);
    const cut = fc.property(fc.nat(launcher.length), fc.nat(20), (at, length) => {
      expect(() => new Script(launcher.slice(0, at) + launcher.slice(at + length))).not.toThrow();
    });
    fc.assert(cut, options);
  });
});

it.each([
  [OPENEVOLVE, 'openevolve_output/best/best_program.py', 'openevolve_output/logs/a.log'],
  [SHINKA, 'results/a/best/main.py', 'results/a/programs.sqlite'],
])('%#: offers the best program of an earlier run as a further seed', (files, best, other) => {
  const problem = readProblem({ ...files, [best]: SEED.replace('1', '2'), [other]: 'x' });
  expect(Object.values(problem.seeds['earlier-best'].files)).toEqual([SEED.replace('1', '2')]);
  expect(Object.keys(problem.harness.files).sort()).toEqual([...Object.keys(files), 'problem.yaml'].sort());
  expect(problem.notes).toContainEqual(expect.stringContaining(best));
});

it.each([
  ['config.yaml', 'llm:\n  api_key: PRIVATE\n  # api_base: "https://PRIVATE/v1"'],
  ['config.yaml', "llm: { models: [{ name: a, api_key: 'PRIVATE', api_base: https://PRIVATE/v1 }] }"],
  ['config.yaml', 'llm:\n  api_key: >-\n    PRIVATE\n  api_base:\n    https://PRIVATE/v1\n  timeout: 1'],
  ['config.yaml', 'key: &key PRIVATE-1\nllm: { api_key: *key }'],
  ['config_2.yaml', 'evo:\n  llm_models: [local/a@http://PRIVATE:8000/v1]'],
  ['run_trials.py', 'os.environ["OPENAI_API_KEY"] = "PRIVATE"\nKEY = "sk-PRIVATE-0123456789abcdef"'],
  ['run.sh', 'export OPENAI_API_KEY=PRIVATE\nrun --api-base "https://PRIVATE"'],
])('stores no endpoint or key from %s: %j', (path, text) => {
  const problem = readProblem({ ...OPENEVOLVE, [path]: text });
  expect(JSON.stringify(problem)).not.toContain('PRIVATE');
  expect(problem.notes).toContainEqual(expect.stringContaining(`removed from ${path}`));
  expect(readProblem(problem.files).hash).toBe(problem.hash);
  expect(JSON.stringify(readProblem({ ...problem.files, [path]: text }))).not.toContain('PRIVATE');
});
