/** The statistics of `context.time`, for every runtime. */
import type { Timing } from './evaluator.ts';
import { intervalOf, median } from './statistics.ts';

/** The chance that a 95% interval lies wholly on one side of the truth. */
const TAIL = 0.025;

/**
 * Sums up the rounds of a race by the median of their ratios. A busy machine stretches some calls many times over,
 * which would carry a mean with it.
 */
export function timingOf(programMilliseconds: number[], referenceMilliseconds: number[]): Timing {
  const logRatios = programMilliseconds.map((own, round) => Math.log((referenceMilliseconds[round] ?? NaN) / own));
  const [low, high] = medianInterval(logRatios);
  const speedup = Math.exp(median(logRatios));
  const milliseconds = median(programMilliseconds);
  // The reference's own median may come from another round, and would then contradict the speed-up.
  return {
    speedup,
    interval: [Math.exp(low), Math.exp(high)],
    milliseconds,
    referenceMilliseconds: speedup * milliseconds,
  };
}

/**
 * The 95% interval of a median, whatever the noise: the sign test's, interpolated between neighbouring order statistics
 * as Hettmansperger and Sheather (1986) do. Under six values even their range falls short, so Student's interval widens it.
 */
function medianInterval(values: number[]): [number, number] {
  const sorted = values.toSorted((a, b) => a - b);
  const count = sorted.length;
  // `tail` is the chance that fewer than `rank` values lie below the median, and `logNext` the log of that for exactly `rank`.
  let [rank, tail, logNext] = [0, 0, -count * Math.LN2];
  for (; tail + Math.exp(logNext) <= TAIL; rank++) {
    tail += Math.exp(logNext);
    logNext += Math.log((count - rank) / (rank + 1));
  }
  if (rank === 0) {
    const bounds = [...intervalOf(values), ...values];
    return [Math.min(...bounds), Math.max(...bounds)];
  }
  const share = (TAIL - tail) / Math.exp(logNext);
  const weight = ((count - rank) * share) / (rank + (count - 2 * rank) * share);
  const bound = (from: number[]): number => {
    const [outer = NaN, inner = NaN] = from.slice(rank - 1);
    return outer + weight * (inner - outer);
  };
  return [bound(sorted), bound(sorted.toReversed())];
}
