type Inputs = Record<string, number>;

// EVOLVE-BLOCK-START
export function guess(columns: string[]): number[] {
  return [1, ...columns.map(() => 0)];
}

/** A straight line in each column, on a scale that is logarithmic for large values. */
export function formula(x: Inputs, c: number[]): number {
  return Object.values(x).reduce((sum, value, index) => sum + c[index + 1]! * Math.asinh(value), c[0]!);
}
// EVOLVE-BLOCK-END

/** Least squares, by the Levenberg-Marquardt method. */
export function fit(rows: Inputs[], targets: number[]): number[] {
  const dot = (a: number[], b: number[]): number => a.reduce((sum, value, index) => sum + value * b[index]!, 0);
  const errorsOf = (c: number[]): number[] => rows.map((x, index) => targets[index]! - formula(x, c));
  let constants = guess(Object.keys(rows[0]!));
  let errors = errorsOf(constants);
  for (let round = 0, damping = 1e-3; round < 200 && damping < 1e9; round++) {
    const slopes = constants.map((value, index) => {
      const step = 1e-6 * (Math.abs(value) || 1);
      return errorsOf(constants.with(index, value + step)).map((error, row) => (errors[row]! - error) / step);
    });
    // Each row of the normal equations ends with its right-hand side.
    const system = slopes.map((a) => [...slopes.map((b) => dot(a, b)), dot(a, errors)]);
    system.forEach((row, index) => (row[index] = row[index]! * (1 + damping) || 1));
    system.forEach((pivot, index) => {
      for (const row of system.filter((other) => other !== pivot)) {
        const factor = row[index]! / pivot[index]!;
        pivot.forEach((value, column) => (row[column]! -= factor * value));
      }
    });
    const trial = constants.map((value, index) => value + system[index]!.at(-1)! / system[index]![index]!);
    const trialErrors = errorsOf(trial);
    const better = dot(trialErrors, trialErrors) < dot(errors, errors);
    if (better) [constants, errors] = [trial, trialErrors];
    damping *= better ? 0.2 : 10;
  }
  return constants;
}
