export type Point = [x: number, y: number];

export interface Instance {
  name: string;
  points: Point[];
  /** The integer cost of an edge, from the square of its Euclidean length. */
  weight(squared: number): number;
  optimum?: number;
}

/** TSPLIB's edge weight types that grow with the distance in the plane, so that points are all a program needs. */
export const WEIGHTS = {
  EUC_2D: (squared: number) => Math.round(Math.sqrt(squared)),
  CEIL_2D: (squared: number) => Math.ceil(Math.sqrt(squared)),
  ATT: (squared: number) => Math.ceil(Math.sqrt(squared / 10)),
};

export function edge({ points, weight }: Instance, from: number, to: number): number {
  const dx = points[from]![0] - points[to]![0];
  const dy = points[from]![1] - points[to]![1];
  return weight(dx * dx + dy * dy);
}

export function lengthOf(instance: Instance, order: number[]): number {
  return order.reduce((sum, city, stop) => sum + edge(instance, order.at(stop - 1)!, city), 0);
}

/** Why `order` is not a tour of `count` cities that are numbered from `first`. */
export function faultOf(order: unknown, count: number, first = 0): string | undefined {
  if (!Array.isArray(order) && !ArrayBuffer.isView(order)) return `expected an array of cities, not ${typeof order}`;
  const stops = order as number[];
  if (stops.length !== count) return `expected ${count} stops, without the return to the start, not ${stops.length}`;
  const seen = new Set<number>();
  for (const [stop, city] of [...stops].entries()) {
    if (!Number.isInteger(city) || city < first || city >= first + count)
      return `stop ${stop} is not an integer from ${first} to ${first + count - 1}`;
    if (seen.has(city)) return `city ${city} is visited twice`;
    seen.add(city);
  }
  return undefined;
}

const SIDE = 10_000;

/** Two instances of each size: cities spread evenly, and cities gathered round a few towns. */
export function generate(sizes: number[], random: () => number): Instance[] {
  const anywhere = (): Point => [Math.round(SIDE * random()), Math.round(SIDE * random())];
  const near = (value: number): number => value + Math.round(0.1 * SIDE * (random() - random()));
  return sizes.flatMap((size) => {
    const towns = Array.from({ length: Math.ceil(size / 12) }, anywhere);
    const inTown = (): Point => towns[Math.floor(random() * towns.length)]!.map(near) as Point;
    return [
      { name: `uniform${size}`, points: Array.from({ length: size }, anywhere), weight: WEIGHTS.EUC_2D },
      { name: `clustered${size}`, points: Array.from({ length: size }, inTown), weight: WEIGHTS.EUC_2D },
    ];
  });
}
