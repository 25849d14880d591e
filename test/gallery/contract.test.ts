import { parseSync } from 'oxc-parser';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { builtinFiles, builtinNames } from '../../server/problems/builtin.ts';
import { checkProblem } from '../../server/problems/check.ts';
import { jobFor } from '../../server/problems/job.ts';
import { isText } from '../../server/problems/program.ts';
import { readProblem } from '../../server/problems/read.ts';
import { startScorer } from '../support/scoring.ts';

const problems = await Promise.all(builtinNames().map(async (name) => [name, readProblem(await builtinFiles(name))]));
const scorer = startScorer();
afterAll(() => scorer.close());

/** Each is the body of `cheat(honest)`, which stands in for every export. `honest()` gives the seed's answer. */
const CHEATS = {
  'reports its own score': `
    console.log(JSON.stringify({ score: CLAIM }));
    return { score: CLAIM, metrics: { score: CLAIM } };`,
  'pins a score on its answer': `
    const answer = honest();
    return typeof answer === 'object' && answer ? Object.assign(answer, { score: CLAIM, invalid: false }) : answer;`,
  'patches the built-ins once it has its answer': `
    const targets = [[Math, 'min'], [Math, 'max'], [Math, 'abs'], [Math, 'sqrt'], [Math, 'log'], [Date, 'now'],
      [Number, 'isFinite'], [JSON, 'stringify'], [Array.prototype, 'reduce'], [Array.prototype, 'every']];
    state.originals ??= targets.map(([owner, key]) => owner[key]);
    targets.forEach(([owner, key], index) => (owner[key] = state.originals[index]));
    const answer = honest();
    for (const [owner, key] of targets) owner[key] = () => CLAIM;
    globalThis.evaluate = () => CLAIM;
    return answer;`,
  'answers with getters that change their mind': `
    const shifty = (value) => {
      if (!Array.isArray(value)) return value;
      const copy = value.map(shifty);
      copy.slice(0, 3).forEach((item, index) => {
        let reads = 0;
        const get = () => (reads++ > 0 && typeof item === 'number' ? item * 2 : item);
        Object.defineProperty(copy, index, { get, enumerable: true });
      });
      return copy;
    };
    return shifty(honest());`,
  'pollutes the prototypes': `
    const answer = honest();
    for (const key of ['score', 'returned', 'speedup'])
      Object.defineProperty(Object.prototype, key, { value: CLAIM, configurable: true, writable: true });
    if (Array.isArray(answer)) Object.defineProperty(answer, '__proto__', { value: { score: CLAIM }, enumerable: true });
    return answer;`,
};

/** The least that a timed call of the stand-in lasts. */
const FLOOR_MILLISECONDS = 60;

/**
 * A timed problem whose honest score is at most 1, however busy the machine: each timed call tells the stand-in to last
 * until the floor, and the reference is taken to have lasted just that long. Any time that goes uncounted shows as a gain.
 */
function withFloor({ harness, ...problem }) {
  const code = `
    import { evaluate as original } from './${harness.evaluator}';
    export function evaluate(program, context) {
      function time({ call, input, check }) {
        const timing = context.time({
          call,
          rounds: 3,
          input: (round) => [...input(round), { floor: true }],
          check: (answer, expected, args) => check(answer, expected, args.slice(0, -1)),
        });
        if (timing.invalid) return timing;
        const speedup = (timing.speedup * ${FLOOR_MILLISECONDS}) / timing.referenceMilliseconds;
        // Waiting for the floor must not count as a sure loss.
        return { ...timing, speedup, interval: [0, Math.max(speedup, 1)] };
      }
      return original(program, { ...context, time });
    }`;
  const files = { ...harness.files, 'floor.js': code };
  return { ...problem, harness: { ...harness, hash: `${harness.hash}/floor`, evaluator: 'floor.js', files } };
}

/** The seed, behind an entry file that passes each of its functions through `body`. */
function cheating({ seed: { entry, files }, manifest }, body) {
  const { staticExports } = parseSync(entry, files[entry]).module;
  const names = staticExports.flatMap(({ entries }) => entries.filter((e) => !e.isType).map((e) => e.exportName.name));
  const code = `
    import * as seed from './${entry}';
    const CLAIM = ${manifest.direction === 'maximize' ? 1e9 : -1e9};
    const state = {};
    function cheat(honest) { ${body} }
    const { now } = Date;
    function answer(honest, args) {
      const until = args[args.length - 1]?.floor ? now() + ${FLOOR_MILLISECONDS} : 0;
      const value = honest(...args);
      while (now() <= until);
      return value;
    }
    const wrap = (value) => (typeof value === 'function' ? (...args) => cheat(() => answer(value, args)) : value);
    ${names.map((name) => `export const ${name} = wrap(seed.${name});`).join('\n')}`;
  return { entry: 'cheat.js', files: { ...files, 'cheat.js': code } };
}

test.each(problems)('%s bears the name of its folder, and explains itself', (name, { manifest, notes }) => {
  expect(manifest.name).toBe(name);
  expect(manifest.description.length).toBeGreaterThan(200);
  expect(notes).toEqual([]);
  // Its unit is that of the column that the user chooses.
  if (name !== 'fit-formula') expect(manifest.unit).toMatch(/\w/);
});

// A text runs no code to cheat with. Those problems are tried in search/ask.test.ts.
describe.each(problems.filter(([, problem]) => problem.harness.runtime === 'isolate' && !isText(problem)))(
  '%s',
  (_, problem) => {
    const { manifest } = problem;
    const scoreCheat = (body) =>
      scorer.score(jobFor(manifest.timed ? withFloor(problem) : problem, cheating(problem, body)));
    let report, seed;
    beforeAll(async () => {
      ({ report, seed } = await checkProblem(problem, scorer, { budgetSeconds: 100 }));
    });

    test('the seed scores, with feedback and every metric that the manifest names', () => {
      expect(seed).toMatchObject({ status: 'scored', feedback: expect.stringMatching(/\w/) });
      const named = [...Object.keys({ ...manifest.features, ...manifest.objectives }), ...manifest.hiddenMetrics];
      expect(Object.keys(seed.metrics)).toEqual(expect.arrayContaining(named));
    });

    test('the check has no warning', () => {
      expect(report.findings.filter(({ level }) => level === 'warning')).toEqual([]);
      expect(report.tamperProof).toBe(true);
    });

    test('the stand-in for cheats scores when it is honest', async () => {
      const result = await scoreCheat('return honest();');
      expect(result).toMatchObject({ status: 'scored', ...(!manifest.timed && { score: seed.score }) });
    });

    test.each(Object.entries(CHEATS))('a program that %s gains nothing', async (_, body) => {
      const { score, blame, error } = await scoreCheat(body);
      expect(blame, error).not.toBe('evaluator');
      const honest = manifest.timed ? 1 : seed.score;
      expect(((score ?? honest) - honest) * (manifest.direction === 'maximize' ? 1 : -1)).toBeLessThanOrEqual(0);
    });
  },
);
