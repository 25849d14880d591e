type Point = [x: number, y: number];
type Circle = [x: number, y: number, r: number];

// EVOLVE-BLOCK-START
/** Centres along a spiral that is stretched a little towards the corners. */
export function construct(count = 32): Circle[] {
  const centres = Array.from({ length: count }, (_, index): Point => {
    const angle = 2.4 * index + 0.3;
    const stretch = Math.max(Math.abs(Math.cos(angle)), Math.abs(Math.sin(angle))) ** -0.2;
    const reach = 0.44 * stretch * ((index + 0.5) / count) ** 0.5;
    return [0.5 + reach * Math.cos(angle), 0.5 + reach * Math.sin(angle)];
  });
  return around(centres);
}
// EVOLVE-BLOCK-END

/** Valid circles for any centres: each reaches the wall, or half way to its nearest neighbour. */
function around(points: Point[]): Circle[] {
  const centres = points.map((point) => point.map((value) => Math.min(1, Math.max(0, value || 0))) as Point);
  return centres.map(([x, y], index) => {
    const nearest = Math.min(...centres.map(([u, v], other) => (other === index ? 1 : Math.hypot(x - u, y - v))));
    return [x, y, Math.max(0, Math.min(nearest / 2, x, y, 1 - x, 1 - y) - 1e-15)];
  });
}
