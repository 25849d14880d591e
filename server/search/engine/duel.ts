/** The statistics of a duel, in which a challenger and the best are scored on the same fresh seeds. */
import { intervalOf, mean } from '../../../worker/statistics.ts';
import type { Measurement } from '../../problems/noise.ts';

/** Pairs of evaluations in each round. */
export const ROUNDS = [2, 2, 4, 4];
/** Looking after each round gives luck several chances. Widening the interval this much leaves it about 3% in all. */
const CAUTION = 1.4;
/** A lead of this many standard deviations of one evaluation is no luck. */
export const PLAIN_LEAD = 5;

/** The standard deviation of one evaluation, as far as the interval of a mean tells it. */
export function spreadOf({ interval, measurements }: Measurement): number | undefined {
  return interval && measurements > 1 ? ((interval[1] - interval[0]) * Math.sqrt(measurements)) / 4 : undefined;
}

/** `leads` are the challenger's, one for each pair; `spread` is that of the best. */
export function verdictOf(leads: number[], spread = Infinity): 'won' | 'lost' | 'open' {
  if (mean(leads) <= 0) return 'lost';
  if (leads.length < 2) return 'open';
  // A best without spread, such as a repository's starting point, says nothing of the challenger's noise.
  const isPlain = spread > 0 && leads.every((lead) => lead > PLAIN_LEAD * spread);
  return isPlain || mean(leads) > CAUTION * (mean(leads) - intervalOf(leads)[0]) ? 'won' : 'open';
}
