import type { Result } from '../../worker/job.ts';
import type { Distortion } from './probes/programs.ts';

export type Scored = Result & { score: number };

/** What a check saw. */
export interface Measurements {
  seed: Scored;
  /** The seed again, on the same seed value. */
  repeats: Result[];
  /** The seed, on other seed values. */
  fresh: Result[];
  /** The seed, on each screening stage in the manifest's order. */
  stages: Scored[];
  /** The seed, on the test split, where the problem has one. */
  heldOut: Scored | undefined;
  probes: Map<Distortion, Result>;
}

/** Scores this close differ by rounding alone. */
export const ROUNDING = 1e-12;

export function scoresOf(results: Result[]): number[] {
  return results.flatMap(({ score }) => score ?? []);
}

export function allAlike(results: Result[]): boolean {
  const [first = 0, ...others] = scoresOf(results);
  return (
    others.length === results.length - 1 &&
    others.every((score) => Math.abs(score - first) <= ROUNDING * Math.abs(first))
  );
}

/** The first evaluation may have waited for a sandbox to start. */
export function millisecondsOf({ seed, repeats }: Pick<Measurements, 'seed' | 'repeats'>): number {
  return Math.min(...[seed, ...repeats].map(({ milliseconds }) => milliseconds));
}
