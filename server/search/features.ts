import type { Manifest } from '../problems/manifest.ts';
import { signed, type Scored } from './candidate.ts';

/** Its bin along each feature; undefined where it lacks one. `length`, in characters, is known for every program. */
export function cellOf({ metrics, length }: Scored, features: Manifest['features']): number[] | undefined {
  const values: Record<string, number> = { length, ...metrics };
  const cell = Object.entries(features).map(([name, { min, max, bins }]) =>
    Math.max(0, Math.min(bins - 1, Math.floor((((values[name] ?? NaN) - min) / (max - min)) * bins))),
  );
  return cell.some(Number.isNaN) ? undefined : cell;
}

/** Its fitness and each further objective, all signed so that higher is better. A missing metric is the worst. */
export function objectivesOf({ fitness, metrics }: Scored, objectives: Manifest['objectives']): number[] {
  const further = Object.entries(objectives).map(([name, direction]) =>
    Object.hasOwn(metrics, name) ? signed(metrics[name] ?? NaN, direction) : -Infinity,
  );
  return [fitness, ...further];
}

/** At least as good in every objective. */
export function covers(a: number[], b: number[]): boolean {
  return b.every((value, index) => (a[index] ?? -Infinity) >= value);
}
