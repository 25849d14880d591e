import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import type { Files } from '../../worker/job.ts';
import { assetUrl } from '../../worker/launch.ts';
import { Refusal } from '../errors.ts';
import { suggest } from '../validate.ts';
import { readFolder } from './folder.ts';
import type { Manifest } from './manifest.ts';
import { readProblem } from './read.ts';

const GALLERY = fileURLToPath(assetUrl('problems/'));

export function builtinNames(): string[] {
  return readdirSync(GALLERY, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !/^[_.]/.test(entry.name))
    .map(({ name }) => name)
    .sort();
}

/** The files of a built-in problem. They stand alone, so a user can copy and change them. */
export async function builtinFiles(name: string): Promise<Files> {
  const known = builtinNames();
  if (!known.includes(name)) throw new Refusal(`There is no built-in problem "${name}". ${suggest(name, known)}`, 404);
  return readFolder(join(GALLERY, name));
}

export function builtinProblems(): Promise<ReturnType<typeof readProblem>[]> {
  return Promise.all(builtinNames().map(async (name) => readProblem(await builtinFiles(name))));
}

/** For making a variant of one: its manifest as it is written, and its other files. */
export async function builtinParts(name: string): Promise<[manifest: Manifest, others: Files]> {
  const { 'problem.yaml': source = '', ...others } = await builtinFiles(name);
  return [parse(Buffer.from(source).toString()) as Manifest, others];
}
