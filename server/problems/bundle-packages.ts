/** Bundles what a problem imports from `node_modules`. It runs on the user's machine: the server installs nothing. */
import { readFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { parseSync } from 'oxc-parser';
import { transformSync } from 'oxc-transform';
import { build, type BundleError, type Plugin } from 'rolldown';
import { resolve } from '../../worker/isolate/bundler.ts';
import type { Files } from '../../worker/job.ts';
import { packageRefusal, type Packages, packagesIn } from '../../worker/packages.ts';
import { Refusal } from '../errors.ts';
import { isScript } from '../programs/syntax.ts';
import { findProgram } from './layout.ts';
import type { Problem } from './problem.ts';

interface Import {
  specifier: string;
  importer: string;
  /** False where TypeScript drops it, as nothing uses it as a value. */
  isUsed: boolean;
}

declare const WebAssembly: {
  Module: (new (bytes: Uint8Array) => object) & {
    imports(module: object): { module: string }[];
    exports(module: object): { name: string }[];
  };
};

const [ROOT, TARGET] = ['\0root', '\0target'];
const NATIVE = /\.node$|^(bindings|node-gyp-build|(@mapbox\/)?node-pre-gyp)$/;
const REQUIRE = /\brequire\("([^"]+)"\)/g;

class NotInstalled extends Error {}

function importsOf(importer: string, source: string): Import[] {
  const { staticImports, staticExports } = parseSync(importer, source).module;
  const { code } = transformSync(importer, source);
  const specifiers = [
    ...staticImports
      .filter(({ entries }) => entries.length === 0 || entries.some(({ isType }) => !isType))
      .map(({ moduleRequest }) => moduleRequest.value),
    ...staticExports.flatMap(({ entries }) => entries.flatMap(({ moduleRequest }) => moduleRequest?.value ?? [])),
    ...Array.from(code.matchAll(REQUIRE), ([, specifier = '']) => specifier),
  ];
  return specifiers.map((specifier) => ({ specifier, importer, isUsed: code.includes(`"${specifier}"`) }));
}

/** The packages and WebAssembly files that these files import, themselves or through others. */
function* outsideImports(entries: string[], files: Files): Generator<Import> {
  const reached = new Set(entries);
  for (const path of reached) {
    const source = files[path];
    if (!isScript(path) || typeof source !== 'string') continue;
    for (const found of importsOf(path, source)) {
      const { specifier } = found;
      const own = resolve(specifier, path, files);
      if (specifier.endsWith('.wasm') || /^(?!\.|ramify(\/|$))/.test(specifier)) yield found;
      else if (own) reached.add(own);
    }
  }
}

/** Its default export is its bytes. Unless it needs imports that only its user can give, it has its own exports too. */
function wasmModule(bytes: Buffer): string {
  const { Module } = WebAssembly;
  const compiled = new Module(bytes);
  const needs = [...new Set(Module.imports(compiled).map(({ module }) => module))].map((name) => JSON.stringify(name));
  const declaration = `const bytes = Uint8Array.from(atob('${bytes.toString('base64')}'), (byte) => byte.charCodeAt(0));
    export default bytes;`;
  if (!needs.every((name) => name.startsWith('".'))) return declaration;
  const names = Module.exports(compiled).map(({ name }) => JSON.stringify(name));
  return [
    ...needs.map((name, index) => `import * as need${index} from ${name};`),
    declaration,
    `const imports = { ${needs.map((name, index) => `${name}: need${index}`).join()} };`,
    'const instance = new WebAssembly.Instance(new WebAssembly.Module(bytes), imports);',
    ...names.map((name, index) => `const own${index} = instance.exports[${name}]; export { own${index} as ${name} };`),
  ].join('\n');
}

function forSandbox(specifier: string, importer: string): Plugin {
  return {
    name: 'sandbox',
    async resolveId(wanted, from, { kind }) {
      if (wanted === ROOT) return ROOT;
      if (wanted === TARGET) return (await this.resolve(specifier, importer)) ?? Promise.reject(new NotInstalled());
      if (NATIVE.test(wanted)) throw new Refusal(packageRefusal(specifier, 'a native addon'));
      // A package may replace one of Node's modules for browsers, or require it only where there is one.
      if (!isBuiltin(wanted) || (await this.resolve(wanted, from, { kind }))) return undefined;
      if (kind !== 'import-statement') return { id: wanted, external: true };
      throw new Refusal(packageRefusal(specifier, `Node's module "${wanted}"`));
    },
    async load(id) {
      if (id === ROOT) return `module.exports = require(${JSON.stringify(TARGET)});`;
      return id.endsWith('.wasm') ? { code: wasmModule(await readFile(id)), moduleType: 'js' } : undefined;
    },
  };
}

/** Undefined where it is not installed. */
async function bundled(specifier: string, importer: string): Promise<string | undefined> {
  try {
    const { output } = await build({
      input: ROOT,
      cwd: dirname(importer),
      plugins: [forSandbox(specifier, importer)],
      platform: 'browser',
      tsconfig: false,
      logLevel: 'silent',
      write: false,
      // Minified, it holds no path of this machine, so the same packages make the same version of the problem.
      output: { format: 'cjs', codeSplitting: false, minify: true, keepNames: true },
    });
    return output[0].code;
  } catch (error) {
    const errors = (error as BundleError).errors ?? [error as Error];
    if (errors.some((each) => each instanceof NotInstalled)) return undefined;
    const [cause] = stripVTControlCharacters(errors[0]?.message ?? '').split('\n');
    throw errors.find((each) => each instanceof Refusal) ?? new Refusal(`"${specifier}" cannot be bundled: ${cause}`);
  }
}

/** What is not installed stays as the problem has it, so that a downloaded problem can be changed and submitted again. */
export async function bundlePackages(folder: string, { files, harness, manifest }: Problem): Promise<Packages> {
  const [paths, listing] = [Object.keys(files), new Map(Object.entries(files))];
  const under = (place: string | undefined): string[] =>
    paths.filter((path) => place && `${path}/`.startsWith(join(place, './').replaceAll('\\', '/')));
  const sides = [
    { forProgram: true, entries: [manifest.seed ?? findProgram(listing, 'seed'), 'seeds'].flatMap(under) },
    { forProgram: false, entries: [harness.evaluator, findProgram(listing, 'reference')].flatMap(under) },
  ];
  const [earlier, packages] = [packagesIn(files), new Map<string, Packages[string]>()];
  for (const { forProgram, entries } of sides) {
    for (const { specifier, importer, isUsed } of outsideImports(entries, files)) {
      if (packages.has(specifier) || isBuiltin(specifier)) continue;
      const fresh = await bundled(specifier, join(folder, importer)).catch((error: unknown) => {
        if (isUsed) throw error;
      });
      const code = fresh ?? earlier[specifier]?.code;
      if (code !== undefined) packages.set(specifier, { code, forProgram });
    }
  }
  return Object.fromEntries(packages);
}
