import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Files } from '../../worker/job.ts';
import { assetUrl } from '../../worker/launch.ts';
import { messageOf } from '../../worker/text.ts';
import { Refusal } from '../errors.ts';
import { suggest } from '../validate.ts';
import { unpack } from './archive.ts';
import { decodeFile } from './decode.ts';
import { Allowance, megabytes, PROBLEM_LIMITS, tooLarge } from './limits.ts';
import { EXTENDS_FILE, isLitter, ruleFor, type Rule } from './litter.ts';
import { safePath } from './paths.ts';

/** Where a path really leads. That must be inside the folder, and must not be the way back to where it lies. */
async function resolved(root: string, path: string): Promise<string> {
  const real = await realpath(join(root, path));
  const way = relative(root, real);
  if (way.split(sep)[0] === '..' || isAbsolute(way) || isLitter(way))
    throw new Refusal(`${path} is a link to something that is no part of the problem. Put a copy in its place.`);
  if (join(root, path).startsWith(real + sep)) throw new Refusal(`${path} is a link to its own folder. Remove it.`);
  return real;
}

async function readTree(root: string): Promise<Files> {
  const allowance = new Allowance();
  const found: [path: string, real: string][] = [];
  const walk = async (folder: string, outerRules: Rule[]): Promise<void> => {
    const names = (await readdir(join(root, folder))).sort();
    const rules = [...outerRules, ruleFor(folder, new Set(names))];
    for (const path of names.map((name) => folder + name)) {
      if (isLitter(path) || !rules.every((allows) => allows(path))) continue;
      const real = await resolved(root, path);
      const stats = await stat(real);
      if (stats.isDirectory()) await walk(`${path}/`, rules);
      if (!stats.isFile()) continue;
      allowance.spend(path, stats.size);
      found.push([safePath(path), real]);
    }
  };
  await walk('', []);
  const files: [string, Uint8Array][] = [];
  for (const [path, real] of found) files.push([path, await readFile(real)]);
  return Object.fromEntries(files);
}

/** Built-in problems that differ only in a few files share the rest. */
async function withShared({ [EXTENDS_FILE]: pointer, ...own }: Files): Promise<Files> {
  if (pointer === undefined) return own;
  const name = String(decodeFile(EXTENDS_FILE, pointer)).trim();
  const shared = fileURLToPath(assetUrl('problems/_shared/'));
  const known = await readdir(shared);
  if (!known.includes(name)) throw new Refusal(`${EXTENDS_FILE} names no shared folder. ${suggest(name, known)}`);
  return { ...(await readTree(await realpath(join(shared, name)))), ...own };
}

/** The raw files of a problem's folder, or of an archive of it, without litter and secrets. */
export async function readFolder(path: string): Promise<Files> {
  try {
    const stats = await stat(path);
    if (stats.isDirectory()) return await withShared(await readTree(await realpath(path)));
    if (!stats.isFile() || /\.(ya?ml|json|[jt]s|py)$/.test(path))
      throw new Refusal(`${path} is a single file. Give the problem's folder, or a zip or tar.gz of it.`);
    if (stats.size > PROBLEM_LIMITS.archiveBytes)
      throw tooLarge(path, megabytes(PROBLEM_LIMITS.archiveBytes), "Pack only the problem's own files.");
    return await withShared(await unpack(await readFile(path)));
  } catch (error) {
    const { code, path: culprit = path } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    if (code === 'ENOENT') throw new Refusal(`There is nothing at ${culprit}. Check the path, or fix the link.`, 404);
    throw new Refusal(`${culprit} cannot be read (${messageOf(error)}). Check the path and its permissions.`);
  }
}
