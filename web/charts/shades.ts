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

/** Gives a score its step of a colour ramp by rank, so that one dreadful score does not make the rest look alike. */
export function shader(
  items: { score: number | null }[],
  direction: Direction,
  steps: number,
): (score: number) => number {
  const scores = [...new Set(ranked(items, direction))];
  const sign = direction === 'maximize' ? 1 : -1;
  const bounds = Array.from(
    { length: steps - 1 },
    (_, step) => scores[Math.floor(((step + 1) * scores.length) / steps)] ?? 0,
  );
  return (score) => {
    let step = 0;
    for (const bound of bounds) if (sign * (score - bound) >= 0) step++;
    return step;
  };
}
