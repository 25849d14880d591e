import { execFile } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { delimiter, dirname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { assetUrl } from '../launch.ts';
import { messageOf } from '../text.ts';
import { findInterpreter } from './interpreter.ts';
import {
  bubblewrapBackend,
  type Confinement,
  type Backend,
  type Limits,
  PARENT_PIPE_FD,
  noSandbox,
  seatbeltBackend,
  unsandboxedBackend,
} from './backend.ts';
import type { Log } from './log.ts';
import { CHANNEL_FD, Sandbox } from './sandbox.ts';
import { findToolchains } from './toolchains.ts';
import { remove, Workspace } from './workspace.ts';

export interface ProcessOptions {
  /** The interpreter, whose environment holds the packages that problems may import. */
  python?: string;
  /** Runs everything with the rights of the server. For machines where bubblewrap cannot work. */
  unsandboxed?: boolean;
}

export interface Start extends Confinement {
  input?: Socket | 'pipe';
  channels: (Socket | 'pipe')[];
  log?: Log;
}

const PROBE_LIMITS: Limits = { seconds: 60, memoryMb: 256 };

/** One thread each: jobs already fill the cores, and sums then come out the same on every machine. */
const ENVIRONMENT = {
  LANG: 'C.UTF-8',
  PYTHONUTF8: '1',
  PYTHONHASHSEED: '0',
  PYTHONUNBUFFERED: '1',
  PYTHONNOUSERSITE: '1',
  PYTHONDONTWRITEBYTECODE: '1',
  MPLBACKEND: 'Agg',
  OMP_NUM_THREADS: '1',
  OPENBLAS_NUM_THREADS: '1',
  MKL_NUM_THREADS: '1',
};

const SYSTEM_PATH = ['/usr/local/bin', '/usr/bin', '/bin'];

/** Copies our Python code to where a sandbox can read it, and compiles it, which saves every start some time. */
async function installLibrary(workspace: Workspace, python: string): Promise<string> {
  const source = fileURLToPath(assetUrl('worker/process/python'));
  const names = (await readdir(source, { recursive: true })).filter((name) => name.endsWith('.py'));
  const files = await Promise.all(names.map(async (name) => [name, await readFile(join(source, name))] as const));
  const library = await workspace.write(Object.fromEntries(files));
  const script = 'import compileall, os, sys; os.umask(0o22); compileall.compile_dir(sys.argv[1], quiet=1)';
  await promisify(execFile)(python, ['-I', '-c', script, library]);
  return library;
}

/** Starts sandboxes, and knows what they need of this machine. */
export class Launcher {
  readonly #live = new Map<Sandbox, Promise<unknown>>();
  #closed = false;

  private constructor(
    readonly workspace: Workspace,
    private readonly backend: Backend,
    private readonly executable: string,
    private readonly library: string,
    private readonly path: string[],
  ) {}

  /** Rejects, saying what to do, unless Python does run in a sandbox here. */
  static async create({ python, unsandboxed }: ProcessOptions): Promise<Launcher> {
    const [interpreter, toolchains] = await Promise.all([findInterpreter(python), findToolchains()]);
    const { executable } = interpreter;
    const workspace = await Workspace.create();
    try {
      const readable = { ...interpreter, paths: [...interpreter.paths, ...toolchains.paths] };
      const confining = process.platform === 'darwin' ? seatbeltBackend : bubblewrapBackend;
      const backend = unsandboxed ? unsandboxedBackend : await confining(readable, workspace);
      const library = await installLibrary(workspace, executable);
      // A system interpreter's folder may hold older compilers than the user's own.
      const bins = [dirname(executable)].filter((bin) => !SYSTEM_PATH.includes(bin));
      const path = [...bins, ...toolchains.bins, ...SYSTEM_PATH];
      const launcher = new Launcher(workspace, backend, executable, library, path);
      if (!unsandboxed) await launcher.probe();
      return launcher;
    } catch (error) {
      await remove(workspace.root);
      throw error;
    }
  }

  /** The path at which a process finds a folder that is mounted for it. */
  locate(mount: string, folder: string): string {
    return this.backend.hasMounts ? mount : folder;
  }

  /** The command that runs `main` of one of our Python modules. */
  python(module: string, ...args: string[]): string[] {
    return [this.executable, '-c', `from ramify.${module} import main; main()`, ...args];
  }

  start({ argv, mounts, limits, input, channels, log }: Start): Sandbox {
    if (this.#closed) throw new Error('The process runtime is closed.');
    const { hasMounts } = this.backend;
    const home = hasMounts ? '/tmp' : mkdtempSync(this.workspace.root + sep);
    const library = this.locate('/ramify', this.library);
    const parentPipe = [
      ...Array<'ignore'>(PARENT_PIPE_FD - CHANNEL_FD - channels.length).fill('ignore'),
      'pipe' as const,
    ];
    const sandbox = new Sandbox({
      command: this.backend.command({ argv, mounts: { ...mounts, '/ramify': this.library }, limits }, home),
      env: {
        ...ENVIRONMENT,
        HOME: home,
        TMPDIR: home,
        PATH: this.path.join(delimiter),
        PYTHONPATH: [library, join(library, 'standins')].join(delimiter),
      },
      cwd: hasMounts ? '/' : home,
      channels: hasMounts ? channels : [...channels, ...parentPipe],
      input,
      limits,
      log,
    });
    const cleared = sandbox.ended.finally(() => hasMounts || remove(home)).catch(() => undefined);
    this.#live.set(
      sandbox,
      cleared.then(() => this.#live.delete(sandbox)),
    );
    return sandbox;
  }

  /** Ends every sandbox, and starts no more. */
  async stop(): Promise<void> {
    this.#closed = true;
    for (const sandbox of this.#live.keys()) sandbox.stop();
    await Promise.all(this.#live.values());
  }

  /** Rejects, saying what to do, where no sandbox can be started. */
  async probe(): Promise<void> {
    const argv = [this.executable, '-c', 'import ramify.wire'];
    const { ended } = this.start({ argv, mounts: {}, limits: PROBE_LIMITS, channels: [] });
    const fault = await ended.then(({ clean, reason }) => !clean && `it ${reason}`, messageOf);
    if (fault) throw noSandbox(fault);
  }
}
