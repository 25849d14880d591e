export interface Shape {
  rows: number;
  columns: number;
  lowest: number;
}

export type Regression = [columns: Float64Array[], y: Float64Array, penalties: number[]];

const TRUE_COLUMNS = 12;

/** Each column leans on the one before it, and y is a noisy sum of a few of them. */
export function regression(shape: Shape, steps: number, random: () => number): Regression {
  const normal = (): number => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const noise = (): Float64Array => new Float64Array(shape.rows).map(normal);
  const correlation = 0.4 + 0.2 * random();
  const columns = [standardised(noise())];
  while (columns.length < shape.columns) {
    columns.push(standardised(add(noise(), columns.at(-1)!, correlation / Math.sqrt(1 - correlation ** 2))));
  }
  const sum = noise();
  for (let k = 0; k < TRUE_COLUMNS; k++) add(sum, columns[Math.floor(random() * columns.length)]!, normal());
  const y = standardised(sum);
  const first = Math.max(...columns.map((column) => Math.abs(meanProduct(column, y))));
  return [columns, y, Array.from({ length: steps }, (_, step) => first * shape.lowest ** (step / (steps - 1)))];
}

export function objective([columns, y]: Regression, penalty: number, b: ArrayLike<number>): number {
  const residual = y.slice();
  let size = 0;
  columns.forEach((column, j) => {
    if (b[j] !== 0) add(residual, column, -b[j]!);
    size += Math.abs(b[j]!);
  });
  return meanProduct(residual, residual) / 2 + penalty * size;
}

function add(sum: Float64Array, values: Float64Array, weight: number): Float64Array {
  for (let i = 0; i < sum.length; i++) sum[i]! += weight * values[i]!;
  return sum;
}

function meanProduct(a: Float64Array, b: Float64Array): number {
  return a.reduce((sum, value, i) => sum + value * b[i]!, 0) / a.length;
}

function standardised(values: Float64Array): Float64Array {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const centred = values.map((value) => value - mean);
  const scale = Math.sqrt(meanProduct(centred, centred));
  return centred.map((value) => value / scale);
}
