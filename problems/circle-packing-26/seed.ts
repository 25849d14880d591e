type Circle = [x: number, y: number, r: number];

// EVOLVE-BLOCK-START
/** Centres on a grid. Each circle in turn then grows until it touches something. */
export function construct(count = 26): Circle[] {
  const columns = Math.ceil(Math.sqrt(count));
  const rows = Math.ceil(count / columns);
  const circles = Array.from({ length: count }, (_, index): Circle => {
    const column = index % columns;
    const row = Math.floor(index / columns);
    return [(column + 0.5 + 0.1 * (row % 2)) / columns, (row + 0.5) / rows, 0];
  });
  for (const share of [0.4, 0.8]) for (const circle of circles) circle[2] = share * room(circle, circles);
  for (const circle of circles) circle[2] = Math.max(0, room(circle, circles) - 1e-12);
  return circles;
}

/** The largest radius that `circle` could have where it stands. */
function room(circle: Circle, circles: Circle[]): number {
  const [x, y] = circle;
  const others = circles.filter((other) => other !== circle).map(([u, v, r]) => Math.hypot(x - u, y - v) - r);
  return Math.min(x, y, 1 - x, 1 - y, ...others);
}
// EVOLVE-BLOCK-END
