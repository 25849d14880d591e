import type { Context, Timing, Verdict } from 'ramify/evaluator';
import { geometricMean, overall } from './overall.ts';
import { objective, type Regression, regression, type Shape } from './regression.ts';

interface Params {
  rounds: number;
  penalties: number;
  shapes: Record<string, Shape>;
}

type Path = (number[] | Float64Array)[];

const TOLERANCE = 1e-6;

export function evaluate(_program: unknown, context: Context<unknown, Params>): Verdict {
  const { rounds, penalties, shapes } = context.params;
  const timings: (Timing & { name: string; feedback: string })[] = [];
  let worstExcess = 0;
  let lastPath: Path = [];

  for (const [name, shape] of Object.entries(shapes)) {
    const label = `${name} (${shape.rows} rows, ${shape.columns} columns)`;
    const timing = context.time<Regression, unknown>({
      call: 'solvePath',
      rounds,
      input: () => regression(shape, penalties, context.random),
      check(answer, expected, problem) {
        if (!isPath(answer, penalties, shape.columns)) {
          return `On ${label}, solvePath must return ${penalties} arrays, each of ${shape.columns} finite numbers.`;
        }
        for (const [step, penalty] of problem[2].entries()) {
          const best = (expected as Path)[step]!;
          const excess = objective(problem, penalty, answer[step]!) - objective(problem, penalty, best);
          worstExcess = Math.max(worstExcess, excess);
          if (excess <= TOLERANCE) continue;
          return (
            `On ${label}, at penalty ${step + 1} of ${penalties} (${penalty.toPrecision(3)}), the objective is ` +
            `${excess.toExponential(2)} above the original's; ${TOLERANCE.toExponential()} is allowed. ` +
            `${countActive(answer[step]!)} coefficients are not zero, against ${countActive(best)} in the original's.`
          );
        }
        lastPath = answer;
        return undefined;
      },
    });
    if ('invalid' in timing) return timing;
    const times = `${timing.milliseconds.toPrecision(3)} ms against ${timing.referenceMilliseconds.toPrecision(3)} ms`;
    const feedback = `${label}: ${times}; ${countActive(lastPath.at(-1)!)} coefficients are not zero at the last penalty.`;
    timings.push({ ...timing, name, feedback });
  }

  return {
    ...overall(timings),
    metrics: { milliseconds: geometricMean(timings.map(({ milliseconds }) => milliseconds)), worstExcess },
    cases: Object.fromEntries(timings.map(({ name, speedup }) => [name, speedup])),
    feedback: [
      ...timings.map(({ feedback }) => feedback),
      `The objective was at most ${worstExcess.toExponential(1)} above the original's.`,
    ].join('\n'),
    picture: draw(lastPath),
  };
}

function isPath(answer: unknown, steps: number, columns: number): answer is Path {
  const isRow = (row: unknown): boolean =>
    (Array.isArray(row) || row instanceof Float64Array || row instanceof Float32Array) &&
    row.length === columns &&
    Array.from(row).every(Number.isFinite);
  return Array.isArray(answer) && answer.length === steps && Array.from(answer).every(isRow);
}

function countActive(b: Path[number]): number {
  return Array.from(b).filter((value) => value !== 0).length;
}

/** One line for each coefficient, as the penalty falls from left to right. */
function draw(path: Path): string {
  const curves = Array.from(path[0]!, (_, j) => Array.from(path, (b) => b[j]!)).filter((curve) => curve.some(Boolean));
  const reach = Math.max(...curves.map((curve) => Math.max(...curve.map(Math.abs))));
  const lines = curves.slice(0, 300).map((curve, index) => {
    const points = curve.map(
      (value, step) =>
        `${(20 + (440 * step) / (path.length - 1)).toFixed(1)},${(150 - (130 * value) / reach).toFixed(1)}`,
    );
    return `<polyline points="${points.join(' ')}" stroke="hsl(${(index * 47) % 360} 60% 42%)"/>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 480 320" font-family="sans-serif" font-size="13">
<rect width="480" height="320" fill="#fff"/><g fill="none">${lines.join('')}</g>
<text x="240" y="306" text-anchor="middle">coefficients, as the penalty falls</text></svg>`;
}
