import { intervalOf, mean } from '../../../worker/statistics.ts';
import type { Direction } from '../../problems/manifest.ts';
import type { CandidateRow, SearchRow } from '../../store/schema.ts';
import type { Spent } from '../../store/values.ts';
import { signed } from '../history/candidate.ts';

/** The strategy that the others are measured against. */
export const CONTROL = 'best-of-n';

const POINTS = 50;

/** A search, with its champions in order. */
export interface Course {
  search: SearchRow;
  champions: CandidateRow[];
}

/** What searches are measured by. */
export interface Measure {
  split: 'train' | 'test';
  direction: Direction;
}

export interface Estimate {
  mean: number;
  interval: [number, number] | null;
}

export function estimateOf(values: number[]): Estimate | null {
  return values.length === 0 ? null : { mean: mean(values), interval: values.length > 1 ? intervalOf(values) : null };
}

/** In a comparison, the label tells variants of one strategy apart. */
export function armOf({ comparison, label, strategy }: SearchRow): string {
  return comparison === null ? strategy : (label ?? strategy);
}

export function isOpen({ status }: SearchRow): boolean {
  return status === 'running' || status === 'paused';
}

/** Candidates of release 0.1.0 hold no count of calls, so theirs is taken to have grown in step with the candidates. */
function spentOn(axis: keyof Spent, { spent }: CandidateRow, { usage }: SearchRow): number {
  return spent[axis] ?? (axis === 'calls' ? (usage.calls * spent.candidates) / Math.max(1, usage.candidates) : 0);
}

/** The best so far along one axis, averaged over searches. One that ended earlier keeps its last best. */
export function curveOf(courses: Course[], axis: keyof Spent): (Estimate & { at: number })[] {
  const end = Math.max(0, ...courses.map(({ search }) => search.usage[axis] ?? 0));
  if (end === 0) return [];
  return Array.from({ length: POINTS + 1 }, (_, index) => (index === POINTS ? end : (end * index) / POINTS)).flatMap(
    (at) => {
      const scores = courses.flatMap(
        ({ search, champions }) =>
          (champions.findLast((champion) => spentOn(axis, champion, search) <= at) ?? champions[0])?.score ?? [],
      );
      const point = estimateOf(scores);
      return point ? { at, ...point } : [];
    },
  );
}

/** The held-out split, where there is one. */
export function splitOf(searches: SearchRow[]): Measure['split'] {
  return searches.some(({ first, best }) => typeof (best?.testScore ?? first?.testScore) === 'number')
    ? 'test'
    : 'train';
}

export function failsHeldOut({ best }: SearchRow): boolean {
  return best?.testScore === null && !best.isUntested;
}

/** A best that fails on the held-out split counts as the seed. To leave it out would reward the failure. */
function scoreOf(search: SearchRow, { split }: Measure): number | undefined {
  if (split === 'train') return search.best?.score;
  return (failsHeldOut(search) ? search.first : search.best)?.testScore ?? undefined;
}

export function finalOf(searches: SearchRow[], measure: Measure): Estimate | null {
  return estimateOf(searches.flatMap((search) => scoreOf(search, measure) ?? []));
}

/** The gain of each search over the rival's search of the same seed. */
export function gainsOver(rivals: SearchRow[], searches: SearchRow[], measure: Measure): number[] {
  return searches.flatMap((search) => {
    const twin = rivals.find((other) => other.seed === search.seed && other !== search);
    const [own, theirs] = [scoreOf(search, measure), twin && scoreOf(twin, measure)];
    return own === undefined || theirs === undefined ? [] : signed(own - theirs, measure.direction);
  });
}

/** The place of one group among all, by its mean score, from 1. Equal means share a place. */
export function rankOf(own: SearchRow[], groups: SearchRow[][], measure: Measure): number {
  const fitnessOf = (searches: SearchRow[]): number => {
    const final = finalOf(searches, measure);
    return final ? signed(final.mean, measure.direction) : -Infinity;
  };
  return 1 + groups.filter((other) => fitnessOf(other) > fitnessOf(own)).length;
}
