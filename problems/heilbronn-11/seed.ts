// EVOLVE-BLOCK-START
/** Points round a slightly bent ring. */
export function construct(count = 11): [x: number, y: number][] {
  const inradius = Math.sqrt(3) / 6;
  const ring = Array.from({ length: count }, (_, index): [number, number] => {
    const angle = (2 * Math.PI * index) / count + 0.1;
    const reach = 1 - 0.02 * Math.sin(3 * angle) + 0.01 * Math.cos(2 * angle);
    return [reach * Math.cos(angle), reach * Math.sin(angle)];
  });
  // The largest scale at which the ring fits.
  const extent = Math.max(...ring.map(([x, y]) => Math.max(-y, (Math.sqrt(3) * Math.abs(x) + y) / 2)));
  const scale = (inradius - 1e-12) / extent;
  return ring.map(([x, y]) => [0.5 + scale * x, inradius + scale * y]);
}
// EVOLVE-BLOCK-END
