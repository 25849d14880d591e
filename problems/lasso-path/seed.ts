// EVOLVE-BLOCK-START
/** Cyclic coordinate descent over all columns. Each penalty starts from the solution of the one before. */
export function solvePath(columns: Float64Array[], y: Float64Array, penalties: number[]): Float64Array[] {
  const n = y.length;
  const b = new Float64Array(columns.length);
  const residual = y.slice();
  return penalties.map((penalty) => {
    let largestStep = Infinity;
    while (largestStep > 1e-5) {
      largestStep = 0;
      for (let j = 0; j < columns.length; j++) {
        const column = columns[j]!;
        let product = 0;
        for (let i = 0; i < n; i++) product += column[i]! * residual[i]!;
        const free = b[j]! + product / n;
        const step = Math.sign(free) * Math.max(0, Math.abs(free) - penalty) - b[j]!;
        if (step === 0) continue;
        b[j]! += step;
        for (let i = 0; i < n; i++) residual[i]! -= step * column[i]!;
        largestStep = Math.max(largestStep, Math.abs(step));
      }
    }
    return b.slice();
  });
}
// EVOLVE-BLOCK-END
