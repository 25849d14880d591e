/** The user's checkout, which is only ever read. */
import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../errors.ts';
import { normaliseText } from '../problems/decode.ts';
import { gitIn, items } from './git.ts';

/** The settings and keys of the repository's own application, and ours. No worktree gets them, tracked or not. */
const PRIVATE = /(^|\/)(\.env(?!\.(example|sample|template)$)(\.[^/]*|rc)?$|ramify\.ya?ml$|\.ramify\/)/;

export function isPrivate(path: string): boolean {
  return PRIVATE.test(path);
}

export interface Checkout {
  root: string;
  /** Every file as it stands, tracked or not, with those of submodules, and without what git ignores. */
  files: string[];
  submodules: string[];
  /** A folder's path ends with a slash. */
  ignored: string[];
}

export async function rootOf(folder: string): Promise<string> {
  if (!existsSync(folder)) throw new Refusal(`There is no folder ${folder}. Check the path.`);
  const found = await gitIn(folder)(['rev-parse', '--show-toplevel']).catch((error: Error) => {
    if (!error.message.includes('not a git repository')) throw error;
    throw new Refusal(`${folder} is in no git repository. Go to one, or make one with "git init".`);
  });
  return found.replace(/\n$/, '');
}

export async function readCheckout(root: string): Promise<Checkout> {
  const list = async (...flags: string[]): Promise<string[]> =>
    items(await gitIn(root)(['ls-files', '-z', '--others', '--exclude-standard', ...flags]));
  const [listed, ignored] = await Promise.all([list('--cached'), list('--ignored', '--directory')]);
  const checkout: Checkout = { root, files: [], submodules: [], ignored: ignored.filter((path) => !isPrivate(path)) };
  for (const path of new Set(listed.filter((each) => !isPrivate(each)))) {
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (stats?.isFile() || stats?.isSymbolicLink()) checkout.files.push(path);
    if (!stats?.isDirectory() || !existsSync(join(root, path, '.git'))) continue;
    const { files } = await readCheckout(join(root, path));
    checkout.submodules.push(join(path, '/'));
    checkout.files = checkout.files.concat(files.map((file) => join(path, file)));
  }
  checkout.files.sort();
  return checkout;
}

/** A file's text as a program holds it. Undefined for a link, and for what could not be written back as it was. */
export function textAt(path: string): string | undefined {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  const bytes = readFileSync(path);
  return isUtf8(bytes) && !bytes.includes(0) ? normaliseText(bytes.toString()) : undefined;
}

/** New text for a file, with the line ends and the byte order mark that it had. */
export function savedLike(original: string | undefined, text: string): string {
  if (original === undefined) return text;
  if (normaliseText(original) === text) return original;
  return (
    (original.startsWith('\uFEFF') ? '\uFEFF' : '') +
    (original.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text)
  );
}
