/** Runs a repository's commands, confined to a worktree. */
import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { PARENT_PIPE_FD, tiedToUs } from '../../worker/process/backend.ts';
import { type Access, isWithin, sandboxAdvice, seatbelt } from '../../worker/process/confinement.ts';
import { CHANNEL_FD, type Ending, Sandbox } from '../../worker/process/sandbox.ts';
import { quoted } from '../../worker/text.ts';
import { Refusal } from '../errors.ts';
import { each } from '../problems/repository.ts';
import { bubblewrap } from './bubblewrap.ts';
import type { Checkout } from './checkout.ts';
import type { Project } from './project.ts';
import { environment, existing, makePackageCaches, privateFolders, setupAccess, toolchains } from './environment.ts';

/** Says that the sandbox stands, and waits for a line: so starting it is not timed. */
const ON_CUE = `echo >&${CHANNEL_FD} && read _ <&${CHANNEL_FD} && exec /bin/sh -c "$0" ${CHANNEL_FD}>&- ${PARENT_PIPE_FD}>&-`;

const MOST_PROCESSES = 1024;

/** A worktree, and what belongs to it alone. */
export interface Place {
  tree: string;
  /** Temporary files, and the caches of builds. */
  scratch: string;
  /** Its git directory. */
  store: string;
}

export interface Request {
  seconds: number;
  /** For the command's own random choices. */
  seed?: number;
  isSetup?: boolean;
}

export interface Outcome {
  command: string;
  ending: Ending;
  milliseconds: number;
  stdout: string;
  stderr: string;
  /** Both, in their order, without the middle where that is long. */
  log: string;
}

export class Shell {
  /** What the checkout lends to every worktree: virtual environments, and what the user exposes. */
  readonly lent: string[];
  readonly #access: Omit<Access, 'network' | 'temporary'>;
  readonly #live = new Set<Sandbox>();
  readonly #seatbelt = process.platform === 'darwin' ? seatbelt() : undefined;
  #isClosed = false;

