/** What takes one file at a time, and so needs no bundler. */
import { TraceMap } from '@jridgewell/trace-mapping';
import { moduleRunnerTransformSync, type OxcError, type SourceMap, transformSync } from 'oxc-transform';
import { Bundle, CompileError } from './bundle.ts';

/** Both are for code as oxc prints it. */
const MODULE_SYNTAX = /^(import|export)\b/m;
const REQUIRES_FILE = /\brequire\(["`]\./;

/** oxc rewrites `import`, `export`, `import.meta` and `import()` to use these names. */
function preambleOf(path: string, isModule: boolean): string {
  return [
    isModule ? "const __vite_ssr_exports__ = Object.defineProperty(exports, '__esModule', { value: true });" : '',
    `const __vite_ssr_import_meta__ = { url: ${JSON.stringify(path)} };`,
    "const __vite_ssr_dynamic_import__ = () => { throw new Error('import() cannot be used here. Use an import statement.'); };",
    // As in Node, the default export of CommonJS is all that it exports.
    'const __vite_ssr_import__ = (name) => { const all = require(name); return all?.__esModule ? all : { __proto__: Object(all), ...all, default: all }; };',
    "const __vite_ssr_exportAll__ = (all) => { for (const name in all) if (name !== 'default' && !(name in exports)) exports[name] = all[name]; };",
  ].join(' ');
}

export function languageOf(path: string): 'js' | 'json' | 'ts' {
  return path.endsWith('.json') ? 'json' : /\.[cm]?js$/.test(path) ? 'js' : 'ts';
}

/** Whether a file is code without `import` and `export` statements. Throws a `CompileError` for bad syntax. */
export function isCommonJs(path: string, source: string): boolean {
  if (languageOf(path) !== 'json') return !MODULE_SYNTAX.test(stripTypes(path, source, false).code);
  checkJson(path, source);
  return false;
}

export function checkJson(path: string, source: string): void {
  try {
    JSON.parse(source);
  } catch (error) {
    throw new CompileError(`${path}: ${String(error)}`);
  }
}

/** The bundle of a file that imports nothing but `packages`, or undefined if it may. Throws a `CompileError`. */
export function transpile(path: string, source: string, packages: ReadonlySet<string>): Bundle | undefined {
  if (languageOf(path) === 'json') return undefined;
  const stripped = stripTypes(path, source, false).code;
  const { code, deps, errors } = moduleRunnerTransformSync('module.js', stripped);
  if (deps.some((name) => !packages.has(name)) || errors.length > 0 || REQUIRES_FILE.test(code)) return undefined;
  const isModule = MODULE_SYNTAX.test(stripped);
  const maps = (): TraceMap[] =>
    [moduleRunnerTransformSync('module.js', stripped, { sourcemap: true }), stripTypes(path, source, true)].map(
      ({ map }) => traceMapOf(path, map),
    );
  const isAsync = isModule && /\bawait\b/.test(code);
  return new Bundle({ code, isStrict: isModule, isAsync, preamble: preambleOf(path, isModule), maps });
}

/** The bundle of an ES module that a bundler has made, where `maps` lead from `linked` to the source. */
export function linkedModule(path: string, linked: string, isStrict: boolean, maps: () => TraceMap[]): Bundle {
  const { code, map } = moduleRunnerTransformSync('module.js', linked, { sourcemap: true });
  const preamble = preambleOf(path, false);
  return new Bundle({ code, isStrict, isAsync: true, preamble, maps: () => [traceMapOf(path, map), ...maps()] });
}

function stripTypes(path: string, source: string, sourcemap: boolean): ReturnType<typeof transformSync> {
  const lang = languageOf(path) === 'js' ? 'js' : 'ts';
  const result = transformSync(path, source, { lang, sourceType: 'unambiguous', sourcemap });
  const [error] = result.errors;
  if (error) throw new CompileError(`${path}:${lineOf(error, source)}: SyntaxError: ${error.message}`);
  return result;
}

function traceMapOf(path: string, map: SourceMap | undefined): TraceMap {
  return new TraceMap({ version: 3, names: map?.names ?? [], sources: [path], mappings: map?.mappings ?? '' });
}

/** oxc counts in bytes. Of a duplicate's two labels, the later is the one to fix. */
function lineOf({ labels }: OxcError, source: string): number {
  const offset = Math.max(0, ...labels.map(({ start }) => start));
  return Buffer.from(source).subarray(0, offset).toString().split('\n').length;
}
