import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { ADDON_PACKAGE as PACKAGE } from '../../scripts/addon.js';

/** A stand-in for the addon, whose "binary" is its source file: it refuses getters if the fix was in that file. */
const ADDON = `
  const binary = ['out', 'build/Release'].map((folder) => __dirname + '/' + folder + '/isolated_vm.node').find(require('fs').existsSync);
  const isFixed = require('fs').readFileSync(binary, 'utf8').includes('DisallowJavascriptExecutionScope');
  exports.Isolate = class { createContextSync = () => ({ evalSync() { if (isFixed) throw new Error(); } }) };`;
const SOURCE = 'src/external_copy/external_copy.cc';
const BUILD = `mkdir -p build/Release && cp ${SOURCE} build/Release/isolated_vm.node`;

describe.skipIf(process.platform === 'win32')('ensureAddon, with Ramify installed as a dependency', () => {
  let root;
  beforeEach(() => (root = fs.mkdtempSync(join(tmpdir(), 'ramify-test-'))));
  afterEach(() => fs.rmSync(root, { recursive: true }));

  function write(path, content) {
    fs.mkdirSync(dirname(join(root, 'node_modules', path)), { recursive: true });
    fs.writeFileSync(join(root, 'node_modules', path), content);
  }

  /** As npm's own install script leaves it: built, without the fix. */
  function install(rebuild) {
    fs.rmSync(join(root, 'node_modules', PACKAGE), { recursive: true, force: true });
    write(`${PACKAGE}/package.json`, JSON.stringify({ version: '1.0.0', scripts: { rebuild } }));
    write(`${PACKAGE}/index.js`, ADDON);
    write(`${PACKAGE}/${SOURCE}`, 'auto ExternalCopy::Copy(Local<Value> value)\n-> Copy {\n}\n');
    for (const path of ['binding.gyp', 'vendor/file', 'build/Release/isolated_vm.node'])
      write(`${PACKAGE}/${path}`, '');
  }

  function ensure() {
    write('ramify/scripts/addon.mjs', fs.readFileSync(new URL('../../scripts/addon.js', import.meta.url)));
    const env = { ...process.env, XDG_CACHE_HOME: join(root, 'cache') };
    const { status, stderr } = spawnSync(process.execPath, [join(root, 'node_modules/ramify/scripts/addon.mjs')], {
      env,
    });
    return [status, String(stderr)];
  }

  test('builds with the fix once, and takes the build from the cache after a new install', () => {
    install(BUILD);
    expect(ensure()).toEqual([0, expect.stringMatching(/^Building.*\nBuilt/)]);
    expect(ensure()).toEqual([0, '']);
    install('exit 1');
    expect(ensure()).toEqual([0, '']);
  });

  test('says what is lacking', () => {
    expect(ensure()).toEqual([1, expect.stringContaining('npm install --ignore-scripts')]);
    install('absent-compiler');
    expect(ensure()).toEqual([1, expect.stringMatching(/C\+\+ compiler[^]*absent-compiler/)]);
  });
});
