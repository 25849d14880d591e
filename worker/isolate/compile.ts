import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
import { moduleRunnerTransformSync, type OxcError, type SourceMap, transformSync } from 'oxc-transform';

/** A source file that does not compile. The message starts with its place. */
export class CompileError extends Error {}

export interface Compiled {
  /** An expression: the module as a `ModuleBody`. Its first line is ours, and the rest come from the source. */
  body: string;
  specifiers: string[];
  /** The line of the source that a place in `body` came from. Both count from 1. */
  sourceLine(line: number, column: number): number | null;
}

/** oxc's module runner rewrites `import` and `export` to use the names that start with `__vite`. */
const BINDINGS = [
  'module',
  'exports',
  'require',
  '__namespace__',
  '__vite_ssr_import__',
  '__vite_ssr_exportAll__',
  '__vite_ssr_import_meta__',
  '__vite_ssr_dynamic_import__',
].join(', ');

const AWAITED_IMPORT = /^(const __vite_ssr_import_\d+__ = )await /gm;
const REQUIRE = /\brequire\("([^"]+)"\)/g;

/** Turns a TypeScript, JavaScript or JSON file into a function, so that ES modules and CommonJS can mix freely. */
export function compile(path: string, source: string): Compiled {
  if (path.endsWith('.json')) return compileJson(path, source);
  const { typed, linked } = transform(path, source, false);
  let maps: TraceMap[] | undefined;

  function sourceLine(line: number, column: number): number | null {
    // Few programs throw, so the maps are made only when one does.
    maps ??= Object.values(transform(path, source, true))
      .map(({ map }) => traceMapOf(map))
      .reverse();
    let place: { line: number | null; column: number | null } = { line: line - 1, column: column - 1 };
    for (const map of maps) {
      if (place.line && place.line > 0)
        place = originalPositionFor(map, { line: place.line, column: place.column ?? 0 });
    }
    return place.line || null;
  }

  const [error] = typed.errors;
  if (error) throw new CompileError(`${path}:${lineOf(error, source)}: SyntaxError: ${error.message}`);
  if (linked.errors[0]) throw new CompileError(`${path}: SyntaxError: ${linked.errors[0].message}`);
  const prologue = /^(import|export)\b/m.test(typed.code)
    ? "'use strict'; const __vite_ssr_exports__ = __namespace__();"
    : '';
  // Our imports are synchronous. Blanks keep the columns of the source map true.
  const code = linked.code.replace(AWAITED_IMPORT, '$1      ').replace(/^#!/, '//');
  return {
    // V8 compiles a function in parentheses at once, rather than parsing it twice.
    body: `(function (${BINDINGS}) { return (function () { ${prologue}\n${code}\n}); })`,
    specifiers: [...linked.deps, ...Array.from(code.matchAll(REQUIRE), ([, specifier = '']) => specifier)],
    sourceLine,
  };
}

interface Stages {
  typed: ReturnType<typeof transformSync>;
  linked: ReturnType<typeof moduleRunnerTransformSync>;
}

function transform(path: string, source: string, sourcemap: boolean): Stages {
  const lang = /\.[cm]?js$/.test(path) ? 'js' : 'ts';
  const typed = transformSync(path, source, { lang, sourceType: 'unambiguous', sourcemap });
  return { typed, linked: moduleRunnerTransformSync('module.js', typed.code, { sourcemap }) };
}

function traceMapOf(map: SourceMap | undefined): TraceMap {
  return new TraceMap({ version: 3, names: map?.names ?? [], sources: [''], mappings: map?.mappings ?? '' });
}

/** oxc counts in bytes. Of a duplicate's two labels, the later is the one to mend. */
function lineOf({ labels }: OxcError, source: string): number {
  const offset = Math.max(0, ...labels.map(({ start }) => start));
  return Buffer.from(source).subarray(0, offset).toString().split('\n').length;
}

function compileJson(path: string, source: string): Compiled {
  checkJson(path, source);
  const body = `(module) => () => { module.exports = JSON.parse(${JSON.stringify(source)}); }`;
  return { body, specifiers: [], sourceLine: () => null };
}

export function checkJson(path: string, source: string): void {
  try {
    JSON.parse(source);
  } catch (error) {
    throw new CompileError(`${path}: ${String(error)}`);
  }
}
