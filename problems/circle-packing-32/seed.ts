// EVOLVE-BLOCK-START
/** Centres along a spiral, each with half the distance to its nearest neighbour as its radius. */
export function construct(count = 32): [x: number, y: number, r: number][] {
  const centres = Array.from({ length: count }, (_, index): [number, number] => {
    const angle = 2.4 * index + 0.3;
    const reach = 0.46 * ((index + 0.5) / count) ** 0.5;
    return [0.5 + reach * Math.cos(angle), 0.5 + reach * Math.sin(angle)];
  });
  return centres.map(([x, y], index) => {
    const nearest = Math.min(...centres.map(([u, v], other) => (other === index ? 1 : Math.hypot(x - u, y - v))));
    return [x, y, Math.min(nearest / 2, x, y, 1 - x, 1 - y) - 1e-12];
  });
}
// EVOLVE-BLOCK-END
