type Point = [x: number, y: number];

// EVOLVE-BLOCK-START
/** How unattractive a city is as the next stop. Outlying cities get a small discount, lest they be left for last. */
function cost(step: number, fromCentre: number, fromStart: number, progress: number): number {
  return step - 0.05 * fromCentre - 0.02 * fromStart * (1 - progress);
}

/** Nearest neighbour: from the first city, go on to the cheapest one not yet visited. */
export function tour(points: Point[]): number[] {
  const between = ([x, y]: Point, [u, v]: Point): number => Math.sqrt((x - u) ** 2 + (y - v) ** 2);
  const mean = (axis: 0 | 1): number => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
  const centre: Point = [mean(0), mean(1)];
  const left = [...points.keys()];
  const order = left.splice(0, 1);
  while (left.length > 0) {
    const here = points[order.at(-1)!]!;
    const costs = left.map((city) => {
      const there = points[city]!;
      const progress = order.length / points.length;
      return cost(between(here, there), between(centre, there), between(points[0]!, there), progress);
    });
    const cheapest = costs.reduce((best, value, index) => (value < costs[best]! ? index : best), 0);
    order.push(...left.splice(cheapest, 1));
  }
  return order;
}
// EVOLVE-BLOCK-END
