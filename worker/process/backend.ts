/** The command lines that confine a process, or that merely tie its life to ours where the operator wants no sandbox. */
import { lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { availableParallelism, homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { assetUrl } from '../launch.ts';
import { quoted } from '../text.ts';
import { type Access, findOnPath, isWithin, sandboxAdvice, seatbelt } from './confinement.ts';
import type { Interpreter } from './interpreter.ts';
import { isRoot, NOBODY, type Workspace } from './workspace.ts';

export interface Limits {
  seconds: number;
  memoryMb: number;
  /** Watched from outside, where the kernel is given no limit. */
  processes?: number;
}

export interface Confinement {
  argv: string[];
  /** The workspace's folders that the process may read, by the path at which it finds them. */
  mounts: Record<string, string>;
  limits: Limits;
}

export interface Command {
  argv: string[];
  uid?: number;
  gid?: number;
}

export interface Backend {
  /** Whether a process has a file system of its own. If not, it finds each folder where it really is. */
  readonly hasMounts: boolean;
  /** `home` is the one folder that it may write to. */
  command(confinement: Confinement, home: string): Command;
}

export const MEGABYTE = 2 ** 20;

/** Processes and threads in one sandbox. There is room for a pool with a worker on each core. */
export const PROCESS_LIMIT = 64 + 2 * availableParallelism();

/** Libraries reserve more than they touch. The kernel's limit stops a sudden leap; the watch enforces the true one. */
const RESERVE_MB = 256;

/** Reaches its end when our process dies. */
export const PARENT_PIPE_FD = 5;

/** The command, ended with its whole group when we die. */
export function tiedToUs(argv: string[]): string[] {
  return ['/bin/sh', '-c', `(read _ <&${PARENT_PIPE_FD}; kill -9 0) <&- >&- 2>&- 3>&- 4>&- & exec "$@"`, 'sh', ...argv];
}

export const unsandboxedBackend: Backend = { hasMounts: false, command: ({ argv }) => ({ argv: tiedToUs(argv) }) };

/** For macOS. It hides people's files and ours, and leaves the system's readable. It sets no limit on memory. */
export async function seatbeltBackend({ paths }: Interpreter, workspace: Workspace): Promise<Backend> {
  const confine = await seatbelt();
  const own = [homedir(), tmpdir(), workspace.root, process.cwd()].map((path) => realpathSync(path));
  const hidden = ['/Users', '/Volumes', '/private/tmp', ...own].filter((path) => path !== '/');
  return {
    hasMounts: false,
    command({ argv, mounts }, home) {
      const readable = [...paths, ...Object.values(mounts)];
      const access: Access = { hidden, readable, writable: [home], temporary: home, network: 'none' };
      const line = confine(`exec ${argv.map(quoted).join(' ')}`, access);
      return { argv: tiedToUs(['/bin/sh', '-c', line]) };
    },
  };
}

const ISOLATION = '--unshare-all --unshare-user --disable-userns --die-with-parent --cap-drop ALL --hostname sandbox';
const SYSTEM_ROOT = /^(usr|s?bin|lib(32|64)?)$/;
const SYSTEM_SETTINGS = /^(alternatives|ld\.so\.cache|fonts|matplotlibrc)$/;
const SYSTEM_FOLDER = /^\/usr(\/local)?(\/(s?bin|lib\w*|include|share))?$/;

function entries(folder: string, pattern: RegExp): string[] {
  return readdirSync(folder).flatMap((name) => (pattern.test(name) ? [join(folder, name)] : []));
}

/** Folders of ours that lie under /usr, as in many container images. They may hold keys, and problems' data. */
function privateFolders(workspace: Workspace): string[] {
  const folders = [process.cwd(), homedir(), fileURLToPath(assetUrl('.')), workspace.root, process.env.RAMIFY_DATA];
  const real = folders.flatMap((path) => (path && statSync(path, { throwIfNoEntry: false }) ? realpathSync(path) : []));
  const exposed = [...new Set(real)].filter((path) => path.startsWith('/usr/') && !SYSTEM_FOLDER.test(path));
  return exposed.filter((path) => !isWithin(dirname(path), exposed));
}

function isOpenToAll(path: string): boolean {
  return path === '/' || ((statSync(path).mode & 0o001) !== 0 && isOpenToAll(dirname(path)));
}

/**
 * Root's own folders, where pyenv and conda install, are shut to the sandbox's user. So before dropping its
 * privileges, root binds each to a place that is open, in a mount namespace that ends with the sandbox.
 */
const REBIND = `while [ "$1" != -- ]; do mount -n --rbind "$1" "$2" || exit; shift 2; done
exec setpriv --reuid ${NOBODY} --regid ${NOBODY} --clear-groups "$@"`;

export function noSandbox(cause: string): Error {
  return new Error(
    `Python and compiled programs need a sandbox, and none could be started: ${cause}\n` +
      `${sandboxAdvice()}\n` +
      'Where that cannot be done, RAMIFY_UNSANDBOXED=1 runs them with all the rights of the server.',
  );
}

/** Sandboxes in which the system's programs and the interpreter can be read, and nothing else of this machine. */
export async function bubblewrapBackend({ paths, links }: Interpreter, workspace: Workspace): Promise<Backend> {
  const bubblewrap = findOnPath('bwrap') ?? '';
  if (!bubblewrap) throw noSandbox('bwrap is not on PATH.');
  const system = entries('/', SYSTEM_ROOT);
  const hidden = privateFolders(workspace);
  const fixed = [
    ...`${ISOLATION} --uid ${NOBODY} --gid ${NOBODY} --proc /proc --dev /dev`.split(' '),
    ...system.flatMap((path) =>
      lstatSync(path).isDirectory() ? ['--ro-bind', path, path] : ['--symlink', readlinkSync(path), path],
    ),
    ...entries('/etc', SYSTEM_SETTINGS).flatMap((path) => ['--ro-bind-try', path, path]),
    ...hidden.flatMap((path) => ['--tmpfs', path]),
  ];
  const isUnseen = (path: string): boolean => !isWithin(path, system) || isWithin(path, hidden);
  const binds = links
    .filter((link) => isUnseen(link) && !isWithin(link, paths))
    .flatMap((link) => ['--symlink', realpathSync(link), link]);
  const rebinds: string[] = [];
  for (const path of paths.filter(isUnseen)) {
    let source = realpathSync(path);
    if (isRoot && !isOpenToAll(dirname(source))) {
      const place = await workspace.write({ file: '' });
      const open = statSync(source).isDirectory() ? place : join(place, 'file');
      rebinds.push(source, open);
      source = open;
    }
    binds.push('--ro-bind', source, path);
  }

  function command({ argv, mounts, limits: { seconds, memoryMb } }: Confinement): Command {
    const bytes = String(memoryMb * MEGABYTE);
    const confined = [
      [bubblewrap, ...fixed],
      ['/tmp', '/dev/shm'].flatMap((path) => ['--size', bytes, '--tmpfs', path]),
      binds,
      Object.entries(mounts).flatMap(([path, source]) => ['--ro-bind', source, path]),
      [...hidden, '/dev', '/'].flatMap((path) => ['--remount-ro', path]),
      ['--chdir', '/tmp', '--', 'prlimit', '--core=0', `--nproc=${PROCESS_LIMIT}`, `--fsize=${bytes}`],
      [`--data=${(memoryMb + RESERVE_MB) * MEGABYTE}`, `--cpu=${Math.ceil(seconds + 1) * availableParallelism()}`],
      ['--', ...argv],
    ].flat();
    if (rebinds.length > 0)
      return { argv: ['unshare', '--mount', 'sh', '-c', REBIND, 'sh', ...rebinds, '--', ...confined] };
    return { argv: confined, ...(isRoot && { uid: NOBODY, gid: NOBODY }) };
  }

  return { hasMounts: true, command };
}
