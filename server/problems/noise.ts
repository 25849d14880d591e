/** On a noisy problem, a program's score is its mean over one fixed list of seed values, wherever it is measured. */
import type { Result } from '../../worker/job.ts';
import { intervalOf, mean } from '../../worker/statistics.ts';
import { seedValue } from './job.ts';
import type { Problem } from './problem.ts';

/** With fewer than about 30 runs, an outcome that comes one time in ten is too often missed altogether. */
const RUNS = { usual: 32, slow: 8 };
const SLOW_MILLISECONDS = 2500;

export interface Measurement {
  score: number;
  interval: [number, number] | null;
  measurements: number;
}

/** The seed values to measure a program on, given how long one evaluation of it took. */
export function measuringSeeds(problem: Problem, { milliseconds }: Pick<Result, 'milliseconds'>): number[] {
  const isSlow = problem.manifest.timed || problem.harness.runtime === 'external' || milliseconds > SLOW_MILLISECONDS;
  return Array.from({ length: isSlow ? RUNS.slow : RUNS.usual }, (_, index) => seedValue(problem, index));
}

export function measurementOf(scores: number[]): Measurement {
  return { score: mean(scores), interval: scores.length > 1 ? intervalOf(scores) : null, measurements: scores.length };
}
