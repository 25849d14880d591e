// EVOLVE-BLOCK-START
export function solve(text: string): number | null {
  const [, amount, unit] = /^(\d+) ?([a-z]+)$/.exec(text) ?? [];
  if (unit?.startsWith('s')) return Number(amount);
  if (unit?.startsWith('h')) return Number(amount) * 3600;
  return null;
}
// EVOLVE-BLOCK-END
