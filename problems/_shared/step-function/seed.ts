// EVOLVE-BLOCK-START
/** A gentle slope over x in (-1, 1). */
function height(x: number): number {
  return 1 + 0.3 * x + 0.05 * x * x + 0.02 * Math.cos(7 * x + 0.5);
}

export function construct(): number[] {
  const steps = 64;
  return Array.from({ length: steps }, (_, step) => height((2 * step + 1) / steps - 1));
}
// EVOLVE-BLOCK-END
