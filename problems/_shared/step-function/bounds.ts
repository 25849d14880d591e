import type { Invalid } from 'ramify/evaluator';
import { convolve } from './convolve.ts';

export interface Measured {
  score: number;
  /** The heights as they were scored. */
  heights: Float64Array;
  /** The convolution whose peak sets the score. */
  curve: Float64Array;
}

/** What each problem makes of a list of finite heights. `params.bound` picks one. */
export const BOUNDS = {
  overlap,
  first: (heights: Float64Array) => outside(heights, 0, Infinity) ?? selfConvolution(heights, peakOverMass),
  second: (heights: Float64Array) => outside(heights, 0, Infinity) ?? selfConvolution(heights, flatness),
  third: (heights: Float64Array) => selfConvolution(heights, peakOverMass),
} satisfies Record<string, (heights: Float64Array) => Measured | Invalid>;

export const peak = (values: Float64Array): number => values.reduce((top, value) => Math.max(top, Math.abs(value)), 0);

const sum = (values: Float64Array): number => values.reduce((total, value) => total + value, 0);

function outside(heights: Float64Array, least: number, most: number): Invalid | undefined {
  const index = heights.findIndex((height) => height < least || height > most);
  if (index < 0) return undefined;
  const rule = heights[index]! < least ? `below ${least}` : `above ${most}`;
  return { invalid: `Height ${index} is ${heights[index]}, and none may be ${rule}. Clamp them as a last step.` };
}

function overlap(given: Float64Array): Measured | Invalid {
  const refusal = outside(given, 0, 1);
  if (refusal) return refusal;
  const mean = sum(given) / given.length;
  if (Math.abs(mean - 0.5) > 1e-9) return { invalid: `The heights must average 0.5, to within 1e-9, not ${mean}.` };

  // Shrinking h, or else 1 - h, corrects the mean and stays within [0, 1], so the allowance for rounding gains nothing.
  const heights = given.map((h) => (mean >= 0.5 ? h / (2 * mean) : 1 - (1 - h) / (2 - 2 * mean)));
  const complement = heights.map((h) => 1 - h);
  const curve = convolve(heights.toReversed(), complement);
  return { score: (2 * peak(curve)) / heights.length, heights, curve };
}

function selfConvolution(
  given: Float64Array,
  scoreOf: (curve: Float64Array, heights: Float64Array) => number,
): Measured | Invalid {
  // The score ignores scale. At the given scale, products of tiny heights could round to 0 and fake a low peak.
  const tallest = peak(given);
  const heights = given.map((height) => height / tallest);
  if (!(Math.abs(sum(heights)) > 1e-6))
    return { invalid: 'The heights sum to 0, or nearly. The sum must stay clear of it.' };
  const curve = convolve(heights, heights);
  return { score: scoreOf(curve, heights), heights, curve };
}

function peakOverMass(curve: Float64Array, heights: Float64Array): number {
  return (2 * heights.length * peak(curve)) / sum(heights) ** 2;
}

/** The true self-convolution joins the points of `curve` by straight lines, from 0 to 0. This integrates its square. */
function flatness(curve: Float64Array): number {
  const energy = curve.reduce((total, y, k) => total + 2 * y * y + y * (curve[k + 1] ?? 0), 0) / 3;
  return energy / (sum(curve) * peak(curve));
}
