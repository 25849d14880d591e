type Circle = [x: number, y: number, r: number];

// EVOLVE-BLOCK-START
/** Equal circles on a grid. */
export function construct(count = 26): Circle[] {
  const columns = 6;
  const circles = Array.from({ length: count }, (_, index): Circle => {
    const column = index % columns;
    const row = Math.floor(index / columns);
    return [0.09 + 0.16 * column + 0.02 * (row % 2), 0.1 + 0.19 * row, 0.08];
  });
  return fitted(circles);
}
// EVOLVE-BLOCK-END

/** Makes any circles valid: each in turn takes the largest radius that the walls and the others leave it. */
function fitted(wishes: Circle[]): Circle[] {
  const circles = wishes.map((wish) => wish.map((value) => Math.min(1, Math.max(0, value || 0))) as Circle);
  // The first pass removes overlaps, the second hands out what that has freed.
  for (const circle of [...circles, ...circles]) {
    const [x, y] = circle;
    const others = circles.filter((other) => other !== circle).map(([u, v, r]) => Math.hypot(x - u, y - v) - r);
    circle[2] = Math.max(0, Math.min(x, y, 1 - x, 1 - y, ...others) - 1e-15);
  }
  return circles;
}
