/** What takes one file at a time, and so needs no bundler. */
import { TraceMap } from '@jridgewell/trace-mapping';
import { moduleRunnerTransformSync, type OxcError, type SourceMap, transformSync } from 'oxc-transform';
import { Bundle, CompileError } from './bundle.ts';

/** Both are for code as oxc prints it. */
const MODULE_SYNTAX = /^(import|export)\b/m;
const REQUIRES_FILE = /\brequire\(["`]\./;

/** oxc rewrites `export`, `import.meta` and `import()` to use these names. */
function preambleOf(path: string, isModule: boolean): string {
  return [
    isModule ? "const __vite_ssr_exports__ = Object.defineProperty(exports, '__esModule', { value: true });" : '',
    `const __vite_ssr_import_meta__ = { url: ${JSON.stringify(path)} };`,
    "const __vite_ssr_dynamic_import__ = () => { throw new Error('import() is asynchronous, and the sandbox is not. Use an import statement.'); };",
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

/** The bundle of a file that imports nothing, or undefined if it may. Throws a `CompileError`. */
export function transpile(path: string, source: string): Bundle | undefined {
  if (languageOf(path) === 'json') return undefined;
  const stripped = stripTypes(path, source, false).code;
  const { code, deps, errors } = moduleRunnerTransformSync('module.js', stripped);
  if (deps.length > 0 || errors.length > 0 || REQUIRES_FILE.test(code)) return undefined;
  const isModule = MODULE_SYNTAX.test(stripped);
  const maps = (): TraceMap[] =>
    [moduleRunnerTransformSync('module.js', stripped, { sourcemap: true }), stripTypes(path, source, true)].map(
      ({ map }) => traceMapOf(path, map),
    );
  return new Bundle({ code, isStrict: isModule, preamble: preambleOf(path, isModule), maps });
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
