/** Sets a formula's numbers by least squares, with the Levenberg-Marquardt method. */
import { mean, median } from '../../../worker/statistics.ts';
import { copyOf, type Sum, termsIn } from './formula.ts';
import { type Column, evaluate, type Slope } from './values.ts';

/** Below this, an error is rounding. */
const EXACT = 1e-9;

function dot(a: Column, b: Column): number {
  let sum = 0;
  for (let row = 0; row < a.length; row++) sum += a[row]! * b[row]!;
  return sum;
}

/** Gauss-Jordan elimination, which needs no pivoting since the damped matrix is positive definite. */
function solve(normal: number[][], gradient: number[], damping: number): number[] {
  const rows = normal.map((row, index) => [...row.with(index, row[index]! * (1 + damping) || 1), gradient[index]!]);
  rows.forEach((pivot, index) => {
    for (const row of rows) {
      const factor = row === pivot ? 0 : row[index]! / pivot[index]!;
      for (let column = index; column < row.length; column++) row[column]! -= factor * pivot[column]!;
    }
  });
  return rows.map((row, index) => row.at(-1)! / row[index]!);
}

/**
 * Rows to fit. Errors are taken between inverse hyperbolic sines, which makes them absolute for targets below `scale`
 * and relative above it.
 */
export class Sample {
  readonly #goals: Column;

  constructor(
    readonly columns: Column[],
    readonly targets: Column,
    private readonly scale = median(targets.map(Math.abs).filter(Boolean)) || 1,
  ) {
    this.#goals = targets.map((target) => Math.asinh(target / scale));
  }

  /** The same rows, with the noise taken as relative, absolute or in between: whichever is likeliest for this formula. */
  weighedFor(formula: Sum): Sample {
    const sizes = this.targets.map(Math.abs).filter(Boolean);
    if (sizes.length === 0) return this;
    const choices = [median(sizes), Math.min(...sizes), Math.max(...sizes)].map((scale) => {
      const sample = new Sample(this.columns, this.targets, scale);
      const stretch = mean(this.targets.map((target) => Math.log(Math.hypot(target, scale))));
      return { sample, cost: Math.log(sample.errorOf(formula)) + stretch };
    });
    return choices.reduce((best, next) => (next.cost < best.cost ? next : best)).sample;
  }

  errorOf(formula: Sum): number {
    return this.#measure(formula).error;
  }

  /** Changes the formula in place, and gives its error. It gives up early where `wanted` is out of reach. */
  fit(formula: Sum, rounds: number, wanted = Infinity): number {
    let now = this.#measure(formula);
    for (let round = 0, damping = 1e-3; round < rounds && now.error < Infinity; round++) {
      const slopes: Slope[] = [];
      now.differentiate(slopes);
      if (slopes.length === 0) break;
      const normal = slopes.map(() => slopes.map(() => 0));
      slopes.forEach(({ slope }, a) => {
        for (let b = 0; b <= a; b++) normal[a]![b] = normal[b]![a] = dot(slope, slopes[b]!.slope);
      });
      const gradient = slopes.map(({ slope }) => dot(slope, now.residuals));
      const before = now;
      for (let tries = 0; tries < 5 && now === before; tries++) {
        solve(normal, gradient, damping).forEach((step, index) => slopes[index]!.move(step));
        const next = this.#measure(formula);
        if (next.error < now.error) now = next;
        damping *= now === before ? 12 : 0.1;
      }
      if (now === before) for (const { move } of slopes) move(0);
      const gain = now.error / before.error;
      if (gain > 0.9995 || (round >= 2 && now.error * gain ** 8 > wanted)) break;
    }
    return now.error;
  }

  #measure(formula: Sum): { error: number; residuals: Column; differentiate(slopes: Slope[]): void } {
    const { values, differentiate } = evaluate(formula, this.columns);
    const [residuals, outer, scale, goals] = [values.slice(), values.slice(), this.scale, this.#goals];
    for (let row = 0; row < values.length; row++) {
      const value = values[row]! / scale;
      const root = Math.sqrt(1 + value * value);
      residuals[row] = goals[row]! - Math.sign(value) * Math.log(Math.abs(value) + root);
      outer[row] = 1 / (scale * root);
    }
    const error = EXACT + Math.sqrt(dot(residuals, residuals) / values.length);
    return { error: error || Infinity, residuals, differentiate: (slopes) => differentiate(outer, slopes) };
  }
}

/** A copy with as few digits in its numbers as cost no accuracy to speak of. */
export function shortened(formula: Sum, sample: Sample): Sum {
  const allowed = 1.002 * sample.errorOf(formula);
  for (let digits = 4; digits < 16; digits++) {
    const copy = copyOf(formula);
    for (const term of termsIn(copy)) {
      term.coefficient = Number(term.coefficient.toPrecision(digits));
      for (const factor of term.factors) factor.power = Number(factor.power.toPrecision(digits));
    }
    if (sample.errorOf(copy) <= allowed) return copy;
  }
  return formula;
}
