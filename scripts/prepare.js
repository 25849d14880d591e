/** Installs and builds whatever is missing in a clone. Plain JavaScript on Node's built-ins, since nothing else is there yet. */
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const SOURCES = ['server', 'worker', 'web', 'scripts', 'package-lock.json', 'vite.config.ts', 'tsconfig.build.json'];
const BUILT = join(ROOT, 'dist', '.built');

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message);
  process.exit(1);
}

/**
 * @param {string} doing
 * @param {string} command
 * @returns {void}
 */
function run(doing, command) {
  console.error(`${doing}.`);
  // Through a shell, because npm is a batch file on Windows. Its output must not mix with a command's result.
  const { status } = spawnSync(command, { cwd: ROOT, shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) fail(`"${command}" failed. Fix what it reports above, and start again.`);
}

/** @returns {boolean} */
function isInstalled() {
  /** @type {(path: string) => { version: string, packages: Record<string, { version: string, optional?: boolean }> }} */
  const read = (path) => JSON.parse(readFileSync(join(ROOT, path), 'utf8'));
  return Object.entries(read('package-lock.json').packages).every(([path, { version, optional }]) => {
    const manifest = join(path, 'package.json');
    return optional || (existsSync(join(ROOT, manifest)) && read(manifest).version === version);
  });
}

/**
 * @param {string} path
 * @returns {number} When anything at or under the path last changed.
 */
function changedAt(path) {
  const stats = statSync(path);
  const inside = stats.isDirectory() ? readdirSync(path).filter((name) => name !== '__pycache__') : [];
  return Math.max(stats.mtimeMs, ...inside.map((name) => changedAt(join(path, name))));
}

/** @returns {void} */
export function prepare() {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (!((major === 20 && minor >= 19) || (major === 22 && minor >= 12) || major >= 24)) {
    fail(`Ramify needs Node 20.19, 22.12, 24 or 26, and this is ${process.versions.node}. Install Node 24 or 26.`);
  }
  // An installed package comes built, and has no lock file.
  if (!existsSync(join(ROOT, 'package-lock.json'))) return;
  if (!isInstalled())
    run(
      'Installing dependencies, which takes about a minute',
      'npm ci --include=dev --ignore-scripts --loglevel=error',
    );
  if (!existsSync(BUILT) || SOURCES.some((path) => changedAt(join(ROOT, path)) > statSync(BUILT).mtimeMs)) {
    run('Building the server and the browser app', 'npm run --silent build');
    writeFileSync(BUILT, '');
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) prepare();
