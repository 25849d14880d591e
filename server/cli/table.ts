/** From a CSV file to a problem, and from its search to equations. */
import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, parse } from 'node:path';
import type { Files } from '../../worker/job.ts';
import type { Formulas } from '../api/types.ts';
import { Refusal } from '../errors.ts';
import { formulaProblem, TABLE_NAME, tableIn } from '../problems/formula.ts';
import { megabytes, PROBLEM_LIMITS, tooLarge } from '../problems/limits.ts';
import { nameFor } from '../problems/manifest.ts';
import { say, table } from './output.ts';

export async function tableProblem(path: string, target: string | undefined): Promise<{ files: Files; name: string }> {
  if (!TABLE_NAME.test(path))
    throw new Refusal(
      `--target goes with a .csv or .tsv file, and ${path} is none. A spreadsheet can save a sheet as CSV.`,
    );
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Refusal(`There is no file ${path}. Check the path.`);
  if (stats.size > PROBLEM_LIMITS.bytes)
    throw tooLarge(path, megabytes(PROBLEM_LIMITS.bytes), 'Keep a sample of its rows.');
  const data = tableIn({ [basename(path)]: await readFile(path) });
  if (target === undefined)
    throw new Refusal(
      `Say which column to find a formula for: "ramify run ${path} --target COLUMN". It has: ${data.columns.join(', ')}.`,
    );
  const name = nameFor(`${parse(path).name.slice(0, 40)}-${target}`).replace(/-+$/, '');
  const files = await formulaProblem(data, target, name);
  for (const note of data.notes) say(`note: ${note}`);
  return { files, name };
}

export function formulaLines(formulas: Formulas['items']): string[] {
  if (formulas.length === 0) return [];
  const rows = formulas.map(({ id, size, error, equation }) => ['', String(size), error.toPrecision(4), id, equation]);
  return [
    '',
    'Formulas that no smaller one beats. The error is the root mean square, on rows that were not fitted.',
    ...table([['', 'size', 'error', 'candidate', 'equation'], ...rows]),
    '',
    ...formulas.flatMap(({ isBest, equation }) => (isBest ? [`Best: ${equation}`] : [])),
  ];
}
