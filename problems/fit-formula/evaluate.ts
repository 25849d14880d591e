import type { Context, Verdict } from 'ramify/evaluator';
import { biasBy, brief, draw, mean, type Predicted } from './findings.ts';
import { fit } from './fit.ts';
import { equationOf, label, sizeOf, tokensOf } from './source.ts';
import { type Params, type Point, readTable } from './table.ts';

interface Program {
  guess?(columns: string[]): unknown;
  formula(x: Point['x'], constants: number[]): unknown;
}

/** Of the rows for fitting, and of the calls of formula() in one fit. */
const MOST = { rows: 1000, calls: 150_000 };

/** Small enough that its square is finite too. */
const isNumber = (value: unknown): value is number => typeof value === 'number' && Math.abs(value) < 1e100;
const rms = (values: number[]): number => Math.sqrt(mean(values.map((value) => value ** 2)));
const errorOf = (points: Predicted[]): number => rms(points.map(({ y, prediction }) => prediction - y));
const thinned = (points: Point[], most: number): Point[] =>
  points.filter((_, index) => index % Math.ceil(points.length / most) === 0);

interface Weighing {
  unit: number;
  errorAt(y: number, prediction: number): number;
}

/**
 * Noise may be relative, absolute or in between. Errors between inverse hyperbolic sines are absolute below a scale and
 * relative above it, so these take the median, smallest and largest target as the scale. `unit` makes them compare, as
 * in a Box-Cox transformation: the one with the least error is the likeliest.
 */
function weighingsOf(points: Point[]): Weighing[] {
  const sizes = points
    .map(({ y }) => Math.abs(y))
    .filter(Boolean)
    .sort((a, b) => a - b);
  return [sizes[sizes.length >> 1], sizes[0], sizes.at(-1)].map((scale = 1) => {
    const unit = Math.exp(mean(points.map(({ y }) => Math.log(Math.hypot(y, scale)))));
    return { unit, errorAt: (y, prediction) => unit * (Math.asinh(y / scale) - Math.asinh(prediction / scale)) };
  });
}

export function evaluate(program: Program, context: Context<Program, Params>): Verdict {
  const { target, extrapolate, maxConstants } = context.params;
  const table = readTable(context);
  const given = 'guess' in program ? program.guess?.(table.columns) : new Array(maxConstants).fill(1);
  const start = Array.isArray(given) || given instanceof Float64Array ? Array.from(given) : undefined;
  if (!start || start.length > maxConstants || !start.every(isNumber))
    return { invalid: `guess() must give an array of at most ${maxConstants} finite constants.` };

  const sample = thinned(table.fitted, MOST.rows);
  const valuesAt = (points: Point[], c: number[]): number[] =>
    context
      .batch(
        'formula',
        points.map(({ x }) => [x, c]),
      )
      .map((value) => (isNumber(value) ? value : NaN));
  // A constant is in use if the formula notices another value in its place.
  const few = thinned(sample, 8);
  const usual = valuesAt(few, start).join();
  const notices = (isChanged: (index: number) => boolean): boolean =>
    [NaN, Math.E].some(
      (other) =>
        valuesAt(
          few,
          start.map((value, at) => (isChanged(at) ? other : value)),
        ).join() !== usual,
    );
  const free = notices(() => true) ? [...start.keys()].filter((index) => notices((at) => at === index)) : [];
  const errorsOf = ({ errorAt }: Weighing, c: number[]): number[] =>
    valuesAt(sample, c).map((value, row) => errorAt(sample[row]!.y, value));
  const refit = (weighing: Weighing, from: number[]): number[] =>
    fit((c) => errorsOf(weighing, c), from, free, MOST.calls / sample.length);
  const weighings = weighingsOf(sample);
  const rough = refit(weighings[0]!, start.slice(0, (free.at(-1) ?? -1) + 1));
  const likeliest = weighings.reduce((a, b) => (rms(errorsOf(b, rough)) < rms(errorsOf(a, rough)) ? b : a));
  const constants = refit(likeliest, rough);
  const { unit, errorAt } = likeliest;

  // A new instance remembers nothing of the fit, and is asked about one row at a time.
  const { formula } = context.fresh();
  const predict = (points: Point[]): Predicted[] =>
    points.map((point) => ({ ...point, prediction: formula(point.x, constants) as number }));
  const isTest = context.split === 'test';
  const [fitted, heldOut] = [predict(table.fitted), predict(isTest ? table.test : table.validation)];
  const odd = [...fitted, ...heldOut].find(({ prediction }) => !isNumber(prediction));
  if (odd) {
    const value = typeof odd.prediction === 'number' ? odd.prediction : `a value of type ${typeof odd.prediction}`;
    return { invalid: `formula(${JSON.stringify(odd.x)}, c) gave ${value}, not a usable number.` };
  }

  const tokens = tokensOf(context.source());
  const parts = sizeOf(tokens, free.length);
  // As in the Bayesian information criterion, a part must explain more than it could by chance in this many rows.
  const charge = Math.max(0.005, 1.5 / (fitted.length + table.validation.length)) * (parts.size + 2 * parts.constants);
  const scored = isTest || extrapolate ? heldOut : [...fitted, ...heldOut];
  const weighted = rms(scored.map(({ y, prediction }) => errorAt(y, prediction)));
  const [error, fitError] = [errorOf(heldOut), errorOf(fitted)];
  const centre = mean(heldOut.map(({ y }) => y));
  return {
    // Below a billionth, an error is rounding, and the smaller formula wins. Further digits only tell where a fit stopped.
    score: Number(((weighted + 1e-9 * unit) * Math.exp(Math.min(charge, 100))).toPrecision(5)),
    metrics: { error, fitError, r2: 1 - (error / rms(heldOut.map(({ y }) => y - centre))) ** 2, ...parts },
    feedback: [
      `${label(target)} = ${equationOf(tokens, constants) ?? 'formula(x, c), which is more than one expression'}`,
      `The error in ${target} is ${brief(fitError)} on ${fitted.length} fitted rows and ${brief(error)} on ${heldOut.length} held-out rows.`,
      ...(table.incomplete > 0 ? [`Rows that lack a number, and were left out: ${table.incomplete}.`] : []),
      ...(table.textual.length > 0 ? [`Columns of text, which were left out: ${table.textual.join(', ')}.`] : []),
      ...(free.length > 0 ? [`Constants: ${constants.map(brief).join(', ')}.`] : []),
      'Mean of prediction minus truth on the fitted rows, by each column:',
      ...table.columns.map((column) => `${column}: ${biasBy(column, fitted)}`),
      'The fitted rows that are furthest off:',
      ...fitted
        .toSorted((a, b) => Math.abs(errorAt(b.y, b.prediction)) - Math.abs(errorAt(a.y, a.prediction)))
        .slice(0, 3)
        .map(({ x, y, prediction }) => `${JSON.stringify(x)} is ${brief(y)}, not ${brief(prediction)}`),
    ].join('\n'),
    picture: draw(fitted, heldOut),
    examples: sample.map(({ x, y }) => ({ args: [x], answer: y })),
    fitted: constants,
  };
}
