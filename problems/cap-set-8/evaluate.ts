import type { Context, Verdict } from 'ramify/evaluator';

interface Program {
  construct(dimension: number): unknown;
}

export function evaluate(
  program: Program,
  { params: { dimension } }: Context<Program, { dimension: number }>,
): Verdict {
  const answer = program.construct(dimension);
  const space = 3 ** dimension;
  if (!Array.isArray(answer) || answer.length < 1 || answer.length > space)
    return { invalid: `construct() must return an array of vectors: at least one, and there are only ${space}.` };

  const vectors: number[][] = [];
  const members = new Set<number>();
  /** For each vector of the space, how many pairs of members rule it out. */
  const blocks = new Uint32Array(space);
  for (const item of answer) {
    const isList = Array.isArray(item) || ArrayBuffer.isView(item);
    const vector: number[] = isList && (item as number[]).length === dimension ? [...(item as number[])] : [NaN];
    if (!vector.every((entry) => entry === 0 || entry === 1 || entry === 2))
      return { invalid: `Vector ${vectors.length} must be an array of ${dimension} entries, each 0, 1 or 2.` };
    const index = indexOf(vector);
    if (members.has(index)) return { invalid: `The vector ${vector.join('')} is listed twice.` };
    if (blocks[index]) {
      const first = vectors.find((other) => members.has(third(vector, other)))!;
      const second = third(vector, first).toString(3).padStart(dimension, '0');
      return { invalid: `The vectors ${first.join('')}, ${second} and ${vector.join('')} lie on a line.` };
    }
    for (const other of vectors) blocks[third(vector, other)]!++;
    members.add(index);
    vectors.push(vector);
  }

  const outsidersWith = (pairs: number): number =>
    blocks.filter((n, index) => n === pairs && !members.has(index)).length;
  const weights = vectors.map((vector) => vector.filter((entry) => entry !== 0).length);
  const byWeight = Array.from({ length: dimension + 1 }, (_, weight) => weights.filter((w) => w === weight).length);
  return {
    score: vectors.length,
    metrics: { meanWeight: weights.reduce((sum, weight) => sum + weight) / weights.length, addable: outsidersWith(0) },
    feedback:
      `Members by their number of non-zero entries, from 0 to ${dimension}: ${byWeight.join(', ')}. Of the other ` +
      `vectors, ${outsidersWith(0)} could be added, and ${outsidersWith(1)} are ruled out by a single pair.`,
    picture: draw([...members], dimension),
    artifact: vectors,
  };
}

/** A vector read as a number in base 3. */
function indexOf(vector: number[]): number {
  return vector.reduce((index, entry) => 3 * index + entry, 0);
}

/** The index of the vector that completes the line through two others. */
function third(a: number[], b: number[]): number {
  return indexOf(a.map((entry, axis) => (6 - entry - b[axis]!) % 3));
}

/** The first half of the coordinates picks the row, and the second half the column. */
function draw(members: number[], dimension: number): string {
  const width = 3 ** Math.ceil(dimension / 2);
  const height = 3 ** dimension / width;
  const cells = members.map((index) => `M${index % width} ${Math.floor(index / width)}.5h1`);
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-1 -1 ${width + 2} ${height + 2}">
<rect x="-1" y="-1" width="100%" height="100%" fill="#f8fafc"/><path d="${cells.join('')}" stroke="#1d4ed8"/></svg>`;
}
