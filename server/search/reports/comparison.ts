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

export interface Estimate {
  mean: number;
  interval: [number, number] | null;
}

function estimate(values: number[]): Estimate | null {
  return values.length === 0 ? null : { mean: mean(values), interval: values.length > 1 ? intervalOf(values) : null };
}

/** The best so far along one axis, averaged over searches. One that ended earlier keeps its last best. */
export function curveOf(courses: Course[], axis: keyof Spent): (Estimate & { at: number })[] {
  const end = Math.max(0, ...courses.map(({ search }) => search.usage[axis] ?? 0));
  if (end === 0) return [];
  return Array.from({ length: POINTS + 1 }, (_, index) => (index === POINTS ? end : (end * index) / POINTS)).flatMap(
    (at) => {
      const scores = courses.flatMap(
        ({ champions }) => (champions.findLast(({ spent }) => (spent[axis] ?? 0) <= at) ?? champions[0])?.score ?? [],
      );
      const point = estimate(scores);
      return point ? { at, ...point } : [];
    },
  );
}

export function finalOf(courses: Course[]): Estimate | null {
  return estimate(courses.flatMap(({ search }) => search.best?.score ?? []));
}

/** The gain over the control's search of the same seed. */
export function gainOver(control: Course[], courses: Course[], direction: Direction): Estimate | null {
  const gains = courses.flatMap(({ search }) => {
    const twin = control.find((other) => other.search.seed === search.seed && other.search !== search)?.search;
    return search.best && twin?.best ? signed(search.best.score - twin.best.score, direction) : [];
  });
  return estimate(gains);
}
