import { posix } from 'node:path';
import { languageOf, type Program, sourcesOf } from '../program.ts';
import type { Scope } from './frame.ts';
import { Unusable } from './unusable.ts';

const PATH = /[\w-]+(?:[./][\w-]+)*/g;
const ONLY_PATH = /^\W*(?:(?:file(?: ?name)?|path)\W+)?([\w./-]+\.\w+)\W*$/i;

/** The source file that the nearest label names, by its path or the end of it. */
export function pathIn(labels: string[], program: Program): string | undefined {
  const paths = sourcesOf(program).map(([path]) => path);
  for (const name of labels.flatMap((label) => label.slice(-300).match(PATH)?.reverse() ?? [])) {
    if (paths.includes(name)) return name;
    const alike = paths.filter((path) => name.endsWith(`/${path}`) || path.endsWith(`/${name}`));
    if (alike.length === 1) return alike[0];
  }
  return undefined;
}

/** The path on a line that holds nothing else, apart from decoration such as `**`, `//` or `File:`. */
export function onlyPath(label: string): string | undefined {
  const path = label.length > 300 ? undefined : ONLY_PATH.exec(label)?.[1];
  return path?.match(PATH)?.[0] === path && !label.includes('..') ? path : undefined;
}

/**
 * A file that the reply adds. Models also make up names for the file they were shown, so it must be imported. In a
 * repository every name is meant, and may be that of a file which the program does not hold.
 */
export function newPathIn(
  labels: string[],
  program: Program,
  imports: string[],
  { isEditable }: Scope,
): string | undefined {
  const path = labels.map(onlyPath).find(Boolean);
  if (path && isEditable) {
    // Beside `index.js`, `lib/index.js` is a file of its own.
    if (Object.hasOwn(program.files, path)) return undefined;
    if (isEditable(path) && (path.includes('/') || !pathIn([path], program))) return path;
    if (pathIn([path], program)) return undefined;
    throw new Unusable('notEditable', `Leave ${path} as it is.`);
  }
  if (!path || pathIn([path], program) || languageOf(path) === 'text') return undefined;
  const { name } = posix.parse(path);
  return imports.some((line) => line.split(/[^\w-]/).includes(name)) ? path : undefined;
}

/** The part of each import line that names a module. */
export function importsIn(lines: string[]): string[] {
  return lines.flatMap(
    (line) => /(?:\bfrom |\brequire\(|^import (?=[\w.]+(?: as \w+)?$)|^#include |^mod )\S+/.exec(line) ?? [],
  );
}
