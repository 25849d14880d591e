import { describe, expect, test } from 'vitest';
import { frozenFault } from '../../server/programs/blocks.ts';
import { codeOf } from '../../server/programs/program.ts';
import { Cma } from '../../server/programs/tuning/cma.ts';
import { simplify } from '../../server/programs/tuning/simplify.ts';
import { tune } from '../../server/programs/tuning/tune.ts';
import { Random } from '../../server/random.ts';
import { sum } from '../../worker/statistics.ts';

const programOf = (code, entry = 'seed.js') => ({ entry, files: { [entry]: code } });
const block = (code) => `// EVOLVE-BLOCK-START\n${code}\n// EVOLVE-BLOCK-END\n`;
const exported = (program) => new Function(`${codeOf(program)}\nreturn f;`)();

/** Runs an operator as a search would, and keeps what it measured. */
async function improve(operator, program, fitnessOf, evaluations, seed = 0) {
  const measured = [];
  const measure = async (child) => {
    measured.push(child);
    return fitnessOf(child, measured.length);
  };
  const options = { evaluations, random: new Random(seed), fitness: fitnessOf(program, 0) };
  return { child: await operator(program, measure, options), measured };
}

describe('CMA-ES', () => {
  const turned = (x) => x.map((value) => value - (2 * sum(x)) / x.length);
  const functions = {
    sphere: [(x) => sum(x.map((value) => (value - 1) ** 2)), 2000],
    'a turned ellipsoid of condition 1e6': [
      (x) => sum(turned(x).map((value, i) => 1e6 ** (i / 5) * (value - 1) ** 2)),
      4000,
    ],
    Rosenbrock: [(x) => sum(x.slice(1).map((next, i) => 100 * (next - x[i] ** 2) ** 2 + (1 - x[i]) ** 2)), 5000],
  };

  test.each(Object.keys(functions))('solves %s in 6 dimensions', (name) => {
    const [cost, evaluations] = functions[name];
    const [cma, random] = [new Cma(6, 0.5), new Random(0)];
    let best = Infinity;
    for (let spent = 0; spent < evaluations && best > 1e-10; spent += cma.populationSize) {
      const ranked = cma.ask(random).sort((a, b) => cost(a.point) - cost(b.point));
      best = cost(ranked[0].point);
      cma.tell(ranked);
    }
    expect(best).toBeLessThan(1e-10);
  });
});

describe('tune', () => {
  const line = programOf(`const frozen = 0.25;\n${block('const f = (x) => 2 * x - 40 + frozen;')}`);
  const fit = (program) => -sum([-30, 0, 30].map((x) => (exported(program)(x) - (3.5 * x - 19.75)) ** 2));

  test('fits constants within its allowance, inside the blocks, the same way for one seed', async () => {
    const { child, measured } = await improve(tune, line, fit, 301);
    expect(exported(child.program)(1) - exported(child.program)(0)).toBeCloseTo(3.5, 2);
    expect(exported(child.program)(0)).toBeCloseTo(-19.75, 1);
    expect(child.idea).toMatch(/^Tune 2 to 3\.[45]\d*, 40 to (19|20)/);
    expect(measured.length).toBeLessThanOrEqual(301);
    expect(new Set(measured.map(codeOf)).size).toBe(measured.length);
    expect(measured.filter((program) => frozenFault(line, program))).toEqual([]);
    expect((await improve(tune, line, fit, 301)).child).toEqual(child);
  });

  test('measures a generation at once', async () => {
    let [running, most] = [0, 0];
    const measure = async () => {
      most = Math.max(most, ++running);
      await new Promise(setImmediate);
      return running--;
    };
    await tune(line, measure, { evaluations: 20, random: new Random(0), fitness: 0 });
    expect(most).toBe(new Cma(2, 1).populationSize);
  });

  test('lets a zero turn negative, also beside operators that a sign would disturb', async () => {
    const program = programOf('const f = () => Math.PI-0**3;');
    const { child } = await improve(tune, program, (child) => -Math.abs(exported(child)() - 3.5), 150);
    expect(exported(child.program)()).toBeCloseTo(3.5, 1);
  });

  test('keeps integers where the code needs them, or where only the evaluator does', async () => {
    const sized = programOf('const f = () => new Array(10).length;');
    const { child } = await improve(tune, sized, (program) => -Math.abs(exported(program)() - 17), 60);
    expect(codeOf(child.program)).toContain('Array(17)');

    const fraction = (program) => {
      const [p, q] = exported(program)();
      return Number.isInteger(p) && Number.isInteger(q) ? -Math.abs(p / q - Math.PI) : null;
    };
    const tuned = await improve(tune, programOf('const f = () => [30, 11];'), fraction, 80);
    expect(fraction(tuned.child.program)).toBeGreaterThan(-0.05);
  });

  test('keeps the types of Python numbers', async () => {
    const closeness = (program) => {
      const [, count, rate] = /^count = (\d+)\nrate = (\d+\.\d+)$/.exec(codeOf(program));
      return -Math.abs(count - 12) - Math.abs(rate - 3);
    };
    const { child } = await improve(tune, programOf('count = 8\nrate = 2.0', 'seed.py'), closeness, 150);
    expect(closeness(child.program)).toBeGreaterThan(-0.05);
  });

  test('gives nothing when nothing is better, everything fails, or there is no number', async () => {
    expect((await improve(tune, line, () => 1, 40)).child).toBeUndefined();
    expect((await improve(tune, line, (_, call) => (call === 0 ? 1 : null), 40)).child).toBeUndefined();
    expect(await improve(tune, programOf('const f = (x) => x;'), () => 1, 40)).toEqual({ measured: [] });
  });
});

