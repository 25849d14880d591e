import type { Instance } from './formats.ts';

export interface Packing extends Instance {
  /** What is left free in each bin, in the order of opening. */
  spaces: number[];
  /** No packing can use fewer bins. */
  bound: number;
}

/** Totals come first and the ratio last, as in the published tables. */
export function excessOf(packings: Packing[]): number {
  const bound = packings.reduce((sum, packing) => sum + packing.bound, 0);
  return (100 * (packings.reduce((sum, { spaces }) => sum + spaces.length, 0) - bound)) / bound;
}

/** Upper ends of the bands of free space, in percent of the capacity. */
const BANDS = [0, 2, 5, 10, 20, 50, 100];

function extremesOf(values: number[]): [number, number] {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

function rangeOf(values: number[]): string {
  const [low, high] = extremesOf(values);
  return low === high ? `${low}` : `${low} to ${high}`;
}

export function feedbackOn(packings: Packing[]): string {
  const lengths = [...new Set(packings.map(({ items }) => items.length))].sort((a, b) => a - b);
  const byLength = lengths.slice(0, 12).map((length) => {
    const excess = excessOf(packings.filter(({ items }) => items.length === length));
    return `${excess.toFixed(2)}% at ${length} items`;
  });
  const counts = BANDS.map(() => 0);
  for (const { spaces, capacity } of packings)
    for (const space of spaces) counts[BANDS.findIndex((band) => 100 * (space / capacity) <= band)]!++;
  const byBand = BANDS.map((band, index) => `${counts[index]} with ${band === 0 ? 'none' : `up to ${band}%`}`);
  const sizes = rangeOf(packings.flatMap(({ items }) => extremesOf(items)));
  return [
    `Sizes ${sizes}, capacity ${rangeOf(packings.map(({ capacity }) => capacity))}.`,
    `Excess: ${byLength.join(', ')}.`,
    `Bins by the space left free at the end: ${byBand.join(', ')}.`,
  ].join('\n');
}

/** How full each bin is, oldest on the left. A long packing shows an even sample of its bins. */
export function pictureOf({ spaces, capacity }: Packing): string {
  const shown = spaces.filter((_, bin) => bin % Math.ceil(spaces.length / 60) === 0);
  const bars = shown.map((space, at) => `M${5 * at + 2.5} 100V${Math.round((100 * space) / capacity)}`).join('');
  const width = 5 * shown.length;
  return (
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} 100">` +
    `<title>How full the bins of the first instance are</title><rect width="${width}" height="100" fill="#f6d9c4"/>` +
    `<path d="${bars}" stroke="#3b76af" stroke-width="4.4"/></svg>`
  );
}
