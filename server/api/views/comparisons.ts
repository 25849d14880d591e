import type { Direction } from '../../problems/manifest.ts';
import {
  armOf,
  CONTROL,
  curveOf,
  estimateOf,
  finalOf,
  gainsOver,
  isOpen,
  rankOf,
  splitOf,
  type Course,
} from '../../search/reports/comparison.ts';
import { haveSameBudget, verdictOn } from '../../search/reports/verdict.ts';
import type { SearchRow } from '../../store/schema.ts';
import type { SearchListing } from '../../store/searches.ts';
import { Axis, type Comparison, type Curves, type Scores } from '../schemas/comparisons.ts';
import { searchView } from './searches.ts';

export function curvesView(courses: Course[], direction: Direction, by: 'strategy' | 'search'): Curves {
  const searches = courses.map(({ search }) => search);
  const nameOf = (search: SearchRow): string => (by === 'strategy' ? armOf(search) : search.id);
  const named = (name: string): SearchRow[] => searches.filter((search) => nameOf(search) === name);
  const names = [...new Set(searches.map(nameOf))];
  const control = searches.filter((search) => armOf(search) === CONTROL);
  const rankedBy = splitOf(searches);
  const groups = names.map((name) => {
    const own = named(name);
    const ownCourses = courses.filter(({ search }) => own.includes(search));
    const curves = Object.fromEntries(Axis.options.map((axis) => [axis, curveOf(ownCourses, axis)]));
    const scoresOn = (split: Curves['rankedBy']): Scores => ({
      final: finalOf(own, { split, direction }),
      overControl: estimateOf(gainsOver(control, own, { split, direction })),
    });
    return {
      name,
      searches: own.map(({ id }) => id),
      curves: curves as Curves['groups'][number]['curves'],
      ...scoresOn('train'),
      heldOut: rankedBy === 'test' ? scoresOn('test') : null,
      rank: rankOf(own, names.map(named), { split: rankedBy, direction }),
    };
  });
  return { direction, rankedBy, ended: !searches.some(isOpen), sameBudget: haveSameBudget(searches), groups };
}

export function comparisonView(id: string, listings: SearchListing[], curves: Curves): Comparison {
  const searches = listings.map(({ search }) => search);
  return {
    id,
    running: searches.some(({ status }) => status === 'running'),
    verdict: verdictOn(searches, { split: curves.rankedBy, direction: curves.direction }),
    ...curves,
    searches: listings.map(searchView),
  };
}
