import type { Manifest } from './manifest.ts';
import { each } from './repository.ts';

interface Measured {
  score: number | null;
  interval: [number, number] | null;
}

/**
 * Whether one program is better than the seed by more than noise explains. A repository's speed-up is set against 1,
 * which is what the starting point truly has.
 */
export function isRealGain(seed: Measured, best: Measured, { direction, repository }: Manifest): boolean {
  if (best.score === null || seed.score === null) return false;
  if (each(repository?.time).length > 0) return (best.interval?.[0] ?? 0) > 1;
  const margins = [seed, best].map(({ interval }) => (interval ? (interval[1] - interval[0]) / 2 : 0));
  return (direction === 'maximize' ? 1 : -1) * (best.score - seed.score) > Math.hypot(...margins);
}

/** Splits the line from the seed to the best after each champion. A step's last candidate is the one that gained. */
export function improvingSteps<Each extends { champion: boolean }>([, ...line]: Each[]): Each[][] {
  const ends = line.flatMap(({ champion }, index) => (champion || index === line.length - 1 ? index + 1 : []));
  return ends.map((end, step) => line.slice(ends[step - 1] ?? 0, end));
}
