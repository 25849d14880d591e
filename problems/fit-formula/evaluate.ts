import type { Context, Verdict } from 'ramify/evaluator';
import { type Params, type Point, readTable } from './table.ts';

interface Program {
  fit(rows: Point['x'][], targets: number[]): unknown;
  formula(x: Point['x'], constants: number[]): unknown;
}

type Predicted = Point & { prediction: number };

const BANDS = 4;
const MOST_DOTS = 1000;

export function evaluate(program: Program, context: Context<Program, Params>): Verdict {
  const { target, maxConstants } = context.params;
  const table = readTable(context);
  const answer = program.fit(
    table.fitted.map(({ x }) => x),
    table.fitted.map(({ y }) => y),
  );
  const constants = Array.isArray(answer) || answer instanceof Float64Array ? Array.from(answer) : undefined;
  if (!constants || constants.length > maxConstants || !constants.every(isNumber)) {
    return { invalid: `The fit must give an array of at most ${maxConstants} finite constants. Check guess().` };
  }
  context.trace('constants', constants);

  // A new instance remembers no row of the fit, and is asked about one row at a time.
  const { formula } = context.fresh();
  const predict = (points: Point[]): Predicted[] =>
    points.map((point) => ({ ...point, prediction: formula(point.x, constants) as number }));
  const [fitted, heldOut] = [predict(table.fitted), predict(table.heldOut)];
  const odd = [...fitted, ...heldOut].find(({ prediction }) => !isNumber(prediction));
  if (odd) {
    const given = typeof odd.prediction === 'number' ? odd.prediction : `a value of type ${typeof odd.prediction}`;
    return {
      invalid: `formula(${JSON.stringify(odd.x)}, [${constants.map(brief).join(', ')}]) gave ${given}, not a usable number.`,
    };
  }

  const [error, fitError] = [errorOf(heldOut), errorOf(fitted)];
  const centre = mean(heldOut.map(({ y }) => y));
  return {
    score: error,
    metrics: {
      fitError,
      r2: 1 - error ** 2 / mean(heldOut.map(({ y }) => (y - centre) ** 2)),
      constants: constants.length,
    },
    feedback: [
      `The error in ${target} is ${brief(fitError)} on ${fitted.length} fitted rows and ${brief(error)} on ${heldOut.length} held-out rows.`,
      ...(table.incomplete > 0 ? [`Rows that lack a number, and were left out: ${table.incomplete}.`] : []),
      ...(table.textual.length > 0 ? [`Columns of text, which were left out: ${table.textual.join(', ')}.`] : []),
      `Constants: ${constants.map(brief).join(', ') || 'none'}.`,
      'Mean of prediction minus truth on the fitted rows, by each column:',
      ...table.columns.map((column) => `${column}: ${biasBy(column, fitted)}`),
      'The fitted rows that are furthest off:',
      ...fitted
        .toSorted((a, b) => Math.abs(b.prediction - b.y) - Math.abs(a.prediction - a.y))
        .slice(0, 3)
        .map(({ x, y, prediction }) => `${JSON.stringify(x)} is ${brief(y)}, not ${brief(prediction)}`),
    ].join('\n'),
    picture: draw(fitted, heldOut),
  };
}

/** Small enough that its square is finite too. */
const isNumber = (value: unknown): boolean => typeof value === 'number' && Math.abs(value) < 1e100;
const brief = (value: number): string => String(Number(value.toPrecision(4)));
const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const errorOf = (points: Predicted[]): number =>
  Math.sqrt(mean(points.map(({ y, prediction }) => (prediction - y) ** 2)));

function biasBy(column: string, points: Predicted[]): string {
  const sorted = points.toSorted((a, b) => a.x[column]! - b.x[column]!);
  return Array.from({ length: BANDS }, (_, index) => {
    const band = sorted.slice((index * sorted.length) / BANDS, ((index + 1) * sorted.length) / BANDS);
    return `${brief(mean(band.map(({ y, prediction }) => prediction - y)))} up to ${brief(band.at(-1)!.x[column]!)}`;
  }).join('; ');
}

/** Prediction against truth. A perfect formula puts every dot on the diagonal. */
function draw(fitted: Predicted[], heldOut: Predicted[]): string {
  const values = [...fitted, ...heldOut].flatMap(({ y, prediction }) => [y, prediction]).sort((a, b) => a - b);
  const [low, high] = [values[0]!, values.at(-1)!];
  const along = (value: number): number => (320 * (value - low)) / (high - low || 1);
  const dots = (points: Predicted[], colour: string): string =>
    points
      .filter((_, index) => index % Math.ceil(points.length / MOST_DOTS) === 0)
      .map(
        ({ y, prediction }) =>
          `<circle cx="${(50 + along(y)).toFixed(1)}" cy="${(350 - along(prediction)).toFixed(1)}" r="3" fill="${colour}" fill-opacity="0.7"/>`,
      )
      .join('');
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 400" font-family="sans-serif" font-size="13">
<rect width="400" height="400" fill="#fff"/><path d="M50 30V350H370M50 350L370 30" fill="none" stroke="#9ca3af"/>
${dots(fitted, '#2563eb')}${dots(heldOut, '#c2410c')}
<text x="62" y="44" fill="#2563eb">fitted</text><text x="62" y="62" fill="#c2410c">held out</text>
<g text-anchor="middle"><text x="50" y="384">${brief(low)}</text><text x="210" y="384">truth</text>
<text x="370" y="384">${brief(high)}</text><text transform="translate(24 190) rotate(-90)">prediction</text></g></svg>`;
}
