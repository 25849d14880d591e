import { execFile } from 'node:child_process';
import { chmod, chown, mkdir, mkdtemp, readdir, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import type { Files, Harness } from '../job.ts';

/** Who runs the sandboxes when Ramify runs as root, to whom no limit on processes applies. */
export const NOBODY = 65534;

export const isRoot = process.getuid?.() === 0;

const PREFIX = 'ramify-process-';

/** How many problem versions stay on disk while no job uses them. */
const IDLE_PROBLEMS = 8;

/** Files whose paths no disk can hold. Whoever named them is at fault, not this machine. */
export class PathError extends Error {}

const PATH_FAULTS = ['ENAMETOOLONG', 'ENOTDIR', 'EISDIR', 'EEXIST', 'ERR_INVALID_ARG_VALUE'];

/** Gives us back the rights to all that a program has left in a folder. It follows no link. */
export function unlock(folder: string): Promise<void> {
  return new Promise((resolve) => execFile('chmod', ['-R', 'u+rwX', folder], () => resolve()));
}

export function remove(folder: string): Promise<void> {
  const attempt = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  return attempt().catch(() => unlock(folder).then(attempt));
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** Removes the workspaces of servers that were killed. Another user's cannot be removed, and is left. */
async function sweep(parent: string): Promise<void> {
  const names = (await readdir(parent)).filter((name) => name.startsWith(PREFIX));
  const abandoned = names.filter((name) => !isAlive(parseInt(name.slice(PREFIX.length))));
  await Promise.allSettled(abandoned.map((name) => remove(join(parent, name))));
}

/** The folder on disk that sandboxes are given parts of. None of them can write to it. */
export class Workspace {
  /** In order of last use. */
  readonly #problems = new Map<string, { folder: Promise<string>; users: number }>();

  private constructor(readonly root: string) {}

  static async create(): Promise<Workspace> {
    const parent = await realpath(tmpdir());
    await sweep(parent);
    const root = await mkdtemp(join(parent, `${PREFIX}${process.pid}-`));
    if (isRoot) await Promise.all([chown(root, 0, NOBODY), chmod(root, 0o710)]);
    return new Workspace(root);
  }

  /** Writes a new folder. Modes are set outright, because the umask may shut the sandbox's user out. */
  async write(files: Files): Promise<string> {
    const folder = await mkdtemp(this.root + sep);
    const opened = new Set([folder]);
    try {
      for (const [name, content] of Object.entries(files)) {
        const path = join(folder, name);
        if (!path.startsWith(folder + sep)) throw new PathError(`The path ${name} leads out of its folder.`);
        if (!opened.has(dirname(path))) await mkdir(dirname(path), { recursive: true });
        await writeFile(path, content);
        for (let part = path; !opened.has(part); part = dirname(part)) opened.add(part);
      }
      await Promise.all([...opened].map((path) => chmod(path, 0o755)));
      return folder;
    } catch (error) {
      await remove(folder);
      if (!PATH_FAULTS.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
      throw new PathError('A path is too long, or is that of both a file and a folder. Rename it.', { cause: error });
    }
  }

  async withFolder<Value>(files: Files, use: (folder: string) => Promise<Value>): Promise<Value> {
    const folder = await this.write(files);
    return use(folder).finally(() => remove(folder));
  }

  /** Lends the folder of a problem version, which is written once for all its jobs. */
  async withProblem<Value>({ hash, files }: Harness, use: (folder: string) => Promise<Value>): Promise<Value> {
    const entry = this.#problems.get(hash) ?? { folder: this.write(files), users: 0 };
    this.#problems.delete(hash);
    this.#problems.set(hash, entry);
    const folder = entry.folder.catch((error: unknown) => {
      this.#problems.delete(hash);
      throw error;
    });
    entry.users++;
    try {
      return await use(await folder);
    } finally {
      entry.users--;
      await this.#evict();
    }
  }

  async #evict(): Promise<void> {
    const stale = [...this.#problems].filter(([, { users }]) => users === 0).slice(0, -IDLE_PROBLEMS);
    for (const [hash] of stale) this.#problems.delete(hash);
    await Promise.all(stale.map(([, { folder }]) => folder.then(remove)));
  }
}
