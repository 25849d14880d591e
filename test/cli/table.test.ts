/** From a CSV file to an equation, with no model. */
import { transformSync } from 'oxc-transform';
import { afterAll, expect, test } from 'vitest';
import { csvOf, errorOutside, outsideOf, tableOf, TOLERANCE, TUNING } from '../bench/laws.ts';
import { startService } from '../support/service.ts';
import { userWith } from './support.ts';

const service = await startService();
afterAll(() => service.close());

const gas = TUNING.find(({ name }) => name === 'ideal-gas');
const user = () =>
  userWith(
    { RAMIFY_URL: service.url },
    {
      'gas.csv': csvOf(tableOf(gas)).replace(',y', ',P'),
      'few.csv': 'a,b\n1,2\n',
      'units.csv': `a,b,P\n${'1,2,3 Pa\n'.repeat(10)}`,
      'bare.csv': 'a,P\n',
    },
  );

test('finds a law, prints it among the smaller ones, and hands back a predict() that holds outside the table', async () => {
  const { ramify, read } = user();
  const { out } = await ramify('run gas.csv --target P --candidates 4 --concurrency 1 --seed 1');
  expect(out).toMatch(/size +error +candidate +equation\n/);
  expect(out).toMatch(/^Best: P = 8\.3\d* \* T \* n \/ V$/m);
  const { code } = transformSync('best.ts', read('gas-P-best.ts'));
  const predict = new Function(`${code.replaceAll('export ', '')}; return predict;`)();
  expect(errorOutside(gas, outsideOf(gas).map(predict))).toBeLessThan(TOLERANCE);
});

test('writes the constants that the evaluator has fitted into the download', async () => {
  const { ramify, read } = user();
  await ramify('run gas.csv --target p --target-score 1e9 --candidates 1');
  expect(read('gas-p-best.ts')).toMatch(/const FITTED: number\[\] = \[(-?[\d.]+(, )?){4}\];/);
});

test.each([
  ['gas.csv', 'It has: n, T, V, P.'],
  ['gas.csv --target Q', 'has no column of numbers "Q"'],
  ['units.csv --target P', 'left out: P. A number with a unit counts as text.'],
  ['bare.csv --target P', 'has no rows'],
  ['gone.csv --target P', 'There is no file gone.csv'],
  ['guess --target P', '--target goes with a .csv or .tsv file'],
  ['few.csv --target b', 'a fit needs 10'],
])('refuses "run %s"', async (line, message) => {
  expect(await user().ramify(`run ${line}`)).toMatchObject({ code: 1, err: expect.stringContaining(message) });
});
