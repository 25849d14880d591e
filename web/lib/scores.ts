import { NOTHING, rounded } from './format.ts';
import type { Direction, LeaderboardEntry, ProblemSummary } from './types.ts';

export type PublishedFigure = ProblemSummary['records'][number];
export type ScoreFormat = (score: number | null | undefined) => string;

const LEAST_DIGITS = 5;
const MOST_DIGITS = 8;

/** Positive where `score` is the better of the two. */
export function gain(score: number, over: number, direction: Direction): number {
  return direction === 'maximize' ? score - over : over - score;
}

/**
 * Writes scores that stand together with the same decimals: few, but enough to tell any two apart in eight digits.
 * Records can differ in the seventh place, while most digits of most scores mean nothing.
 */
export function scoreFormat(together: (number | null | undefined)[]): ScoreFormat {
  const scores = [...new Set(together.filter((score) => typeof score === 'number'))];
  const sizes = scores.map(Math.abs).filter((size) => size > 0);
  const magnitude = sizes.length > 0 ? Math.floor(Math.log10(Math.min(...sizes))) : 0;
  const plain = magnitude >= -4 && Math.max(...sizes) < 1e15;
  const writer = (digits: number): ((score: number) => string) => {
    const decimals = scores.every(Number.isInteger) ? 0 : Math.max(0, digits - 1 - magnitude);
    // A seed may be far larger than the best, and would get the best's decimals on top of its own digits.
    const room = (score: number): number => Math.max(0, MOST_DIGITS - 1 - Math.floor(Math.log10(Math.abs(score))));
    if (plain) return (score) => score.toFixed(Math.min(decimals, room(score)));
    return (score) => (score === 0 ? '0' : score.toExponential(digits - 1));
  };
  const distinct = (digits: number): number => new Set(scores.map(writer(digits))).size;
  const all = distinct(MOST_DIGITS);
  let digits = LEAST_DIGITS;
  while (digits < MOST_DIGITS && distinct(digits) < all) digits++;
  const write = writer(digits);
  return (score) => (typeof score === 'number' ? write(score) : NOTHING);
}

/** A skewed interval is shown by its longer side. */
export function margin(score: number, [low, high]: [number, number]): string {
  return `± ${rounded(Math.max(high - score, score - low), 2)}`;
}

/** The figures that were measured on the problem's own data, best first. No other can be set against a score. */
export function comparable({ records, direction }: Pick<ProblemSummary, 'records' | 'direction'>): PublishedFigure[] {
  return records.filter(({ on }) => on === undefined).sort((a, b) => gain(b.score, a.score, direction));
}

/** Plateaus would fill the board with one score, so the first of those that are written alike stands for the rest. */
export function foldTies(entries: LeaderboardEntry[], format: ScoreFormat): (LeaderboardEntry & { equals: number })[] {
  return entries.flatMap((entry) => {
    const [first, ...equals] = entries.filter(({ score }) => format(score) === format(entry.score));
    return first === entry ? [{ ...entry, equals: equals.length }] : [];
  });
}

/** How a score stands against a published one. Rounding in the published digits is not a lead. */
export function distance(score: number, figure: PublishedFigure, direction: Direction): string {
  const lead = gain(score, figure.score, direction);
  const decimals = /\.(\d+)$/.exec(String(figure.score))?.[1]?.length;
  if (lead === 0) return 'Equal to';
  if (decimals !== undefined && decimals >= 3 && Math.abs(lead) <= 0.5 * 10 ** -decimals) return 'Rounds to';
  return `${rounded(Math.abs(lead))} ${lead > 0 ? 'better than' : 'short of'}`;
}
