// EVOLVE-BLOCK-START
/** How early a vector is offered to the set. */
function priority(vector: number[]): number {
  const count = (digit: number): number => vector.filter((entry) => entry === digit).length;
  return 1.0 * count(0) + 0.8 * count(1) + 0.1 * count(2) ** 2 - 0.9 * count(2);
}
// EVOLVE-BLOCK-END

export function construct(dimension = 8): number[][] {
  const vectors = Array.from({ length: 3 ** dimension }, (_, index) =>
    Array.from(index.toString(3).padStart(dimension, '0'), Number),
  );
  const priorities = vectors.map((vector) => priority([...vector]));
  const ruledOut = new Uint8Array(vectors.length);
  const cap: number[][] = [];
  for (const index of [...vectors.keys()].sort((a, b) => priorities[b]! - priorities[a]! || a - b)) {
    if (ruledOut[index]) continue;
    const vector = vectors[index]!;
    for (const other of cap)
      ruledOut[vector.reduce((third, x, axis) => 3 * third + ((6 - x - other[axis]!) % 3), 0)] = 1;
    cap.push(vector);
  }
  return cap;
}
