/**
 * Textbook laws, as tables with noise. `TUNING` is for choosing settings. `REPORT` was written down before any search
 * ran, and is only for reporting: add to it, but tune nothing on it.
 */
import { Random } from '../../server/random.ts';

export type Row = Record<string, number>;

export interface Law {
  name: string;
  /** JavaScript, in which the members of Math need no prefix. */
  formula: string;
  ranges: Record<string, [low: number, high: number]>;
}

const law = (name: string, formula: string, ranges: Law['ranges']): Law => ({ name, formula, ranges });

// prettier-ignore
export const TUNING = [
  law('ideal-gas', '8.314 * n * T / V', { n: [0.5, 5], T: [200, 600], V: [5, 50] }),
  law('gravitation', '6.674e-11 * m * M / r ** 2', { m: [1e3, 1e5], M: [1e23, 6e24], r: [4e6, 4e7] }),
  law('pendulum', '2 * PI * sqrt(L / g)', { L: [0.2, 3], g: [1.6, 25] }),
  law('displacement', 'v * t + 0.5 * a * t ** 2', { v: [1, 20], a: [0.5, 10], t: [0.5, 8] }),
  law('bernoulli', 'p + 0.5 * rho * v ** 2 + 9.81 * rho * h', { p: [2e4, 1e5], rho: [700, 1400], v: [1, 12], h: [0.5, 10] }),
  law('decay', 'N * exp(-k * t)', { N: [100, 1000], k: [0.05, 0.5], t: [0.5, 8] }),
  law('arrhenius', 'A * exp(-E / (8.314 * T))', { A: [1e3, 1e4], E: [1e4, 3e4], T: [300, 700] }),
  law('charging', 'V * (1 - exp(-t / (R * C)))', { V: [1, 12], t: [0.2, 5], R: [1, 4], C: [0.3, 1.5] }),
  law('parallel-resistors', 'a * b / (a + b)', { a: [10, 200], b: [10, 200] }),
  law('michaelis-menten', 'V * S / (K + S)', { V: [1, 10], S: [0.1, 20], K: [0.5, 5] }),
  law('relativistic-mass', 'm / sqrt(1 - v ** 2 / 9e16)', { m: [1, 10], v: [3e7, 2e8] }),
  law('impedance', 'sqrt(R ** 2 + (w * L) ** 2)', { R: [10, 100], w: [50, 500], L: [0.05, 0.4] }),
  law('projectile-range', 'v ** 2 * sin(2 * angle) / g', { v: [5, 50], angle: [0.2, 1.1], g: [2, 20] }),
  law('isothermal-work', '8.314 * n * T * log(b / a)', { n: [1, 5], T: [250, 500], a: [1, 3], b: [6, 12] }),
  law('van-der-waals', '0.08314 * T / (V - 0.0427) - 3.64 / V ** 2', { T: [320, 600], V: [0.2, 1.2] }),
  law('gaussian', 'exp(-(x ** 2) / (2 * s ** 2)) / (s * sqrt(2 * PI))', { x: [-2, 2], s: [0.8, 2.5] }),
  law('cooling', 'room + (start - room) * exp(-0.15 * t)', { room: [5, 30], start: [50, 95], t: [0.5, 20] }),
  law('radiation-loss', '5.67e-8 * A * (T ** 4 - S ** 4)', { A: [0.5, 5], T: [450, 700], S: [250, 350] }),
  law('doppler', 'f * (343 + u) / (343 - v)', { f: [200, 2000], u: [5, 100], v: [5, 120] }),
  law('planck-oscillator', 'w / (exp(w / T) - 1)', { w: [1, 5], T: [1, 5] }),
  law('cosine-rule', 'sqrt(a ** 2 + b ** 2 - 2 * a * b * cos(angle))', { a: [1, 5], b: [1, 5], angle: [0.6, 2.6] }),
  law('damped-wave', 'A * exp(-0.3 * t) * cos(2 * t)', { A: [1, 5], t: [0, 6] }),
  law('centre-of-mass', '(m * a + M * b) / (m + M)', { m: [1, 10], M: [1, 10], a: [1, 10], b: [1, 10] }),
  law('logistic-growth', 'K / (1 + 20 * exp(-r * t))', { K: [100, 1000], r: [0.3, 1], t: [0.5, 10] }),
];

