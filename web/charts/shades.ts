import type { Direction } from '../lib/types.ts';

const SAMPLE = 1000;

/** An even sample of the scores, worst first. */
export function ranked(items: { score: number | null }[], direction: Direction): number[] {
  const scores: number[] = [];
  const step = Math.max(1, items.length / SAMPLE);
  for (let at = 0; at < items.length; at += step) {
    const score = items[Math.floor(at)]?.score;
    if (typeof score === 'number') scores.push(score);
  }
  return scores.sort((a, b) => (direction === 'maximize' ? a - b : b - a));
}

/** The scores at which each of some steps but the first begins. */
function boundsOf(worstFirst: number[], steps: number): number[] {
  const at = (step: number): number => Math.floor(((step + 1) * worstFirst.length) / steps);
  return Array.from({ length: steps - 1 }, (_, step) => worstFirst[at(step)] ?? 0);
}

/**
 * Gives a score its step of a colour ramp by rank, so that one dreadful score does not make the rest look alike. There
 * are many more ways to be worse than the seed than better, so once it is beaten those share the lowest steps.
 */
export function shader(
  items: { score: number | null }[],
  direction: Direction,
  steps: number,
  seedScore?: number | null,
): (score: number) => number {
  const scores = [...new Set(ranked(items, direction))];
  const sign = direction === 'maximize' ? 1 : -1;
  const par = scores.findIndex((score) => sign * (score - (seedScore ?? NaN)) >= 0);
  const low = Math.floor(steps / 3);
  const bounds =
    par > 0 && par < scores.length - 1
      ? [...boundsOf(scores.slice(0, par), low), scores[par] ?? 0, ...boundsOf(scores.slice(par), steps - low)]
      : boundsOf(scores, steps);
  return (score) => {
    let step = 0;
    for (const bound of bounds) if (sign * (score - bound) >= 0) step++;
    return step;
  };
}
