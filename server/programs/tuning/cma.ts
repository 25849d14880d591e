import { sum } from '../../../worker/statistics.ts';
import type { Random } from '../../random.ts';

type Vector = number[];

const at = (vector: Vector | undefined, index: number): number => vector?.[index] ?? 0;
const dot = (a: Vector, b: Vector): number => sum(a.map((value, index) => value * at(b, index)));
const mixed = (p: number, a: Vector, q: number, b: Vector): Vector => a.map((value, i) => p * value + q * at(b, i));

/** The lower triangular L for which L Lᵀ is the given matrix. */
function cholesky(matrix: Vector[]): Vector[] {
  const lower: Vector[] = [];
  for (const [i, source] of matrix.entries()) {
    const row: Vector = [];
    for (const [j, earlier] of lower.entries()) row.push((at(source, j) - dot(row, earlier)) / at(earlier, j));
    row.push(Math.sqrt(Math.max(at(source, i) - dot(row, row), 1e-14 * at(source, i))));
    lower.push(row);
  }
  return lower;
}

export interface Sample {
  point: Vector;
  /** The standard normal draw behind the point, and that draw in the shape of the covariance. */
  draw: Vector;
  step: Vector;
}

/**
 * Hansen's covariance matrix adaptation evolution strategy with its usual constants, starting at the origin. A Cholesky
 * factor stands in for the symmetric root of the covariance, which spares an eigendecomposition.
 */
export class Cma {
  readonly populationSize: number;
  #sigma: number;
  #mean: Vector;
  #covariance: Vector[];
  #covariancePath: Vector;
  #sigmaPath: Vector;
  #generation = 0;
  readonly #weights: Vector;

  constructor(dimensions: number, sigma: number) {
    const zeros = new Array<number>(dimensions).fill(0);
    this.populationSize = 4 + Math.floor(3 * Math.log(dimensions));
    this.#sigma = sigma;
    this.#mean = this.#covariancePath = this.#sigmaPath = zeros;
    this.#covariance = zeros.map((_, index) => zeros.with(index, 1));
    const parents = Math.floor(this.populationSize / 2);
    const raw = Array.from({ length: parents }, (_, rank) => Math.log((this.populationSize + 1) / 2 / (rank + 1)));
    this.#weights = raw.map((weight) => weight / sum(raw));
  }

  /** The standard deviation of the samples along one axis. */
  spread(axis: number): number {
    return this.#sigma * Math.sqrt(at(this.#covariance[axis], axis));
  }

  /** For a generation whose samples cannot be ranked. */
  rescale(factor: number): void {
    this.#sigma *= factor;
  }

  ask(random: Random): Sample[] {
    const root = cholesky(this.#covariance);
    return Array.from({ length: this.populationSize }, () => {
      const draw = this.#mean.map(() => random.normal());
      const step = root.map((row) => dot(row, draw));
      return { point: mixed(1, this.#mean, this.#sigma, step), draw, step };
    });
  }

  /** Takes the samples of the last `ask`, best first. */
  tell(ranked: Sample[]): void {
    const [n, weights] = [this.#mean.length, this.#weights];
    const mass = 1 / dot(weights, weights);
    const cSigma = (mass + 2) / (n + mass + 5);
    const cPath = (4 + mass / n) / (n + 4 + (2 * mass) / n);
    const cOne = 2 / ((n + 1.3) ** 2 + mass);
    const cMu = Math.min(1 - cOne, (2 * (mass - 2 + 1 / mass)) / ((n + 2) ** 2 + mass));
    const damping = 1 + cSigma + 2 * Math.max(0, Math.sqrt((mass - 1) / (n + 1)) - 1);
    const expectedLength = Math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));

    const parents = ranked.slice(0, weights.length);
    const average = (of: (sample: Sample) => number): number => dot(weights, parents.map(of));
    const step = this.#mean.map((_, i) => average((sample) => at(sample.step, i)));
    const draw = this.#mean.map((_, i) => average((sample) => at(sample.draw, i)));
    this.#mean = mixed(1, this.#mean, this.#sigma, step);

    this.#sigmaPath = mixed(1 - cSigma, this.#sigmaPath, Math.sqrt(cSigma * (2 - cSigma) * mass), draw);
    const length = Math.hypot(...this.#sigmaPath) / expectedLength;
    // While the step size is still growing fast, its growth must not be learnt as a direction too.
    const settled = length / Math.sqrt(1 - (1 - cSigma) ** (2 * ++this.#generation)) < 1.4 + 2 / (n + 1);
    const path = mixed(1 - cPath, this.#covariancePath, settled ? Math.sqrt(cPath * (2 - cPath) * mass) : 0, step);
    const kept = 1 - cOne - cMu + (settled ? 0 : cOne * cPath * (2 - cPath));
    this.#covariancePath = path;
    this.#covariance = this.#covariance.map((row, i) =>
      row.map((value, j) => {
        const fromParents = average((sample) => at(sample.step, i) * at(sample.step, j));
        return kept * value + cOne * at(path, i) * at(path, j) + cMu * fromParents;
      }),
    );
    this.#sigma *= Math.exp((cSigma / damping) * (length - 1));
  }
}