// prettier-ignore
export const REPORT = [
  law('poiseuille', 'PI * p * r ** 4 / (8 * eta * L)', { p: [100, 2000], r: [0.002, 0.01], eta: [0.001, 0.01], L: [0.2, 2] }),
  law('resonance', '1 / (2 * PI * sqrt(L * C))', { L: [1e-3, 2e-2], C: [1e-7, 3e-6] }),
  law('mechanical-energy', '0.5 * m * v ** 2 + m * g * h', { m: [1, 10], v: [1, 15], g: [2, 20], h: [1, 15] }),
  law('gibbs-energy', 'H - T * S', { H: [6e4, 1.2e5], T: [250, 450], S: [10, 60] }),
  law('cylinder-area', '2 * PI * r ** 2 + 2 * PI * r * h', { r: [0.5, 5], h: [1, 10] }),
  law('final-speed', 'sqrt(u ** 2 + 2 * a * s)', { u: [2, 20], a: [0.5, 8], s: [2, 40] }),
  law('barometric', 'p * exp(-0.03416 * h / T)', { p: [9e4, 1.1e5], h: [200, 12000], T: [220, 310] }),
  law('diode', 'I * (exp(11604 * V / T) - 1)', { I: [1e-9, 1e-8], V: [0.01, 0.12], T: [260, 380] }),
  law('richardson', '1.2e6 * T ** 2 * exp(-11604 * W / T)', { T: [1800, 2800], W: [2, 4.5] }),
  law('fermi-dirac', '1 / (exp((E - mu) / kT) + 1)', { E: [1, 4], mu: [1, 4], kT: [0.6, 2] }),
  law('rocket', 'u * log(full / dry) - 9.81 * t', { u: [2000, 4500], full: [60, 120], dry: [5, 20], t: [20, 120] }),
  law('nernst', 'E - 8.617e-5 * T / z * log(Q)', { E: [0.3, 0.8], T: [270, 370], z: [1, 3], Q: [0.5, 200] }),
  law('voltage-divider', 'V * b / (a + b)', { V: [1, 24], a: [100, 5000], b: [100, 5000] }),
  law('lensmaker', '(n - 1) * (1 / a + 1 / b)', { n: [1.3, 1.9], a: [0.1, 1], b: [0.1, 1] }),
  law('velocity-addition', '(u + v) / (1 + u * v)', { u: [0.05, 0.7], v: [0.05, 0.7] }),
  law('lennard-jones', '4 * e * ((s / r) ** 12 - (s / r) ** 6)', { e: [0.5, 2], s: [0.9, 1.1], r: [1.15, 2] }),
  law('malus', 'I * cos(angle) ** 2', { I: [10, 100], angle: [0.1, 1.2] }),
  law('incline', 'g * (sin(angle) - mu * cos(angle))', { g: [2, 20], angle: [0.5, 1.2], mu: [0.05, 0.4] }),
  law('low-pass', 'V / sqrt(1 + (w * R * C) ** 2)', { V: [1, 10], w: [100, 2000], R: [200, 2000], C: [3e-7, 3e-6] }),
  law('morse', 'D * (1 - exp(-1.2 * (r - 0.74))) ** 2', { D: [2, 8], r: [0.9, 3] }),
];

export function truthOf({ formula }: Law): (row: Row) => number {
  return new Function('row', `with (Math) with (row) return ${formula};`) as (row: Row) => number;
}

function draw(ranges: Law['ranges'], random: Random): Row {
  return Object.fromEntries(
    Object.entries(ranges).map(([name, [low, high]]) => [name, low + (high - low) * random.next()]),
  );
}

/** Uniform inputs, and a column `y` with Gaussian noise of 1% of each value. */
export function tableOf(law: Law, count = 200, seed = 1): Row[] {
  const [random, truth] = [new Random(law.name, seed), truthOf(law)];
  return Array.from({ length: count }, () => {
    const row = draw(law.ranges, random);
    return { ...row, y: truth(row) * (1 + 0.01 * random.normal()) };
  });
}

export function csvOf(rows: Row[]): string {
  const lines = rows.map((row) => Object.values(row).map((value) => Number(value.toPrecision(6))));
  return [Object.keys(rows[0]!), ...lines].map((cells) => `${cells.join(',')}\n`).join('');
}

/** Points outside the table's ranges, but within half their width. A positive range goes no lower than half its start. */
export function outsideOf({ name, ranges }: Law): Row[] {
  const wider = Object.entries(ranges).map(([column, [low, high]]) => {
    const margin = (high - low) / 2;
    return [column, [low >= 0 ? Math.max(low / 2, low - margin) : low - margin, high + margin]];
  });
  const random = new Random(name, 'outside');
  return Array.from({ length: 1000 }, () => draw(Object.fromEntries(wider), random)).filter((row) =>
    Object.entries(ranges).some(([column, [low, high]]) => row[column]! < low || row[column]! > high),
  );
}

/** A law counts as found if nine in ten of the points outside are within this share of the truth. */
export const TOLERANCE = 0.02;

/** The 90th percentile of the relative errors of these predictions for `outsideOf(law)`. */
export function errorOutside(law: Law, predictions: number[]): number {
  const truth = truthOf(law);
  const errors = outsideOf(law).map((row, index) => Math.abs(predictions[index]! / truth(row) - 1));
  return errors.map((error) => (error >= 0 ? error : Infinity)).sort((a, b) => a - b)[Math.floor(0.9 * errors.length)]!;
}
