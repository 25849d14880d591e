import { clip } from '../../worker/text.ts';
import { Refusal } from '../errors.ts';
import { PROBLEM_LIMITS, tooLarge } from './limits.ts';

/** A relative path with forward slashes that stays inside its folder. The folder itself is ''. */
export function safePath(path: string): string {
  const shown = JSON.stringify(clip(path, 80));
  if (path.length > PROBLEM_LIMITS.pathLength)
    throw tooLarge(`The path ${shown}`, `${PROBLEM_LIMITS.pathLength} characters`, 'Shorten it.');
  if (/[\p{Cc}\p{Surrogate}]/u.test(path))
    throw new Refusal(`The path ${shown} holds a character that cannot be stored. Rename the file.`);
  // macOS stores accents apart from their letters.
  const steps = path.normalize('NFC').split(/[\\/]/);
  const safe = steps.filter((step) => step !== '' && step !== '.').join('/');
  if (/^[\\/]/.test(path) || /^[a-z]:/i.test(safe) || steps.includes('..'))
    throw new Refusal(`The path ${shown} leaves the folder. Use paths inside it, such as data/points.csv.`);
  return safe;
}

/** The first few paths, for a message. */
export function listed(paths: readonly string[]): string {
  return paths.slice(0, 8).join(', ') + (paths.length > 8 ? ' and more' : '');
}

/** Each folder that holds `path`, from '' inwards. All but the first end with a slash. */
export function foldersOf(path: string): string[] {
  return ['', ...Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1))];
}

/** Files by their safe paths. Two that could not lie side by side on a disk are refused. */
export function bySafePath<Content>(files: Iterable<readonly [string, Content]>): Map<string, Content> {
  const safe = new Map<string, Content>();
  for (const [given, content] of files) {
    const path = safePath(given);
    if (path === '') throw new Refusal('A file has no name. Give it one, such as seed.ts.');
    if (safe.has(path)) throw new Refusal(`There are two files at ${path}. Keep one.`);
    safe.set(path, content);
  }
  const clash = [...safe.keys()].flatMap(foldersOf).find((folder) => safe.has(folder.slice(0, -1)));
  if (clash) throw new Refusal(`${clash.slice(0, -1)} is both a file and a folder. Rename one of them.`);
  return safe;
}

/** The files inside `folder`, which ends with a slash, by their paths from there. */
export function inside<Content>(files: ReadonlyMap<string, Content>, folder: string): Map<string, Content> {
  const found = [...files].filter(([path]) => path.startsWith(folder));
  return new Map(found.map(([path, content]) => [path.slice(folder.length), content]));
}

/** The folders that wrap every file, as most archives have them; or ''. */
export function wrapperOf(paths: readonly string[]): string {
  return foldersOf(paths[0] ?? '').findLast((folder) => paths.every((path) => path.startsWith(folder))) ?? '';
}
