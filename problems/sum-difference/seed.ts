// EVOLVE-BLOCK-START
/** An interval with holes at regular steps. */
function belongs(value: number): boolean {
  return (3 * value + 1) % 7 < 4 || value % 11 === 2;
}

export function construct(): number[] {
  const span = 40;
  return Array.from({ length: span }, (_, value) => value).filter(belongs);
}
// EVOLVE-BLOCK-END
