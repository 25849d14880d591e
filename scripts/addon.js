// Makes sure that isolated-vm can be loaded, and has the fix that keeps a program inside its isolate.
// docs/sandbox.md explains the fix. This file runs before anything is installed or built, so it is plain JavaScript.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { homedir, tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const NODE = Number.parseInt(process.versions.node);

/** No one release runs on every Node. Releases 6 and 7 have the fix and ship binaries; release 5 has neither. */
export const ADDON_PACKAGE = NODE < 22 ? 'isolated-vm' : NODE < 25 ? 'isolated-vm-6' : 'isolated-vm-7';

const FIX = {
  file: 'src/external_copy/external_copy.cc',
  after: /auto ExternalCopy::Copy\([^{]*\{\r?\n/,
  line:
    '\tv8::Isolate::DisallowJavascriptExecutionScope disallow_js(Isolate::GetCurrent(), ' +
    'v8::Isolate::DisallowJavascriptExecutionScope::THROW_ON_FAILURE);\n',
};

/** With the fix, a copy refuses to run a getter. */
const PROBE = `
  const context = new (require(process.argv[1]).Isolate)().createContextSync();
  try { context.evalSync('({ get a() { return 7 } })', { copy: true }) } catch { console.log('fixed') }`;

const TOOLCHAIN =
  'Building it needs a C++ compiler, make and Python 3 (Debian: apt install g++ make python3; ' +
  'macOS: xcode-select --install). Node 22, 24 and 26 need no build on most systems.';

/** Does nothing where the addon works. Otherwise it puts a build in place, from the user's cache if one is there. */
export function ensureAddon() {
  const folder = packageFolder();
  if (works(folder)) return;
  const target = join(folder, NODE < 22 ? 'out' : 'build/Release', 'isolated_vm.node');
  const cached = join(cacheFolder(), `${buildName(folder)}.node`);
  if (fs.existsSync(cached)) {
    place(cached, target);
    if (works(folder)) return;
  }
  build(folder, (binary) => {
    place(binary, target);
    try {
      place(binary, cached);
    } catch {
      // A home folder that cannot be written only costs the next install its short cut.
    }
  });
  if (!works(folder)) throw new Error(`isolated-vm was built, but ${target} does not load or lacks its fix.`);
}

/** @returns {string} */
function packageFolder() {
  try {
    return dirname(createRequire(import.meta.url).resolve(`${ADDON_PACKAGE}/package.json`));
  } catch {
    throw new Error(
      `The package ${ADDON_PACKAGE} is not installed. npm leaves it out under --omit=optional, when its own build of it ` +
        'fails, and when another version of Node runs the install. Install again with: npm install --ignore-scripts',
    );
  }
}

/**
 * Asks in a process of its own, since a binary for another Node can crash whatever loads it.
 * @param {string} folder
 * @returns {boolean}
 */
function works(folder) {
  const { stdout } = spawnSync(process.execPath, ['--no-node-snapshot', '-e', PROBE, folder], { env: {} });
  return String(stdout).includes('fixed');
}

/** @returns {string} */
function cacheFolder() {
  return join(process.env.XDG_CACHE_HOME || process.env.LOCALAPPDATA || join(homedir(), '.cache'), 'ramify');
}

/**
 * @param {string} folder
 * @returns {string}
 */
function buildName(folder) {
  const { version } = JSON.parse(fs.readFileSync(join(folder, 'package.json'), 'utf8'));
  const patch = createHash('sha256').update(FIX.line).digest('hex').slice(0, 8);
  return `isolated-vm-${version}-${patch}-abi${process.versions.modules}-${process.platform}-${process.arch}`;
}

/**
 * Copies by renaming, so that a start that races with this one never sees half a file.
 * @param {string} from
 * @param {string} to
 */
function place(from, to) {
  const partial = `${to}.${process.pid}.partial`;
  fs.mkdirSync(dirname(to), { recursive: true });
  fs.copyFileSync(from, partial);
  fs.renameSync(partial, to);
}

/**
 * Builds a private copy of the source, which neither a second start nor an interrupted one can disturb.
 * @param {string} folder
 * @param {(binary: string) => void} keep
 */
function build(folder, keep) {
  console.error(`Building the sandbox (isolated-vm) for Node ${process.versions.node}. This takes about 90 s, once.`);
  const started = Date.now();
  const copy = fs.mkdtempSync(join(tmpdir(), 'ramify-addon-'));
  try {
    for (const name of ['package.json', 'binding.gyp', 'src', 'vendor']) {
      fs.cpSync(join(folder, name), join(copy, name), { recursive: true });
    }
    applyFix(join(copy, FIX.file));
    compile(copy);
    keep(join(copy, 'build/Release/isolated_vm.node'));
  } finally {
    fs.rmSync(copy, { recursive: true, force: true });
  }
  console.error(`Built the sandbox in ${Math.round((Date.now() - started) / 1000)} s.`);
}

/** @param {string} path */
function applyFix(path) {
  const source = fs.readFileSync(path, 'utf8');
  if (source.includes(FIX.line.trim())) return;
  if (!FIX.after.test(source)) throw new Error(`${FIX.file} of isolated-vm is not the file that the fix is for.`);
  fs.writeFileSync(path, source.replace(FIX.after, `$&${FIX.line}`));
}

/**
 * Goes through npm, which brings its own node-gyp.
 * @param {string} folder
 */
function compile(folder) {
  const bin = dirname(process.execPath);
  // The headers beside this Node are sure to match it, and need no download.
  const headers = fs.existsSync(join(bin, '../include/node/node.h')) ? { npm_config_nodedir: dirname(bin) } : {};
  const env = { ...process.env, ...headers, PATH: bin + delimiter + process.env.PATH };
  const { status, stderr } = spawnSync('npm run rebuild', { cwd: folder, env, shell: true, maxBuffer: Infinity });
  if (status === 0) return;
  const lines = String(stderr).split('\n');
  const causes = lines.filter((line) => /error|not found|no such file|could not find/i.test(line)).slice(0, 6);
  throw new Error(['isolated-vm could not be built.', TOOLCHAIN, ...causes].join('\n'));
}

if (
  process.argv[1] &&
  fs.existsSync(process.argv[1]) &&
  fs.realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)
) {
  try {
    ensureAddon();
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = 1;
  }
}
