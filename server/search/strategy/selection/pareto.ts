import { z } from 'zod';
import { fittestFirst, type Scored } from '../../history/candidate.ts';
import { covers, objectivesOf } from '../features.ts';
import { part, type Selection } from '../types.ts';

export interface Point {
  /** Higher is better in each. */
  values: number[];
}

function dominates(a: Point, b: Point): boolean {
  return covers(a.values, b.values) && !covers(b.values, a.values);
}

/** The sum over the objectives of the gap between a point's neighbours, as a share of the front's extent. */
export function crowdingDistances<Item extends Point>(front: Item[]): Map<Item, number> {
  const distances = new Map(front.map((point) => [point, 0]));
  for (const axis of front[0]?.values.keys() ?? []) {
    const valueOf = (point: Item | undefined): number => point?.values[axis] ?? NaN;
    const sorted = front.toSorted((a, b) => valueOf(a) - valueOf(b) || 0);
    const extent = valueOf(sorted.at(-1)) - valueOf(sorted[0]);
    sorted.forEach((point, index) => {
      const isEnd = index === 0 || index === sorted.length - 1;
      const gap = isEnd ? Infinity : (valueOf(sorted[index + 1]) - valueOf(sorted[index - 1])) / extent || 0;
      distances.set(point, (distances.get(point) ?? 0) + gap);
    });
  }
  return distances;
}

/** The order of NSGA-II: front by front, and within a front the least crowded first. Ties keep their order. */
export function crowdedOrder<Item extends Point>(points: Item[]): Item[] {
  const order: Item[] = [];
  for (let rest = points; rest.length > 0;) {
    const front = rest.filter((point) => !rest.some((other) => dominates(other, point)));
    const distances = crowdingDistances(front);
    order.push(...front.sort((a, b) => (distances.get(b) ?? 0) - (distances.get(a) ?? 0) || 0));
    rest = rest.filter((point) => !distances.has(point));
  }
  return order;
}

/** Tournaments by Pareto rank, over the score and the problem's objectives. Without any, the second is brevity. */
export const pareto = part({
  settings: {
    size: z.int().min(2).max(200).default(16),
    /** Contestants for each parent. */
    tournament: z.int().min(1).max(16).default(2),
  },
  create({ size, tournament }, { problem: { manifest } }): Selection {
    const isBare = Object.keys(manifest.objectives).length === 0;
    let archive: (Point & { member: Scored })[] = [];
    return {
      add(member) {
        const values = isBare ? [member.fitness, -member.length] : objectivesOf(member, manifest.objectives);
        const points = [{ member, values }, ...archive].sort((a, b) => fittestFirst(a.member, b.member));
        archive = crowdedOrder(points).slice(0, size);
      },
      select(count, random) {
        const rest = archive.map(({ member }) => member);
        const parents = Array.from({ length: Math.min(count, rest.length) }).flatMap(() =>
          rest.splice(Math.min(...random.sample([...rest.keys()], tournament)), 1),
        );
        return { parents, inspirations: [] };
      },
    };
  },
});
