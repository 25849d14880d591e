/** Times a candidate against the starting point, in turns. */
import type { Timing } from '../../worker/evaluator.ts';
import { mean } from '../../worker/statistics.ts';
import { timingOf } from '../../worker/timing.ts';

/** A race goes on until its interval is this narrow on either side, as a share, or until its time or its rounds are up. */
export const RACE = { precision: 0.03, milliseconds: 8000, leastRounds: 4, mostRounds: 80 };

/** A workload is clearly slower when its whole interval lies below this speed-up. */
const SLOWER = 0.97;

export type Side = 'candidate' | 'start';

function isSettled({ speedup, interval: [low, high] }: Timing): boolean {
  // A large difference needs less precision to be plain.
  return Math.log(high / low) / 2 <= Math.max(RACE.precision, Math.abs(Math.log(speedup)) / 5);
}

export function isSlower({ interval }: Timing): boolean {
  return interval[1] < SLOWER;
}

/**
 * `time` runs one side once, and gives its milliseconds. Who goes first changes with each round, and `seed` decides the
 * first. With `isGuarded`, a workload that seems slower gets the rounds that could show it, however long they take.
 */
export async function race(time: (side: Side) => Promise<number>, seed: number, isGuarded: boolean): Promise<Timing> {
  const times: Record<Side, number[]> = { candidate: [], start: [] };
  const started = performance.now();
  for (let rounds = 1; ; rounds++) {
    const order: Side[] = (seed + rounds) % 2 === 0 ? ['candidate', 'start'] : ['start', 'candidate'];
    for (const side of order) times[side].push(await time(side));
    if (rounds === 1) continue;
    const timing = timingOf(times.candidate, times.start);
    const isSuspect = isGuarded && timing.speedup < SLOWER ** 2 && !isSlower(timing) && rounds < 2 * RACE.leastRounds;
    const isOver = performance.now() - started > RACE.milliseconds || rounds === RACE.mostRounds;
    if (!isSuspect && (isOver || (rounds >= RACE.leastRounds && isSettled(timing)))) return timing;
  }
}

/** The geometric mean of several workloads' speed-ups. Their errors are independent. */
export function overall(timings: Timing[]): Pick<Timing, 'speedup' | 'interval'> {
  const speedup = Math.exp(mean(timings.map((timing) => Math.log(timing.speedup))));
  const margin = (end: 0 | 1): number =>
    Math.hypot(...timings.map((timing) => Math.log(timing.interval[end] / timing.speedup))) / timings.length;
  return { speedup, interval: [speedup * Math.exp(-margin(0)), speedup * Math.exp(margin(1))] };
}
