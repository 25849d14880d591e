import type { Context, Verdict } from 'ramify/evaluator';

interface Program {
  construct(order: number): unknown;
}

interface Params {
  order: number;
  divisor: number;
}

export function evaluate(program: Program, { params: { order, divisor } }: Context<Program, Params>): Verdict {
  const answer = program.construct(order);
  const hasOrder = (value: unknown): value is number[] =>
    (Array.isArray(value) || ArrayBuffer.isView(value)) && (value as unknown[]).length === order;
  if (!hasOrder(answer)) return { invalid: `construct() must return an array of exactly ${order} rows.` };
  const rows: number[][] = [];
  for (const row of answer as unknown[]) {
    if (!hasOrder(row)) return { invalid: `Row ${rows.length} must be an array of ${order} entries.` };
    const column = [...row].findIndex((entry) => entry !== 1 && entry !== -1);
    if (column >= 0) return { invalid: `The entry in row ${rows.length}, column ${column} must be exactly 1 or -1.` };
    rows.push([...row]);
  }

  const volume = absoluteDeterminant(rows);
  const products = rows.flatMap((a, index) =>
    rows.slice(0, index).map((b) => Math.abs(a.reduce((sum, entry, column) => sum + entry * b[column]!, 0))),
  );
  const pairsAt = (product: number): number => products.filter((other) => other === product).length;
  const tally = [...new Set(products)].sort((a, b) => a - b).map((product) => `${pairsAt(product)} at ${product}`);
  return {
    score: Number(volume) / divisor,
    metrics: { tightShare: pairsAt(order % 2) / products.length, largestProduct: Math.max(...products) },
    feedback: `|det| = ${volume}. Pairs of rows, by the size of their inner product: ${tally.join(', ')}.`,
    picture: draw(rows),
    artifact: rows,
  };
}

/** Bareiss's elimination, in which every division is exact. In doubles the last digits would be wrong. */
function absoluteDeterminant(matrix: number[][]): bigint {
  let rows = matrix.map((row) => row.map(BigInt));
  let previous = 1n;
  while (rows.length > 0) {
    const pivotRow = rows.find(([first]) => first !== 0n);
    if (!pivotRow) return 0n;
    const pivot = pivotRow[0]!;
    rows = rows
      .filter((row) => row !== pivotRow)
      .map((row) => row.map((entry, column) => (entry * pivot - row[0]! * pivotRow[column]!) / previous).slice(1));
    previous = pivot;
  }
  return previous < 0n ? -previous : previous;
}

function draw(rows: number[][]): string {
  const cells = rows.flatMap((row, y) => row.map((entry, x) => (entry > 0 ? `M${x} ${y}.5h1` : '')));
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-1 -1 ${rows.length + 2} ${rows.length + 2}">
<rect x="-1" y="-1" width="100%" height="100%" fill="#f8fafc"/><path d="${cells.join('')}" stroke="#1d4ed8"/></svg>`;
}
