type Inputs = Record<string, number>;

// EVOLVE-BLOCK-START
export function formula(x: Inputs, c: number[]): number {
  // A straight line in each column, on a scale that is logarithmic for large values.
  return Object.keys(x)
    .sort()
    .reduce((sum, column, index) => sum + c[index + 1]! * Math.asinh(x[column]!), c[0]!);
}
// EVOLVE-BLOCK-END

/** If the formula uses `c`, a download has the fitted values here. */
const FITTED: number[] = [];

export function predict(row: Inputs): number {
  return formula(row, FITTED);
}
