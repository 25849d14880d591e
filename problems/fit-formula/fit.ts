/** Least squares, by the Levenberg-Marquardt method. */

const dot = (a: number[], b: number[]): number => a.reduce((sum, value, index) => sum + value * b[index]!, 0);

/** Changes the constants at the indices `free`, and stops after about `calls` calls of `errorsOf`. */
export function fit(errorsOf: (c: number[]) => number[], start: number[], free: number[], calls: number): number[] {
  let [constants, errors, damping] = [start, errorsOf(start), 1e-3];
  for (let gain = 1; free.length > 0 && calls > 0 && gain > 1e-7;) {
    const slopes = free.map((index) => {
      const step = 1e-6 * (Math.abs(constants[index]!) || 1);
      const moved = errorsOf(constants.with(index, constants[index]! + step));
      return moved.map((error, row) => (errors[row]! - error) / step);
    });
    calls -= free.length;
    // Each row of the normal equations ends with its right-hand side.
    const normal = slopes.map((a) => [...slopes.map((b) => dot(a, b)), dot(a, errors)]);
    for (gain = 0; !(gain > 0) && damping < 1e9; calls--) {
      const steps = solve(normal.map((row, index) => row.with(index, row[index]! * (1 + damping) || 1)));
      const trial = constants.map((value, index) => value + (steps[free.indexOf(index)] ?? 0));
      const trialErrors = errorsOf(trial);
      gain = 1 - dot(trialErrors, trialErrors) / dot(errors, errors);
      if (gain > 0) [constants, errors] = [trial, trialErrors];
      damping *= gain > 0 ? 0.1 : 10;
    }
  }
  return constants;
}

function solve(system: number[][]): number[] {
  system.forEach((pivot, index) => {
    for (const row of system.filter((other) => other !== pivot)) {
      const factor = row[index]! / pivot[index]!;
      pivot.forEach((value, column) => (row[column]! -= factor * value));
    }
  });
  return system.map((row, index) => row.at(-1)! / row[index]!);
}
