/** What a repository's commands get of this machine: its toolchains, and none of its keys. */
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { findOnPath, isWithin } from '../../worker/process/confinement.ts';

const TOOLCHAIN_VARIABLE = new RegExp(
  `^(${[
    'PATH|HOME|USER|LOGNAME|LANG|LC_\\w+|TZ|CC|CXX|(C|CXX|CPP|LD|RUST|MAKE)FLAGS|CPATH|\\w*LIBRARY_PATH|PKG_CONFIG_PATH',
    'SDKROOT|DEVELOPER_DIR|VIRTUAL_ENV|PYTHONPATH|NODE_(PATH|OPTIONS)|GO(ROOT|PATH|FLAGS|MODCACHE|TOOLCHAIN)|\\w+_NUM_THREADS',
    '(JAVA|CARGO|VOLTA|PNPM|GEM|DOTNET)_(HOME|ROOT|PATH)|(CONDA|PYENV|RBENV|RUSTUP|ASDF|NIX|CUDA|NVIDIA|HIP|ROCR|CGO)_\\w+',
  ].join('|')})$`,
);
const REGISTRY_VARIABLE =
  /^(\w+_PROXY|GO(PROXY|PRIVATE|SUMDB)|(NPM_CONFIG|PIP|UV|CARGO_(HTTP|NET))_\w+|\w*(CERT|CA_BUNDLE)\w*)$/i;
const SECRET_VARIABLE = /KEY|TOKEN|SECRET|PASS|AUTH/i;

/** In the home folder: what installers put beside the programs on PATH. */
const TOOLCHAINS = [
  ...['.rustup', '.cargo/bin', '.cargo/config.toml', '.config/go', '.local/lib', '.cache/node/corepack'],
  ...['uv', 'pipx', 'mise', 'fnm', 'pnpm'].map((tool) => `.local/share/${tool}`),
];
/** Setup may fill these. Other commands only read them, so that no candidate can spoil them. */
const PACKAGES = ['.npm', '.cargo/registry', '.cargo/git', 'go/pkg', '.m2/repository', '.cache/pip', '.cache/uv'];
/** For setup alone, which runs before any candidate's code does. */
const REGISTRY_SETTINGS = ['.npmrc', '.config/pip', '.pip', '.config/uv'];
/** Version managers, which need all of their folder. Others that are on PATH, such as a cloud's client, keep keys there. */
const MANAGERS =
  /^\.(pyenv|nvm|nodenv|fnm|volta|bun|asdf|rbenv|rvm|goenv|jenv|sdkman|ghcup|opam|juliaup|elan|dotnet|linuxbrew)$/;

export function existing(paths: string[]): string[] {
  return [...new Set(paths.filter((path) => isAbsolute(path) && existsSync(path)))];
}

function inHome(paths: string[]): string[] {
  return existing(paths.map((path) => join(homedir(), path)));
}

export function environment({ isSetup }: { isSetup: boolean }): Record<string, string> {
  const isKept = (name: string): boolean =>
    (TOOLCHAIN_VARIABLE.test(name) || (isSetup && REGISTRY_VARIABLE.test(name))) && !SECRET_VARIABLE.test(name);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isKept(name))) as Record<string, string>;
}

/** Where people and services keep their files and sockets. */
export function privateFolders(): string[] {
  const folders = [
    '/home',
    '/Users',
    '/root',
    '/tmp',
    '/var/tmp',
    '/run',
    '/mnt',
    '/media',
    '/Volumes',
    homedir(),
    tmpdir(),
  ];
  return existing(folders).flatMap((folder) => (folder === '/' ? [] : realpathSync(folder)));
}

/** The installation that a folder of programs belongs to, such as `~/.pyenv` for its `shims`. */
function installationOf(bin: string): string {
  const [top = ''] = relative(homedir(), bin).split(sep);
  if (MANAGERS.test(top)) return join(homedir(), top);
  const isPrefix = ['pyvenv.cfg', 'conda-meta', 'lib/node_modules', 'pkg/tool'].some((sign) =>
    existsSync(join(dirname(bin), sign)),
  );
  return isPrefix ? dirname(bin) : bin;
}

/** What must stay readable inside `hidden` for the programs on PATH to work. Never one of those folders as a whole. */
export function toolchains(hidden: string[]): string[] {
  const { PATH = '', LD_LIBRARY_PATH = '', VIRTUAL_ENV = '' } = process.env;
  const named = ['JAVA_HOME', 'GOMODCACHE', 'RUSTUP_HOME', 'PYENV_ROOT'].flatMap((name) => process.env[name] ?? []);
  const bins = existing([...PATH.split(delimiter), join(VIRTUAL_ENV, 'bin')]);
  // A virtual environment's interpreter is a link into another installation.
  const linked = existing(bins.map((bin) => join(bin, 'python3'))).map((path) => dirname(realpathSync(path)));
  const prefixes = linked.map((bin) => join(dirname(bin), 'lib'));
  const found = [...bins, ...linked].map(installationOf);
  const paths = [...found, ...prefixes, ...LD_LIBRARY_PATH.split(delimiter), ...named];
  return existing([...paths, ...inHome([...TOOLCHAINS, ...PACKAGES])]).filter(
    (path) => isWithin(path, hidden) && !hidden.some((folder) => isWithin(folder, [path])),
  );
}

/** Cargo and Go keep packages only in the home folder, so a first download needs its place there. */
export function makePackageCaches(): void {
  const wanted = [
    ...(findOnPath('cargo') ? ['.cargo/registry', '.cargo/git'] : []),
    ...(findOnPath('go') ? ['go/pkg'] : []),
  ];
  for (const path of wanted) mkdirSync(join(homedir(), path), { recursive: true });
}

export function setupAccess(): { readable: string[]; writable: string[] } {
  // With systemd, the name servers are listed under /run.
  const resolver = existing(['/etc/resolv.conf']).map((path) => realpathSync(path));
  return { readable: [...inHome(REGISTRY_SETTINGS), ...resolver], writable: inHome(PACKAGES) };
}
