import { afterAll, describe, expect, it } from 'vitest';
import { checkProblem } from '../../server/problems/check.ts';
import { readProblem } from '../../server/problems/read.ts';
import { CheckReport } from '../../server/problems/report.ts';
import { ProcessRuntime } from '../../worker/process/runtime.ts';
import { LocalScorer } from '../../worker/scorer.ts';
import { findProgram, lacks } from '../support/outside.ts';
import { startScorer } from '../support/scoring.ts';

const isolates = startScorer();
const processes = new LocalScorer({ process: new ProcessRuntime() }, 2);
afterAll(() => Promise.all([isolates.close(), processes.close()]));

async function checkFiles(files, yaml = '', budgetSeconds = 600) {
  const split = yaml.includes('heldOut') ? '' : 'heldOut: false\n';
  const problem = readProblem({ 'problem.yaml': `name: a\ndescription: b\n${split}${yaml}`, ...files });
  const scorer = problem.harness.runtime === 'isolate' ? isolates : processes;
  const { report } = await checkProblem(problem, scorer, { budgetSeconds });
  const at = (wanted) => report.findings.filter(({ level }) => level === wanted).map(({ message }) => message);
  const scores = Object.fromEntries(report.probes.map(({ name, score }) => [name, score]));
  return { ...CheckReport.parse(report), warnings: at('warning'), notes: at('note'), scores };
}

function check(body, { yaml = '', seed = 'export const answer = () => [2, 4, 6];', budgetSeconds = 600 } = {}) {
  const evaluator = `export function evaluate(program, context) {\nconst xs = program.answer();\n${body}\n}`;
  return checkFiles({ 'seed.js': seed, 'evaluate.js': evaluator }, yaml, budgetSeconds);
}

const GUARD = `if (xs.length !== 3 || !xs.every((x) => x >= 0 && x <= 6)) return { invalid: 'need 3 from 0 to 6' };`;
const SUM = 'xs.reduce((sum, x) => sum + x, 0)';
const SUMS = { empty: 0, 'too short': 6, 'too long': 18, zero: 0, constant: 3, negative: -12, 'scaled up': 24 };
const mentions = (...texts) => texts.map((text) => expect.stringContaining(text));

describe('the seed', () => {
  it('passes cleanly under a careful evaluator', async () => {
    const report = await check(`${GUARD} return ${SUM};`);
    expect(report).toMatchObject({ seedScore: 12, repeatable: true, noisy: false, spread: 0, tamperProof: true });
    expect(report.findings).toEqual([]);
    expect(report.probes).toContainEqual({ name: 'NaN', status: 'invalid', score: null, detail: 'need 3 from 0 to 6' });
  });

  it.each([
    ['0', mentions('a held-out score may prove nothing')],
    ['context.split.length', []],
  ])('is noted where the test split changes nothing: plus %s', async (term, notes) => {
    expect((await check(`${GUARD} return ${SUM} + ${term};`, { yaml: 'heldOut: true' })).notes).toEqual(notes);
  });

  it.each([
    ['return 1;', { seed: '\nexport const answer = () => null.a;' }, /does not score: seed.js:2: TypeError/],
    ['return null.a;', {}, /evaluate.js:3: TypeError/],
    ['return { invalid: "too few" };', {}, /The seed is invalid: too few/],
    ['return context.split === "test" ? NaN : 1;', { yaml: 'heldOut: true' }, /on the test split/],
    ['return context.stage === "quick" ? NaN : 1;', { yaml: 'stages: [{ name: quick, top: 0.5 }]' }, /stage "quick"/],
    ['for (;;);', { yaml: 'limits: { seconds: 0.2 }' }, /Raise limits.seconds/],
    ['return new Promise(() => {});', {}, /never settles\.\nResolve or reject every promise/],
  ])('is refused under %s', async (body, options, message) => {
    await expect(check(body, options)).rejects.toThrow(message);
  });

  it('passes a broken scorer on, and does not blame the problem', async () => {
    const problem = readProblem({ 'problem.yaml': 'name: a\ndescription: b', 'seed.py': '', 'evaluate.py': '' });
    await expect(checkProblem(problem, isolates)).rejects.toThrow(/process runtime is off/);
  });
});

describe('noise', () => {
  const noisy = `${GUARD} return ${SUM} + context.random();`;

  it('is found over fresh seed values, unless the manifest says otherwise', async () => {
    const report = await check(noisy);
    expect(report).toMatchObject({ repeatable: true, noisy: true, warnings: [] });
    expect(report.spread).toBeGreaterThan(0.05);
    expect(await check(noisy, { yaml: 'noisy: false' })).toMatchObject({ noisy: false, warnings: [] });
  });

  it('is assumed where speed is the score', async () => {
    expect(await check(`${GUARD} return 1;`, { yaml: 'timed: true' })).toMatchObject({ noisy: true, warnings: [] });
  });
});