  constructor(
    private readonly project: Project,
    { root, ignored }: Checkout,
    readonly isSandboxed: boolean,
    /** Ramify's own files, which hold keys and held-out scores. */
    secrets: string[],
  ) {
    const { expose, cache, setup } = project.manifest.repository;
    if (/\b(cargo|go|make)\b/.test(setup ?? '')) makePackageCaches();
    const [exposed = [], caches = []] = [expose, cache].map((paths) => each(paths).map((path) => this.#locate(path)));
    const isEnvironment = (path: string): boolean =>
      ['pyvenv.cfg', 'conda-meta'].some((sign) => existsSync(join(path, sign)));
    // A setup that makes an environment of its own needs the place to be free.
    const environments = ignored
      .map((path) => resolve(root, path))
      .filter((path) => isEnvironment(path) && (setup === undefined || path === process.env.VIRTUAL_ENV));
    const outside = (path: string): boolean => !isWithin(path, [root]);
    const folders = existing([...privateFolders(), ...secrets.filter(outside), ...(this.#seatbelt ? [root] : [])]);
    const hidden = folders.filter((path) => path === homedir() || !isWithin(dirname(path), folders));
    const readable = [...toolchains(hidden).filter(outside), ...environments, ...exposed];
    this.#access = { hidden, readable, writable: caches };
    this.lent = [...environments, ...exposed, ...caches].filter((path) => !outside(path));
  }

  /** Whether commands find the worktree at the checkout's own path. */
  get isMounted(): boolean {
    return this.isSandboxed && !this.#seatbelt;
  }

  /** Refuses, with the fix, where no sandbox starts. */
  async probe(place: Place): Promise<void> {
    const outcome = await this.run(place, 'true', { seconds: 60 }).catch((error: Error) => error);
    const fault = outcome instanceof Error ? outcome.message : !outcome.ending.clean && outcome.log.trim();
    if (fault === false) return;
    throw new Refusal(
      `No sandbox could be started: ${fault}\n${sandboxAdvice()}\n` +
        "Or else --no-sandbox runs a model's code with all your rights.",
    );
  }

  async run(place: Place, command: string, request: Request): Promise<Outcome> {
    const argv = await this.#confined(['/bin/sh', '-c', ON_CUE, command], place, request);
    if (this.#isClosed) throw new Refusal('The runner was stopped.');
    const sandbox = new Sandbox({
      command: { argv },
      env: this.#environment(place, request),
      cwd: join(place.tree, this.project.folder),
      limits: { seconds: request.seconds, memoryMb: this.project.manifest.limits.memoryMb, processes: MOST_PROCESSES },
      channels: this.isMounted ? ['pipe'] : ['pipe', 'ignore', 'pipe'],
    });
    this.#live.add(sandbox);
    const printed = { stdout: '', stderr: '' };
    sandbox.channel(1).on('data', (text: string) => (printed.stdout += text));
    sandbox.channel(2).on('data', (text: string) => (printed.stderr += text));
    let started = performance.now();
    const cue = sandbox.channel().once('data', () => {
      started = performance.now();
      cue.write('\n');
    });
    const ending = await sandbox.ended.finally(() => this.#live.delete(sandbox));
    const milliseconds = performance.now() - started;
    if (this.#isClosed) throw new Refusal('The runner was stopped.');
    const [stdout = '', stderr = '', log = ''] = [printed.stdout, printed.stderr, sandbox.log.text].map(
      stripVTControlCharacters,
    );
    return { command, ending, milliseconds, stdout, stderr, log };
  }

  /** Ends the command that is running, and starts no more. */
  async close(): Promise<void> {
    this.#isClosed = true;
    for (const sandbox of this.#live) sandbox.stop();
    await Promise.allSettled([...this.#live].map(({ ended }) => ended));
  }

  #locate(given: string): string {
    const path = resolve(this.project.root, this.project.folder, given.replace(/^~(?=\/|$)/, homedir()));
    if (!existsSync(path))
      throw new Refusal(`There is nothing at ${path} to expose or to use as a cache. Check the path.`);
    if (isWithin(this.project.root, [realpathSync(path)]))
      throw new Refusal(`${given} holds the whole checkout. Name only the folder that the commands need.`);
    return path;
  }

  async #confined(argv: string[], place: Place, { isSetup }: Request): Promise<string[]> {
    const more = isSetup ? setupAccess() : { readable: [], writable: [] };
    const access: Access = {
      hidden: this.#access.hidden,
      readable: [...this.#access.readable, ...more.readable, place.store],
      writable: [...this.#access.writable, ...more.writable, place.tree, place.scratch],
      temporary: join(place.scratch, 'tmp'),
      network: isSetup ? 'all' : 'none',
    };
    const { root, folder } = this.project;
    // The worktree stands where the checkout does, so that absolute paths and editable installs lead to it.
    if (this.isMounted) return [...bubblewrap(access, join(root, folder), { [root]: place.tree }), ...argv];
    const wrap = this.isSandboxed ? await this.#seatbelt : undefined;
    const confined = wrap ? ['/bin/sh', '-c', wrap(`exec ${argv.map(quoted).join(' ')}`, access)] : argv;
    return tiedToUs(confined);
  }

  #environment({ tree, scratch }: Place, { isSetup = false, seed = 0 }: Request): Record<string, string> {
    const inherited = environment({ isSetup });
    const { root } = this.project;
    const moved = (path: string): string => (isWithin(path, [root]) ? tree + path.slice(root.length) : path);
    for (const name of this.isMounted ? [] : ['PATH', 'PYTHONPATH', 'NODE_PATH'])
      if (inherited[name]) inherited[name] = inherited[name].split(delimiter).map(moved).join(delimiter);
    const temporary = this.isMounted ? '/tmp' : join(scratch, 'tmp');
    return {
      ...inherited,
      ...{ TMPDIR: temporary, RAMIFY_SEED: String(seed), NO_COLOR: '1' },
      ...{ GOCACHE: join(scratch, 'go'), CCACHE_DIR: join(scratch, 'ccache') },
      ...(!isSetup && { npm_config_cache: join(scratch, 'npm'), npm_config_update_notifier: 'false' }),
    };
  }
}
