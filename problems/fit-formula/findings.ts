/** What a model and a person are shown of a fit. */
import type { Point } from './table.ts';

export type Predicted = Point & { prediction: number };

const BANDS = 4;
const MOST_DOTS = 1000;

export const brief = (value: number): string => String(Number(value.toPrecision(4)));
export const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

export function biasBy(column: string, points: Predicted[]): string {
  const sorted = points.toSorted((a, b) => a.x[column]! - b.x[column]!);
  return Array.from({ length: BANDS }, (_, index) => {
    const band = sorted.slice((index * sorted.length) / BANDS, ((index + 1) * sorted.length) / BANDS);
    return `${brief(mean(band.map(({ y, prediction }) => prediction - y)))} up to ${brief(band.at(-1)!.x[column]!)}`;
  }).join('; ');
}

/** Prediction against truth. A perfect formula puts every dot on the diagonal. */
export function draw(fitted: Predicted[], heldOut: Predicted[]): string {
  const values = [...fitted, ...heldOut].flatMap(({ y, prediction }) => [y, prediction]).sort((a, b) => a - b);
  const [low, high] = [values[0]!, values.at(-1)!];
  const along = (value: number): number => (320 * (value - low)) / (high - low || 1);
  const dots = (points: Predicted[], colour: string): string =>
    points
      .filter((_, index) => index % Math.ceil(points.length / MOST_DOTS) === 0)
      .map(
        ({ y, prediction }) =>
          `<circle cx="${(50 + along(y)).toFixed(1)}" cy="${(350 - along(prediction)).toFixed(1)}" r="3" fill="${colour}" fill-opacity="0.7"/>`,
      )
      .join('');
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 400" font-family="sans-serif" font-size="13">
<rect width="400" height="400" fill="#fff"/><path d="M50 30V350H370M50 350L370 30" fill="none" stroke="#9ca3af"/>
${dots(fitted, '#2563eb')}${dots(heldOut, '#c2410c')}
<text x="62" y="44" fill="#2563eb">fitted</text><text x="62" y="62" fill="#c2410c">held out</text>
<g text-anchor="middle"><text x="50" y="384">${brief(low)}</text><text x="210" y="384">truth</text>
<text x="370" y="384">${brief(high)}</text><text transform="translate(24 190) rotate(-90)">prediction</text></g></svg>`;
}
