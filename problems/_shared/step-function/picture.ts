import { peak, type Measured } from './bounds.ts';

const WIDTH = 480;
const HEIGHT = 130;
const COLUMNS = 240;

/** The heights, above the convolution that they are scored by. */
export function draw({ heights, curve }: Measured): string {
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-10 0 500 330" font-family="sans-serif" font-size="13">
<rect x="-10" width="500" height="330" fill="#f8fafc"/>
<text y="18">Heights (${heights.length})</text><path transform="translate(0 26)" d="${outline(heights)}" fill="#1d4ed8"/>
<text y="182">Convolution</text><path transform="translate(0 190)" d="${outline(curve)}" fill="#c2410c"/></svg>`;
}

/** A bar chart as one path. Where a column stands for many values, it spans the lowest and the highest. */
function outline(values: Float64Array): string {
  const top = peak(values);
  const bottom = values.reduce((lowest, value) => Math.min(lowest, value), 0);
  const count = Math.min(values.length, COLUMNS);
  const edgeOf = (extreme: (a: number, b: number) => number): string => {
    const bars = Array.from({ length: count + 1 }, (_, column) => {
      const [from, to] = [column, column + 1].map((side) => Math.floor((side * values.length) / count));
      const value = values.subarray(from, to).reduce((a, b) => extreme(a, b), 0);
      return Math.round((HEIGHT * (top - value)) / (top - bottom));
    });
    const x = (column: number): number => Math.round((column * WIDTH) / count);
    const steps = bars.map((y, column) => (y === bars[column - 1] ? '' : `H${x(column)}V${y}`));
    return `M0 ${bars[count]}${steps.join('')}Z`;
  };
  return edgeOf(Math.max) + edgeOf(Math.min);
}
