import { edge, type Instance } from './instance.ts';

/** Large instances get fewer rounds, and so a looser bound, so that the time goes to the program. */
const ROUNDS = 150;
const EDGES_IN_ALL = 2e7;

/**
 * The Held-Karp lower bound. A tour is a 1-tree in which every city has two edges, and a toll at each city changes all
 * tours alike. So the lightest 1-tree under any tolls is a bound, and tolls that push the degrees towards 2 tighten it.
 * It depends on the instance alone: no program can move its own yardstick.
 */
export function lowerBound(instance: Instance): number {
  const count = instance.points.length;
  const rounds = Math.min(ROUNDS, Math.ceil(EDGES_IN_ALL / count ** 2));
  const tolls = new Float64Array(count);
  const drift = new Float64Array(count);
  let best = 0;
  for (let round = 0; round < rounds; round++) {
    const { weight, degrees } = lightestOneTree(instance, tolls);
    best = Math.max(best, weight - 2 * tolls.reduce((sum, toll) => sum + toll, 0));
    for (const [city, degree] of degrees.entries()) drift[city] = 0.8 * drift[city]! + 0.2 * (degree - 2);
    const pace = Math.sqrt(drift.reduce((sum, value) => sum + value * value, 0) / count) || 1;
    // Steps shrink to a hundredth of a mean edge. The more rounds there are to settle in, the larger they start.
    const step = (best / count / 100) * rounds ** (1 - round / rounds);
    for (const [city, value] of drift.entries()) tolls[city]! += (step * value) / pace;
  }
  // Lengths are integers; the margin is for rounding in the tolls.
  return Math.ceil(best * (1 - 1e-12));
}

/** Prim's spanning tree over all cities but the first, and the first city's two lightest edges. */
function lightestOneTree(instance: Instance, tolls: Float64Array): { weight: number; degrees: Int32Array } {
  const cost = (from: number, to: number): number => edge(instance, from, to) + tolls[from]! + tolls[to]!;
  const degrees = new Int32Array(tolls.length);
  let weight = 0;
  const join = (from: number, to: number): void => {
    weight += cost(from, to);
    degrees[from]!++;
    degrees[to]!++;
  };

  const cities = [...tolls.keys()].slice(1);
  for (const city of cities.toSorted((a, b) => cost(0, a) - cost(0, b)).slice(0, 2)) join(0, city);

  const outside = cities.slice(1).map((city) => ({ city, link: 1, price: Infinity }));
  for (let newest = 1; outside.length > 0;) {
    let nearest = outside[0]!;
    for (const entry of outside) {
      const price = cost(newest, entry.city);
      if (price < entry.price) {
        entry.price = price;
        entry.link = newest;
      }
      if (entry.price < nearest.price) nearest = entry;
    }
    join(nearest.link, nearest.city);
    outside.splice(outside.indexOf(nearest), 1);
    newest = nearest.city;
  }
  return { weight, degrees };
}
