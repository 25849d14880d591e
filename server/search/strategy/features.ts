import { sum } from '../../../worker/statistics.ts';
import type { Manifest } from '../../problems/manifest.ts';
import type { Problem } from '../../problems/problem.ts';
import { editableSpans } from '../../programs/blocks.ts';
import { sourcesOf } from '../../programs/program.ts';
import { signed, type Scored } from '../history/candidate.ts';

/** The axis of length reaches to this many times the seed's editable text, but no less far than a page of code. */
const LENGTH_AXIS = { growth: 4, least: 2000, bins: 12 };

/** The problem's features. Where it declares none, a grid has the one axis that every program has: its length. */
export function featuresOf({ manifest, seed }: Problem): Manifest['features'] {
  if (Object.keys(manifest.features).length > 0) return manifest.features;
  const spans = Object.values(editableSpans(seed, manifest.enforceBlocks)).flat();
  const editable = sum(spans.map(({ start, end }) => end - start));
  const frozen = sum(sourcesOf(seed).map(([, text]) => text.length)) - editable;
  const { growth, least, bins } = LENGTH_AXIS;
  return { length: { min: frozen, max: frozen + Math.max(least, growth * editable), bins } };
}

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
