/** What a runner is told to do, by its own flags and files and by nothing else. */
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, join, posix, relative, resolve } from 'node:path';
import { REPOSITORIES } from '../config.ts';
import { makeDataFolder } from '../data-folder.ts';
import { Refusal } from '../errors.ts';
import { decodeText } from '../problems/decode.ts';
import { Manifest, nameFor } from '../problems/manifest.ts';
import { each, type Repository } from '../problems/repository.ts';
import { isRecord, readManifest } from '../problems/settings.ts';
import { readSettings } from '../problems/yaml.ts';
import { validate } from '../validate.ts';
import { rootOf } from './checkout.ts';

/** For one command. Where the user sets no time, a candidate's limit follows from what the starting point takes. */
const NO_LIMITS = { seconds: 86_400, memoryMb: 262_144 };

export interface RepositoryFlags extends Partial<Omit<Repository, 'start'>> {
  name?: string;
  goal?: string;
  minimize?: boolean;
  timeout?: number;
}

export interface Project {
  root: string;
  /** Where commands run, from the root. */
  folder: string;
  /** Its patterns start at the root. */
  manifest: Manifest & { repository: Repository };
  hasTimeLimit: boolean;
}

function given<Values extends object>(values: Values): Partial<Values> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<Values>;
}

/** The folder's manifest, if it is that of a repository. */
function manifestIn(folder: string): Manifest | undefined {
  const name = ['problem.yaml', 'problem.yml', 'problem.json'].find((file) => existsSync(join(folder, file)));
  const text = name && decodeText(readFileSync(join(folder, name)));
  if (!name || !text?.includes('repository')) return undefined;
  const { value } = readSettings(name, text);
  return isRecord(value) && value.repository ? readManifest(name, text, NO_LIMITS) : undefined;
}

/** A manifest as a user would write it, with only what the flags say. */
export function manifestFor(flags: RepositoryFlags): Record<string, unknown> & { repository: object } {
  const { edit, read, setup, test, time, score, metric, heldOut, expose, cache } = flags;
  return {
    ...given({ name: flags.name, description: flags.goal, direction: flags.minimize ? 'minimize' : undefined }),
    ...(flags.timeout !== undefined && { limits: { seconds: flags.timeout } }),
    repository: given({ edit, read, setup, test, time, score, metric, heldOut, expose, cache }),
  };
}

export function usualGoal({ score, metric }: Partial<Repository>, isLower = false): string {
  if (score === undefined) return 'Make this code faster, without changing what it does.';
  return `Make ${metric ?? 'the score'} as ${isLower ? 'low' : 'high'} as you can.`;
}

function fromRoot(pattern: string, root: string, folder: string): string {
  if (pattern.startsWith('!')) return `!${fromRoot(pattern.slice(1), root, folder)}`;
  const literal = folder.replace(/[()[\]{}*?!+@]/g, '\\$&');
  const path = posix.isAbsolute(pattern) ? relative(root, pattern) : posix.join(literal, pattern);
  if (path.split('/')[0] === '..')
    throw new Refusal(`${pattern} lies outside the repository ${root}. Name files in it.`);
  return path.replace(/\/$/, '') || '.';
}

/** The flags over the folder's `problem.yaml`. Undefined where neither speaks of a repository. */
export async function projectAt(path: string, flags: RepositoryFlags): Promise<Project | undefined> {
  const [file, told] = [manifestIn(path), manifestFor(flags)];
  if (!file && Object.keys(told.repository).length === 0) return undefined;
  const root = await rootOf(resolve(path));
  const folder = relative(root, realpathSync(path));
  const limits = { ...NO_LIMITS, ...file?.limits, ...(told.limits as object | undefined) };
  const usual = { name: nameFor(basename(root)), description: usualGoal(flags, flags.minimize) };
  const merged = { ...usual, ...file, ...told, limits };
  const commands = { ...file?.repository, ...told.repository };
  const manifest = validate(Manifest, { ...merged, repository: commands }, 'The flags are incomplete or wrong');
  const repository = manifest.repository as Repository;
  const timed = each(repository.time).length > 0;
  if (timed && manifest.direction === 'minimize')
    throw new Refusal('With "time" the score is a speed-up, and higher is better. Leave out "minimize".');
  const [edit = [], read = []] = [repository.edit, repository.read].map((patterns) =>
    each(patterns).map((pattern) => fromRoot(pattern, root, folder)),
  );
  const derived = { timed, evaluator: 'external', heldOut: repository.heldOut !== undefined };
  return {
    root,
    folder,
    manifest: { ...manifest, ...derived, repository: { ...repository, edit, read } },
    hasTimeLimit: limits.seconds !== NO_LIMITS.seconds,
  };
}

function recordPath(data: string, problem: { name: string; version: number }): string {
  return join(data, REPOSITORIES, `${nameFor(problem.name)}-${Number(problem.version)}.json`);
}

/** Kept in the data folder, so that a resume needs no flags and takes no command from the server. */
export async function remember(
  data: string,
  problem: { name: string; version: number },
  project: Project,
): Promise<void> {
  for (const folder of [data, join(data, REPOSITORIES)]) makeDataFolder(folder);
  await writeFile(recordPath(data, problem), JSON.stringify(project, null, 2));
}

export function recall(data: string, problem: { name: string; version: number }): Project | undefined {
  const path = recordPath(data, problem);
  return existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as Project) : undefined;
}
