/** Finds the parts of a problem among its files. */
import { posix } from 'node:path';
import { distance } from 'fastest-levenshtein';
import type { Program } from '../../worker/job.ts';
import { isProse } from '../../worker/prose.ts';
import { Refusal } from '../errors.ts';
import { markerFault } from '../programs/blocks.ts';
import { languageOf, sourcesOf } from '../programs/program.ts';
import { syntaxFault } from '../programs/syntax.ts';
import { inside, listed, safePath } from './paths.ts';
import { entryOf, withinLimits } from './program.ts';

/** A problem's decoded files, by path. */
export type Folder = ReadonlyMap<string, string | Uint8Array>;

export function textOf(folder: Folder, path: string): string {
  const content = folder.get(path);
  if (typeof content === 'string') return content;
  throw new Refusal(`${path} is not a text file. Save it as plain text in UTF-8; other files belong in data/.`);
}

export function stemOf(path: string): string {
  return posix.basename(path).split('.')[0] ?? '';
}

/** Refuses a folder that lacks a file, and names the files that were probably meant. */
export function missing(folder: Folder, wanted: string, likeNames: string[], fix: string): Refusal {
  const paths = [...folder.keys()];
  const isLike = (stem: string): boolean =>
    likeNames.some((name) => stem.includes(name) || distance(stem, name) <= Math.ceil(name.length / 4));
  const near = paths.filter((path) => path.toLowerCase().split('/').map(stemOf).some(isLike));
  const hint = near.length > 0 ? `Did you mean ${listed(near)}?` : `The folder holds ${listed(paths) || 'no files'}.`;
  return new Refusal(`There is no ${wanted}. ${hint} ${fix}`);
}

/** The only one of several possible files, if there is any. */
export function sole(paths: string[], role: string): string | undefined {
  if (paths.length > 1) throw new Refusal(`The ${role} is ambiguous: there are ${paths.join(' and ')}. Keep one.`);
  return paths[0];
}

export function matching(folder: Folder, pattern: RegExp): string[] {
  return [...folder.keys()].filter((path) => pattern.test(path));
}

/** `NAME.EXT` or `NAME/`. Code comes before prose, and prose before other text, so `seed.json` may lie beside `seed.ts`. */
export function findProgram(folder: Folder, name: 'seed' | 'reference'): string | undefined {
  const files = matching(folder, new RegExp(`^${name}\\.\\w+$`));
  const code = files.filter((path) => languageOf(path) !== 'text' && !/\.h(pp)?$/.test(path));
  const within = matching(folder, new RegExp(`^${name}/`));
  const found = within.some((path) => languageOf(path) !== 'text') ? [...code, `${name}/`] : code;
  if (found.length > 0 || name === 'reference') return sole(found, name);
  const prose = files.filter(isProse);
  if (files.length === 0 && within.length > 0 && within.every(isProse)) return `${name}/`;
  return sole(prose.length > 0 ? prose : files, name);
}

/** The file or folder that a field of the manifest names. A folder's path ends with a slash. */
export function namedPath(folder: Folder, field: string, given: string): string {
  const path = safePath(given);
  if (folder.has(path)) return path;
  if (inside(folder, `${path}/`).size > 0) return `${path}/`;
  throw missing(folder, given, [stemOf(path).toLowerCase()], `Correct "${field}" in problem.yaml, or add the file.`);
}

/** The program in a file or a folder. Faults are named by their place in the problem's folder. */
export function programAt(folder: Folder, path: string, { checkMarkers = true } = {}): Program {
  const isFolder = path.endsWith('/');
  const base = path.slice(0, path.lastIndexOf('/') + 1);
  const names = isFolder ? [...inside(folder, path).keys()] : [path.slice(base.length)];
  const files = Object.fromEntries(names.map((name) => [name, textOf(folder, base + name)]));
  const program = withinLimits({ entry: entryOf(names, path), files }, path);
  for (const [name, text] of checkMarkers ? sourcesOf(program) : []) {
    const fault = markerFault(text);
    if (fault) throw new Refusal(`${base}${name}:${fault.replace(/^line /, '')}`);
  }
  const fault = syntaxFault(program);
  if (fault) throw new Refusal(base + fault);
  return program;
}
