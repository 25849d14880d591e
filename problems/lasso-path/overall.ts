import type { Timing } from 'ramify/evaluator';

export function geometricMean(values: number[]): number {
  return values.reduce((product, value) => product * value, 1) ** (1 / values.length);
}

/** One speed-up for several races. Their errors are independent, so they add as squares. */
export function overall(timings: Timing[]): { score: number; interval: [number, number] } {
  const score = geometricMean(timings.map(({ speedup }) => speedup));
  const factor = (side: 0 | 1): number =>
    Math.exp(
      Math.hypot(...timings.map(({ speedup, interval }) => Math.log(interval[side] / speedup))) / timings.length,
    );
  return { score, interval: [score / factor(0), score * factor(1)] };
}