describe('simplify', () => {
  const cluttered = programOf(
    block(`function helper(x) {
  return x * 7;
}
function f(x) {
  const spare = helper(x);
  if (x > 1000) return spare;
  if (x < 0 && x !== 0.5) return 0;
  return Math.min(x * (x + 1), 1e9) + 0 * x;
}`) + 'const unusedButFrozen = f;\n',
  );
  const fit = (program) => -sum([-2, 1, 5].map((x) => Math.abs(exported(program)(x) - (x < 0 ? 0 : x * x + x))));
  const safely = (program) => (Number.isNaN(fit(program)) ? null : fit(program));

  test('removes all that the score does not need, and nothing else', async () => {
    const { child } = await improve(simplify, cluttered, safely, 100);
    const expected = block('function f(x) {\n  if (x < 0) return 0;\n  return x * (x + 1);\n}');
    expect(codeOf(child.program)).toBe(`${expected}const unusedButFrozen = f;\n`);
    expect((await improve(simplify, child.program, safely, 100)).child).toBeUndefined();
  });

  test('names the cut that raised the score', async () => {
    const program = programOf(block('function f(x) {\n  return x * 9;\n}'));
    const measure = (child) => (codeOf(child).includes('return x;') ? 1 : codeOf(child) === codeOf(program) ? 0 : null);
    const { child } = await improve(simplify, program, measure, 20);
    expect(child.idea).toBe('Remove code that made the score worse: `x * 9` becomes `x`');
  });

  test('keeps to its allowance', async () => {
    expect((await improve(simplify, cluttered, safely, 3)).measured).toHaveLength(3);
  });

  test('removes whole statements in Python', async () => {
    const kept = ['def f(x):\n', '    y = x * 2\n', '    return y\n'];
    const program = programOf(
      `${kept[0]}    if x > 9:\n        print(x)\n\n        x = 9\n${kept[1]}${kept[2]}`,
      'seed.py',
    );
    const { child } = await improve(
      simplify,
      program,
      (child) => (kept.every((line) => codeOf(child).includes(line)) ? 1 : null),
      20,
    );
    expect(codeOf(child.program)).toBe(kept.join(''));
  });
});

describe.each(Object.entries({ tune, simplify }))('%s, when measuring throws', (_, operator) => {
  const program = programOf('export const f = (x) => x * 1.5 + x * 2.5 + x * 3.5 + x * 4.5;');
  const throwing = (name) => (_, call) => {
    if (call > 1) throw Object.assign(new Error('no more'), { name });
    return call;
  };

  test('returns the best so far if the budget ran out', async () => {
    const { child, measured } = await improve(operator, program, throwing('Halted'), 50);
    expect(child.program).toEqual(measured[0]);
    expect(measured.length).toBeLessThan(10);
  });

  test('passes any other error on', async () => {
    await expect(improve(operator, program, throwing('Error'), 50)).rejects.toThrow('no more');
  });
});
