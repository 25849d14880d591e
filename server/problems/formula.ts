/** Makes a problem of a lone CSV file: the gallery's `fit-formula`, with that data. */
import { posix } from 'node:path';
import { stringify as csvOf } from 'csv-stringify/sync';
import { stringify } from 'yaml';
import type { Files } from '../../worker/job.ts';
import { readTable } from '../../worker/table.ts';
import { messageOf } from '../../worker/text.ts';
import { Refusal } from '../errors.ts';
import { suggest } from '../validate.ts';
import { builtinParts } from './builtin.ts';
import { decodeFile } from './decode.ts';
import { megabytes, tooLarge } from './limits.ts';

/** Past this many cells, a fit may need more than the gallery's limits. */
const SMALL_TABLE = 10_000;

/** An evaluation predicts every row, so a table with more is cut to a sample of about this many. */
const MOST_ROWS = 10_000;
const MOST_CHARACTERS = 48 * 2 ** 20;

export const TABLE_NAME = /\.[ct]sv$/i;

const FEWEST_ROWS = 10;
const MOST_COLUMNS = 100;

export interface Table {
  file: string;
  text: string;
  rows: number;
  /** Those that hold numbers. */
  columns: string[];
  /** What a fit leaves out. */
  notes: string[];
}

function rowsOf(text: string, file: string): ReturnType<typeof readTable> {
  try {
    return readTable(text, file);
  } catch (error) {
    throw new Refusal(messageOf(error));
  }
}

export function tableIn(files: Files): Table {
  const [[path, content] = ['', ''], ...others] = Object.entries(files);
  const text = decodeFile(path, content);
  if (others.length > 0 || !TABLE_NAME.test(path) || typeof text !== 'string')
    throw new Refusal('Give exactly one .csv or .tsv file. A spreadsheet can save a sheet as CSV.');
  const file = posix.basename(path);
  if (text.length > MOST_CHARACTERS) throw tooLarge(file, megabytes(MOST_CHARACTERS), 'Keep a sample of its rows.');
  const rows = rowsOf(text, file);
  if (rows.length === 0) throw new Refusal(`${file} has no rows. It needs a line of column names, and data below it.`);
  const columns = Object.keys(rows[0] ?? {}).filter(
    (name) => rows.filter((row) => typeof row[name] === 'number').length > rows.length / 2,
  );
  if (columns.length < 2)
    throw new Refusal(
      `${file} needs two columns of numbers, and has ${columns.length}. Remove any units from the cells.`,
    );
  const textual = Object.keys(rows[0] ?? {}).filter((name) => !columns.includes(name));
  const complete = rows.filter((row) => columns.every((name) => typeof row[name] === 'number')).length;
  const gappy = columns.filter((name) => rows.some((row) => typeof row[name] !== 'number')).join(', ');
  const gaps =
    complete < rows.length ? `Rows that lack a number in ${gappy} are left out: ${rows.length - complete}.` : '';
  if (complete < FEWEST_ROWS)
    throw new Refusal(`${file} has ${complete} complete rows, and a fit needs ${FEWEST_ROWS}. ${gaps}`.trim());
  if (columns.length > MOST_COLUMNS)
    throw new Refusal(`${file} has ${columns.length} columns of numbers. Keep the ${MOST_COLUMNS} that matter most.`);
  const skipped =
    textual.length > 0
      ? `Columns that mostly hold no number are left out: ${textual.join(', ')}. A number with a unit counts as text.`
      : '';
  const notes = [skipped, gaps].filter(Boolean);
  if (complete <= MOST_ROWS) return { file, text, rows: rows.length, columns, notes };
  const share = MOST_ROWS / complete;
  // Unlike every nth row, multiples of an irrational number fall in step with no pattern in the file.
  const sample = rows.filter((_, index) => (index * Math.SQRT2) % 1 < share);
  notes.push(`The search uses ${sample.length} of the ${rows.length} rows, from all over the file.`);
  return { file, text: csvOf(sample, { header: true }), rows: sample.length, columns, notes };
}

export async function formulaProblem(
  { file, text, rows, columns, notes }: Table,
  wanted: string,
  name: string,
): Promise<Files> {
  const alike = columns.filter((column) => column.toLowerCase() === wanted.toLowerCase());
  const target = alike.length === 1 ? alike[0] : alike.find((column) => column === wanted);
  if (target === undefined)
    throw new Refusal(
      [`target: ${file} has no column of numbers "${wanted}".`, suggest(wanted, columns), ...notes].join(' '),
    );
  const [model, others] = await builtinParts('fit-formula');
  const inputs = columns.filter((column) => column !== target).join(', ');
  // Only the first paragraph is about the gallery's data.
  const [, ...method] = model.description.split('\n\n');
  const manifest = {
    ...model,
    name,
    description: [
      `Find a formula that predicts ${target} from ${inputs}, in the ${rows} rows of ${file}.`,
      ...method,
    ].join('\n\n'),
    unit: `error in ${target.slice(0, 60)}, with a charge for size`,
    limits: rows * columns.length > SMALL_TABLE ? { seconds: 60, memoryMb: 1024 } : model.limits,
    params: { ...model.params, target, extrapolate: null, maxConstants: Math.max(32, columns.length) },
  };
  const code = Object.entries(others).filter(([path]) => !path.startsWith('data/'));
  return { ...Object.fromEntries(code), 'problem.yaml': stringify(manifest), [`data/${file}`]: text };
}
