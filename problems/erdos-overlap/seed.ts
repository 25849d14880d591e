// EVOLVE-BLOCK-START
/** A gentle hump over x in (-1, 1). Only its shape matters. */
function shape(x: number): number {
  return 0.02 * x - 0.2 * x * x + 0.02 * Math.cos(7 * x + 0.5);
}

/** The shape, moved to average 0.5, and squeezed if it would leave [0, 1]. */
export function construct(): number[] {
  const steps = 64;
  const raw = Array.from({ length: steps }, (_, step) => shape((2 * step + 1) / steps - 1));
  const mean = raw.reduce((sum, value) => sum + value, 0) / raw.length;
  const swing = Math.max(0.5, ...raw.map((value) => Math.abs(value - mean)));
  return raw.map((value) => 0.5 + (value - mean) / (2 * swing));
}
// EVOLVE-BLOCK-END
