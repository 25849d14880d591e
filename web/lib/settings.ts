import type { Search } from './types.ts';

function flatten(value: unknown, path: string): [string, string][] {
  if (value === undefined) return [];
  const nested = typeof value === 'object' && value !== null && Object.keys(value).length > 0;
  if (!nested) return [[path, typeof value === 'string' ? value : JSON.stringify(value)]];
  if (Array.isArray(value) && value.every((item) => typeof item !== 'object')) return [[path, value.join(', ')]];
  return Object.entries(value).flatMap(([key, inner]) => flatten(inner, path ? `${path}.${key}` : key));
}

/** All that was chosen for a search, as pairs of a dotted name and a value. */
export function settingsOf({ strategy, models, concurrency, seed, budget, settings }: Search): [string, string][] {
  const chosen = { strategy, models: models.length > 0 ? models : 'none', concurrency, seed, budget };
  return [...flatten(chosen, ''), ...Object.entries(settings).flatMap(([name, value]) => flatten(value, name))];
}

/** The settings in which some groups of searches differ: for each, its values in every group. */
export function differences(groups: Search[][]): [string, string[]][] {
  const tables = groups.map((searches) => searches.map((search) => new Map(settingsOf(search))));
  const names = new Set(tables.flat().flatMap((table) => [...table.keys()]));
  const valuesOf = (name: string): string[] =>
    tables.map((group) => [...new Set(group.flatMap((table) => table.get(name) ?? []))].sort().join(', '));
  return [...names]
    .map((name): [string, string[]] => [name, valuesOf(name)])
    .filter(([, values]) => new Set(values).size > 1);
}