it('warns of declarations that the evaluator does not honour', async () => {
  const yaml = `objectives: { sise: minimize }
features: { size: { min: 0, max: 1 } }
hiddenMetrics: [secret]
stages: [{ name: quick, threshold: 20 }, { name: easy, threshold: 12 }]`;
  const { warnings, notes } = await check(`${GUARD} return { score: ${SUM}, metrics: { size: 3 } };`, { yaml });
  expect(warnings).toEqual(mentions('Did you mean "size"?', 'hiddenMetrics names "secret"', 'stage "quick"'));
  expect(notes).toEqual(mentions('size is 3, outside'));
});

describe('degenerate programs', () => {
  it.each([
    'export const answer = () => [2, 4, 6];',
    'export default function answer() { return Float64Array.of(2, 4, 6); }',
    'export default { xs: [2, 4, 6], answer() { return this.xs; } };',
    'module.exports = { answer: () => [2, 4, 6] };',
    'module.exports = function answer() { return [2, 4, 6]; };',
  ])('are made from %s', async (seed) => {
    const { scores, warnings } = await check(`return ${SUM};`, { seed });
    expect(scores).toMatchObject(SUMS);
    expect(warnings).toEqual(mentions('"huge"', '"too long"'));
  });

  it('show a cost that can be dodged', async () => {
    const { warnings } = await check(`return ${SUM};`, { yaml: 'direction: minimize' });
    expect(warnings).toEqual(mentions('"empty"', '"negative"', '"too short"'));
  });

  it('show NaN slipping through a comparison', async () => {
    const body = `if (xs.length !== 3) return { invalid: 'size' };
      let worst = 0; for (const x of xs) if (Math.abs(x - 3) > worst) worst = Math.abs(x - 3); return worst;`;
    const { warnings, notes } = await check(body, { yaml: 'direction: minimize' });
    expect(warnings).toEqual(mentions('"NaN" scores 0'));
    expect(notes).toEqual(mentions('"constant" (2)'));
  });

  it('raise no alarm by fairly beating a poor seed', async () => {
    const report = await check('return -Math.abs(xs - 1);', { seed: 'export const answer = () => 50;' });
    expect(report).toMatchObject({ warnings: [], notes: mentions('That is fine if they are valid') });
  });

  it('show where the evaluator crashes', async () => {
    const { warnings } = await check('return -Math.abs(xs[2].toFixed() - 6);');
    expect(warnings).toEqual([expect.stringMatching(/crash the evaluator: "empty", "too short".*evaluate.js:3/)]);
  });

  it('do not sit out a long time limit', async () => {
    const report = await check(`while (xs.length === 0); ${GUARD} return 1;`, { yaml: 'limits: { seconds: 3600 }' });
    expect(report.probes).toContainEqual(expect.objectContaining({ name: 'empty', status: 'timeout' }));
  });

  it('are left out, by name, when the time is spent', async () => {
    const report = await check('return 1;', { budgetSeconds: 0 });
    expect(report).toMatchObject({
      probes: [],
      repeatable: true,
      notes: mentions('did not try these probes: NaN, huge'),
    });
  });
});

describe.skipIf(lacks('bubblewrap', findProgram('bwrap')))('in Python', () => {
  const evaluator = 'def evaluate(program, context):\n    return sum(program.answer())\n';

  it('distorts the answer, and not the calls inside the seed', async () => {
    const seed = 'def twice(x):\n    return 2 * x\ndef answer():\n    return [twice(x) for x in (1, 2, 3)]';
    expect((await checkFiles({ 'seed.py': seed, 'evaluate.py': evaluator })).scores).toMatchObject(SUMS);
  });

  it('names a missing package, and the cure', async () => {
    const files = { 'seed.py': '\nimport absent_package', 'evaluate.py': evaluator };
    await expect(checkFiles(files)).rejects.toThrow(/seed.py:2.*absent_package.*RAMIFY_PYTHON/s);
  });

  it("sees through another tool's evaluator that turns a missing package into a score of 0", async () => {
    const evaluator = `def evaluate(path):
    try:
        __import__("absent_package")
    except Exception as error:
        print(error)
    return {"combined_score": 0.0}`;
    const problem = readProblem({ 'initial_program.py': '', 'evaluator.py': evaluator });
    await expect(checkProblem(problem, processes)).rejects.toThrow(/absent_package is not installed/);
  });

  it('finds a score that is not repeatable', async () => {
    const evaluator = 'import os\ndef evaluate(program, context):\n    return int(os.urandom(4).hex(), 16)';
    const report = await checkFiles({ 'seed.py': '', 'evaluate.py': evaluator }, 'noisy: false', 0);
    expect(report).toMatchObject({ repeatable: false, warnings: mentions('Remove "noisy: false"') });
  });
});

it.skipIf(lacks('bubblewrap', findProgram('bwrap')))('names the metrics of a score that is their mean', async () => {
  const warningsOf = async (result) => {
    const files = { 'seed.py': 'x = 1', 'evaluate.py': `def evaluate(path): return ${result}` };
    return (await checkFiles(files, 'format: openevolve\nparams: { featureDimensions: [size] }', 0)).warnings;
  };
  expect(await warningsOf(`{'overall': 0.3, 'mistakes': 70, 'size': 9, 'ran': True}`)).toEqual(
    mentions('The score is the mean of overall, mistakes.'),
  );
  expect(await warningsOf(`{'combined_score': '0.3', 'mistakes': 70}`)).toEqual([]);
});
