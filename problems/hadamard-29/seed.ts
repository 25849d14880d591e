// EVOLVE-BLOCK-START
/** A circulant matrix: each row is the one above, moved on by a place. The first row holds the signs of a chirp. */
export function construct(order = 29): number[][] {
  const first = Array.from({ length: order }, (_, k) => (Math.sin(0.11 * k * k + 0.3 * k + 0.5) > -0.2 ? 1 : -1));
  return first.map((_, row) => first.map((_, column) => first[(column - row + order) % order]!));
}
// EVOLVE-BLOCK-END
