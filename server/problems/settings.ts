import { z } from 'zod';
import { Refusal } from '../errors.ts';
import { explain } from '../validate.ts';
import { Manifest } from './manifest.ts';
import { readSettings } from './yaml.ts';

type Issue = z.core.$ZodIssue;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** What a person plainly meant by a value of the wrong type: `timed: yes`, `name: 2048`, `direction: Minimise`. */
function meant(issue: Issue, value: unknown): unknown {
  if (typeof value === 'object') return undefined;
  const word = String(value).normalize('NFKC').trim().toLowerCase();
  if (issue.code === 'invalid_value')
    return issue.values.find((known) => known === word.replace(/^(min|max)(imise)?$/, '$1imize'));
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.expected === 'string') return String(value);
  if (issue.expected === 'boolean' && /^(yes|on|true|no|off|false)$/.test(word)) return /^(yes|on|true)$/.test(word);
  if (issue.expected === 'number' && /^-?\d+(_\d{3})*(\.\d+)?$/.test(word)) return Number(word.replaceAll('_', ''));
  return undefined;
}

/** Corrects the field that `issue` is about, where there is no doubt. A key with nothing after it counts as left out. */
function correct(root: unknown, issue: Issue): void {
  const key = issue.path.at(-1);
  const owner = issue.path.slice(0, -1).reduce((value, step) => Reflect.get(Object(value), step) as unknown, root);
  if (typeof key !== 'string' || !isRecord(owner) || !Object.hasOwn(owner, key)) return;
  if (owner[key] === null) Reflect.deleteProperty(owner, key);
  else owner[key] = meant(issue, owner[key]) ?? owner[key];
}

function pathToNonFinite(value: unknown): string[] | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : [];
  for (const [key, item] of typeof value === 'object' ? Object.entries(value ?? {}) : []) {
    const path = pathToNonFinite(item);
    if (path) return [key, ...path];
  }
  return undefined;
}

/** Reads `problem.yaml`, or refuses it with the line of each faulty field. `limits` replace the usual defaults. */
export function readManifest(file: string, text: string, limits: Partial<Manifest['limits']> = {}): Manifest {
  const { value, placeOf } = readSettings(file, text);
  if (!isRecord(value))
    throw new Refusal(`${file} holds no settings. Start it with two lines: "name: my-problem" and "description: ...".`);
  const odd = pathToNonFinite(value);
  if (odd) throw new Refusal(`${placeOf(odd)}: ${odd.join('.')}: use a finite number.`);

  for (const issue of Manifest.safeParse(value).error?.issues ?? []) correct(value, issue);
  const { data, error } = Manifest.safeParse(value);
  const written = Object.keys(value.limits ?? {});
  const unwritten = Object.entries(limits).filter(([key]) => !written.includes(key));
  if (data) return { ...data, limits: { ...data.limits, ...Object.fromEntries(unwritten) } };
  const faults = error.issues.slice(0, 10).map((issue) => {
    const path = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    return `${placeOf(path)}: ${explain(new z.ZodError([issue]))}`;
  });
  throw new Refusal(faults.join('\n'));
}
