export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

export function median(values: readonly number[]): number {
  const middle = (values.length - 1) / 2;
  return mean(values.toSorted((a, b) => a - b).slice(Math.floor(middle), Math.ceil(middle) + 1));
}

/** The sample standard deviation. */
export function deviation(values: readonly number[]): number {
  const centre = mean(values);
  return Math.sqrt(sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1));
}

/** Student's t at 97.5%, for 1 to 10 degrees of freedom. */
const T_QUANTILES = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

/**
 * The 95% confidence interval of the mean of at least two values: Student's, stretched on the side of their skew. A sample
 * mostly understates a long tail, so the stretch is twice Johnson's correction, which simulation shows to be enough.
 */
export function intervalOf(values: readonly number[]): [number, number] {
  const freedom = values.length - 1;
  // Past the table, two terms of the Cornish-Fisher expansion are right to three digits.
  const t = T_QUANTILES[freedom - 1] ?? 1.96 + 2.372 / freedom + 2.823 / freedom ** 2;
  const [centre, spread, root] = [mean(values), deviation(values), Math.sqrt(values.length)];
  const skewness = mean(values.map((value) => ((value - centre) / spread) ** 3)) || 0;
  const stretch = (skewness * (2 * t ** 2 + 1)) / (3 * root);
  return [centre - ((t - Math.min(0, stretch)) * spread) / root, centre + ((t + Math.max(0, stretch)) * spread) / root];
}
