import { expect, test } from 'vitest';
import { codeOf } from '../../server/programs/program.ts';
import { Evolution } from '../../server/programs/regression/evolve.ts';
import { Sample } from '../../server/programs/regression/fit.ts';
import { constant, tidy } from '../../server/programs/regression/formula.ts';
import { Moves } from '../../server/programs/regression/moves.ts';
import { Subject, variablesOf } from '../../server/programs/regression/subject.ts';
import { evaluate } from '../../server/programs/regression/values.ts';
import { Random } from '../../server/random.ts';
import { errorOutside, outsideOf, tableOf, TOLERANCE, TUNING } from '../bench/laws.ts';

const programOf = (code) => ({ entry: 'seed.js', files: { 'seed.js': code } });
const ODD = 'b "`${1}`\n\\';
const variables = variablesOf({ args: [1, { [ODD]: 1, a: 1 }], answer: 0 });
const subjectOf = (code) => Subject.in(programOf(code), 'f', variables);
const columns = [
  [0.5, 1.5, 3],
  [2, 0.7, 1.1],
  [40, 55, 31],
];

function expectSameValues(formula, code) {
  const f = new Function(`${code}; return f;`)();
  evaluate(formula, columns).values.forEach((value, row) => {
    const answer = f(columns[0][row], { a: columns[1][row], [ODD]: columns[2][row] }, [2.5]);
    if (Math.abs(value) > 1e-6 && Math.abs(value) < 1e6) expect(answer / value, code).toBeCloseTo(1, 4);
  });
}

test('a formula has the same values as its code, and as that code read back', () => {
  const random = new Random(1);
  const [moves, subject] = [new Moves(columns, random), subjectOf('const f = (t, x) => 0;')];
  for (let trial = 0; trial < 150; trial++) {
    let formula = [constant(2)];
    for (let change = 0; change < 3; change++) formula = moves.change(formula, formula);
    const code = codeOf(subject.returning(formula).program);
    if (/NaN|Infinity/.test(code)) continue;
    expectSameValues(formula, code);
    expectSameValues(tidy(subjectOf(code).formula()), code);
  }
});

test('reads a formula with locals and fitted constants, and none that branches', () => {
  const code = 'function f(t, x, c) { const u = t - x.a; return -Math.pow(u, 2) / c[0] + Math.PI * x.a ** t; }';
  expectSameValues(tidy(subjectOf(code).formula([2.5])), code);
  expect(subjectOf('const f = (t, x) => (t > 1 ? t : x.a);').formula()).toBeUndefined();
  expect(subjectOf('const f = (t, { a }) => a;')).toBeUndefined();
});

test.each(['gravitation', 'displacement', 'decay'])('finds the law of %s in noisy rows', (name) => {
  const law = TUNING.find((each) => each.name === name);
  const columnsOf = (rows) => Object.keys(law.ranges).map((column) => rows.map((row) => row[column]));
  const rows = tableOf(law, 100);
  const targets = rows.map(({ y }) => y);
  const evolution = new Evolution(new Sample(columnsOf(rows), targets), undefined, new Random(1));
  const outside = columnsOf(outsideOf(law));
  const error = () => errorOutside(law, evaluate(evolution.front.at(-1).formula, outside).values);
  while (evolution.fits < 10_000 && error() >= TOLERANCE) for (let step = 0; step < 500; step++) evolution.step();
  expect(error()).toBeLessThan(TOLERANCE);
});
