import type { Context } from 'ramify/evaluator';

export interface Params {
  target: string;
  extrapolate?: string | null;
  maxConstants: number;
}

export interface Point {
  x: Record<string, number>;
  y: number;
}

export interface Table {
  columns: string[];
  fitted: Point[];
  /** The train split's rows that the fit does not see. */
  validation: Point[];
  test: Point[];
  /** Rows that were left out because a number is missing. */
  incomplete: number;
  /** Columns that were left out because they hold text. */
  textual: string[];
}

const FEWEST_ROWS = 10;

/** 60% of the rows are fitted, the next 20% validate the fit, and the rest are for the test split. */
export function readTable({ data, params: { target, extrapolate } }: Context<unknown, Params>): Table {
  const files = data.list().filter((path) => /\.[ct]sv$/i.test(path));
  if (files.length !== 1) throw new Error(`Put exactly one CSV file in data/. It has: ${files.join(', ') || 'none'}.`);
  const rows = data.csv(files[0]!);
  if (!rows[0]) throw new Error(`data/${files[0]} has no rows. It needs a line of column names, and data below it.`);
  const names = Object.keys(rows[0]);
  const numeric = names.filter((name) => rows.filter((row) => typeof row[name] === 'number').length > rows.length / 2);
  if (numeric.length === 0) {
    throw new Error(
      `data/${files[0]} has no column of numbers. Remove any units or other text from the cells of: ${names.join(', ')}.`,
    );
  }
  const columns = numeric.filter((name) => name !== target);
  const refuse = (param: string, name: string, known: string[]): never => {
    throw new Error(
      `data/${files[0]} has no column of numbers "${name}". Set params.${param} in problem.yaml to one of: ${known.join(', ')}.`,
    );
  };
  if (!numeric.includes(target)) refuse('target', target, numeric);
  if (extrapolate && !columns.includes(extrapolate)) refuse('extrapolate', extrapolate, [...columns, 'null']);

  const points = rows
    .filter((row) => numeric.every((name) => typeof row[name] === 'number'))
    .map((row) => ({
      x: Object.fromEntries(columns.map((name) => [name, row[name] as number])),
      y: row[target] as number,
    }));
  if (points.length < FEWEST_ROWS || columns.length === 0) {
    throw new Error(
      `data/${files[0]} needs at least ${FEWEST_ROWS} complete rows, and a column of numbers beside "${target}".`,
    );
  }

  // Multiples of the golden ratio spread any share of the rows evenly over the file. No seed may move a row between splits.
  const ordered = points
    .map((point, index) => ({ point, place: extrapolate ? point.x[extrapolate]! : (index * 0.618033988749895) % 1 }))
    .sort((a, b) => a.place - b.place)
    .map(({ point }) => point);
  const [from, to] = [0.6, 0.8].map((share) => Math.round(share * ordered.length));
  return {
    columns,
    fitted: ordered.slice(0, from),
    validation: ordered.slice(from, to),
    test: ordered.slice(to),
    incomplete: rows.length - points.length,
    textual: names.filter((name) => !numeric.includes(name)),
  };
}
