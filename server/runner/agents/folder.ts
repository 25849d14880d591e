/** The folder in which an agent works. The agent may have put anything there, at any moment, so no link is followed. */
import { isUtf8 } from 'node:buffer';
import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { Changes, Folder } from '../../models/turn.ts';
import { normaliseText } from '../../problems/decode.ts';
import { PROBLEM_LIMITS } from '../../problems/limits.ts';
import { isLitter } from '../../problems/litter.ts';
import { safePath } from '../../problems/paths.ts';
import { editable } from '../../problems/repository.ts';

/** A build may leave any number of files. */
const MOST_ENTRIES = 5000;

export function writeFiles(root: string, files: Record<string, string>, mode?: number): void {
  mkdirSync(root, { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    const path = join(root, safePath(name));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode });
  }
}

/** Null for all but a plain file of text, of a size that a program may have, at a path with no link in it. */
export function textIn(path: string): string | null {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = fstatSync(file);
    const isThere = realpathSync(path) === path && lstatSync(path).ino === stats.ino;
    if (!isThere || !stats.isFile() || stats.size > PROBLEM_LIMITS.programBytes) return null;
    const bytes = readFileSync(file);
    return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : null;
  } catch {
    return null;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function pathsIn(root: string): string[] {
  const [folders, files]: [string[], string[]] = [[''], []];
  for (const folder of folders) {
    if (folders.length + files.length > MOST_ENTRIES) break;
    try {
      for (const entry of readdirSync(join(root, folder), { withFileTypes: true }))
        if (!isLitter(folder + entry.name))
          if (entry.isDirectory()) folders.push(`${folder}${entry.name}/`);
          else files.push(folder + entry.name);
    } catch {
      // The agent has just removed it, or locked it.
    }
  }
  return files;
}

/** A new file that `edit` does not allow is only named. */
export function changesIn(root: string, { files, edit }: Folder, tidy: (text: string) => string): Changes {
  const mayAdd = editable({ edit });
  const isNew = (path: string): boolean => !Object.hasOwn(files, path);
  const added = pathsIn(root).filter(isNew);
  const changes: [string, string | null][] = [];
  let room = 2 * PROBLEM_LIMITS.programBytes;
  for (const path of [...Object.keys(files), ...added.filter(mayAdd).slice(0, PROBLEM_LIMITS.programFiles)]) {
    const text = textIn(join(root, path));
    if (text !== null && (text === files[path] || normaliseText(text) === files[path])) continue;
    room -= Buffer.byteLength(text ?? '');
    changes.push([path, text === null || room < 0 ? null : tidy(normaliseText(text))]);
  }
  const others = added.filter((path) => !mayAdd(path)).slice(0, 20);
  return Object.fromEntries([...changes, ...others.map((path) => [path, null] as const)]);
}
