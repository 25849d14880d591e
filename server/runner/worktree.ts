/** Worktrees of a repository of our own, in a temporary folder: so not even a `kill -9` leaves a trace in the user's. */
import { constants, existsSync, lstatSync, readFileSync } from 'node:fs';
import { cp, mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { unlock } from '../../worker/process/workspace.ts';
import { hashOf } from '../hash.ts';
import { foldersOf } from '../problems/paths.ts';
import { type Checkout, savedLike } from './checkout.ts';
import { asInput, type Git, gitIn, IDENTITY, items } from './git.ts';
import type { Place } from './shell.ts';
import type { Texts } from './sources.ts';

/** Bytes go in and come out as they are, whatever the user's settings and attributes say. */
const PLAIN = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', GIT_LITERAL_PATHSPECS: '1', ...IDENTITY };
const NO_CONVERSION = '* -text -filter -ident -working-tree-encoding\n';

/** With a margin, since files get their times from a coarser clock. */
const nextSecond = (time: number): number => 1000 * Math.floor(time / 1000) + 1020;

/** The checkout as it stood, uncommitted changes included. */
export class Snapshot {
  /** What the starting point's own commands change or leave behind, in any worktree. */
  readonly #usual = new Set<string>();

  private constructor(
    private readonly checkout: Checkout,
    private readonly store: string,
    private readonly commit: string,
    /** The editable files, as they were saved. */
    private readonly originals: Map<string, string>,
    /** Identifies all the other files. */
    readonly hash: string,
  ) {}

  static async take(checkout: Checkout, editable: string[], folder: string): Promise<Snapshot> {
    const store = join(folder, 'store');
    await gitIn(folder, PLAIN)(['init', '--bare', '--template=', store]);
    await mkdir(join(store, 'info'));
    await writeFile(join(store, 'info/attributes'), NO_CONVERSION);
    const git = gitIn(checkout.root, { ...PLAIN, GIT_DIR: store, GIT_WORK_TREE: checkout.root });
    await git(['-c', 'core.compression=0', 'update-index', '--add', '-z', '--stdin'], asInput(checkout.files));
    const commit = await git(['commit-tree', '-m', 'The starting point', (await git(['write-tree'])).trim()]);
    const originals = new Map(editable.map((path) => [path, readFileSync(join(checkout.root, path), 'utf8')]));
    const others = items(await git(['ls-files', '-z', '--stage'])).filter(
      (line) => !originals.has(line.replace(/^.*?\t/, '')),
    );
    return new Snapshot(checkout, store, commit.trim(), originals, hashOf(others.join('\n')));
  }

  /** `copied` and `linked` are what it gets of the files that git ignores. */
  async addWorktree(folder: string, { copied, linked }: Record<'copied' | 'linked', string[]>): Promise<Worktree> {
    const { store, checkout } = this;
    const place = { store, tree: folder, scratch: `${folder}.scratch` };
    await gitIn(store, PLAIN)(['worktree', 'add', '--detach', folder, this.commit]);
    await mkdir(join(place.scratch, 'tmp'), { recursive: true });
    const inTree = (path: string): string => join(folder, relative(checkout.root, path));
    for (const path of copied)
      await cp(path, inTree(path), { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
    for (const path of linked.filter((each) => !existsSync(inTree(each)))) {
      await mkdir(dirname(inTree(path)), { recursive: true });
      await symlink(path, inTree(path));
    }
    // Named outright, since a command could point the worktree's `.git` at settings of its own.
    const git = gitIn(folder, { ...PLAIN, GIT_DIR: join(store, 'worktrees', basename(folder)), GIT_WORK_TREE: folder });
    return new Worktree(place, git, this.originals, this.#usual);
  }
}

/** Holds one program after another. What git ignores stays, so that builds are incremental. */
export class Worktree {
  /** What the editable files hold now; undefined for one that a command has changed. */
  #held: Map<string, string | undefined>;
  readonly #modes = new Map<string, number>();
  #checkedOutAt = Date.now();

  constructor(
    readonly place: Place,
    private readonly git: Git,
    private readonly originals: Map<string, string>,
    private readonly usual: Set<string>,
  ) {
    this.#held = new Map(originals);
    for (const path of originals.keys()) this.#modes.set(path, lstatSync(join(place.tree, path)).mode);
  }

  /** Writes only the files that differ from the last program's. */
  async hold(files: Texts): Promise<void> {
    // Git keeps times in whole seconds, and would miss a file that is changed and changed back in that of its checkout.
    const wait = nextSecond(this.#checkedOutAt) - Date.now();
    if (wait > 0) await delay(wait);
    return this.#unlocking(() => this.#hold(files));
  }

  async #hold(files: Texts): Promise<void> {
    const wanted = new Map(
      Object.entries(files).map(([path, text]) => [path, savedLike(this.originals.get(path), text)]),
    );
    const last = this.#held;
    // Should a write fail, nothing is taken for granted next time.
    this.#held = new Map([...last.keys(), ...wanted.keys()].map((path) => [path, undefined]));
    for (const path of last.keys()) if (!wanted.has(path)) await this.#remove(path);
    for (const [path, text] of wanted) {
      if (last.get(path) === text && this.#isIntact(path, text)) continue;
      await this.#remove(path);
      await mkdir(dirname(join(this.place.tree, path)), { recursive: true });
      await writeFile(join(this.place.tree, path), text, { flag: 'wx', mode: this.#modes.get(path) });
    }
    this.#held = wanted;
  }

  /** Takes whatever has changed so far for the commands' own doing. */
  async accept(): Promise<void> {
    for (const path of (await this.#survey()).flat()) this.usual.add(path);
  }

  /** Undoes what commands have done outside the program, and names the tracked files that they changed. */
  restore(): Promise<string[]> {
    return this.#unlocking(() => this.#restore());
  }

  /** A command may have taken away our right to write to a folder. */
  #unlocking<Value>(work: () => Promise<Value>): Promise<Value> {
    return work().catch(() => unlock(this.place.tree).then(work));
  }

  async #restore(): Promise<string[]> {
    const [changed, added] = await this.#survey();
    for (const path of added) await this.#remove(path);
    if (changed.length === 0) return changed;
    await this.git(['checkout-index', '--force', '--index', '-z', '--stdin'], asInput(changed));
    this.#checkedOutAt = Date.now();
    return changed;
  }

  /** Git compares times as well as contents here, so a file that was changed and changed back counts too. */
  async #survey(): Promise<[changed: string[], added: string[]]> {
    const list = async (...args: string[]): Promise<string[]> =>
      items(await this.git(args)).filter(
        (path) => !this.usual.has(path) && !this.#held.has(path) && !this.originals.has(path),
      );
    return Promise.all([
      list('diff-files', '-z', '--name-only'),
      list('ls-files', '-z', '--others', '--exclude-standard'),
    ]);
  }

  #isIntact(path: string, text: string): boolean {
    const file = join(this.place.tree, path);
    if (this.#obstacleTo(path) !== undefined) return false;
    const stats = lstatSync(file, { throwIfNoEntry: false });
    return stats?.isFile() === true && stats.size === Buffer.byteLength(text) && readFileSync(file, 'utf8') === text;
  }

  /** A link or a file where a folder of the path should be. Through a link, a write of ours could leave the worktree. */
  #obstacleTo(path: string): string | undefined {
    return foldersOf(path)
      .slice(1)
      .map((folder) => folder.slice(0, -1))
      .find((folder) => lstatSync(join(this.place.tree, folder), { throwIfNoEntry: false })?.isDirectory() === false);
  }

  async #remove(path: string): Promise<void> {
    const target = join(this.place.tree, this.#obstacleTo(path) ?? path);
    await rm(target, { recursive: true, force: true });
    // Python takes a file of the same size and second for the one that it has compiled.
    if (target.endsWith('.py')) await rm(join(dirname(target), '__pycache__'), { recursive: true, force: true });
  }
}
