import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { TraceMap } from '@jridgewell/trace-mapping';
import type { BundleError, Plugin, RolldownError } from 'rolldown';
import type { Files } from '../job.ts';
import { Bundle, CompileError } from './bundle.ts';
import { importRefusal } from './inside/module.ts';
import { isCommonJs, languageOf, linkedModule, transpile } from './transpile.ts';

const ENDINGS = ['', '.ts', '.js', '.mts', '.mjs', '.cts', '.cjs', '.json', '/index.ts', '/index.js'];

/** A module of ours that hands on the entry's exports. As the root, the entry could not be required in a cycle. */
const ROOT = 'root';

/** A fault is a value, since it counts only once the code is needed: most evaluators never start the reference. */
export type Bundled = Bundle | CompileError;

/** Compiles an entry file and all that it imports. Nothing but `files` and `packages` can be imported. */
export async function bundle(entry: string, files: Files, packages: ReadonlySet<string>): Promise<Bundled> {
  try {
    // Most programs are one file, and Rolldown's fixed cost is about that of a whole trivial evaluation.
    return transpile(entry, sourceOf(entry, files), packages) ?? (await link(entry, files, packages));
  } catch (error) {
    if (error instanceof CompileError) return error;
    throw error;
  }
}

/** Only an ES module can await at its top level. Its imports of packages are then rewritten as those of one file are. */
async function link(
  entry: string,
  files: Files,
  packages: ReadonlySet<string>,
  format: 'cjs' | 'esm' = 'cjs',
): Promise<Bundle> {
  const { build } = await import('rolldown');
  const built = await build({
    input: ROOT,
    plugins: [inMemory(entry, files, packages)],
    platform: 'neutral',
    tsconfig: false,
    logLevel: 'silent',
    transform: { define: { 'import.meta.url': JSON.stringify(entry) } },
    // The code that is scored is the code that was written.
    treeshake: false,
    optimization: { inlineConst: false },
    write: false,
    output: {
      ...{ format, exports: 'named', esModule: true, strict: false },
      ...{ codeSplitting: false, minify: false, keepNames: true },
      ...{ sourcemap: 'hidden', sourcemapExcludeSources: true, dir: '.', sourcemapPathTransform: pathOf },
    },
  }).catch((error: BundleError) => {
    if (format === 'cjs' && error.errors?.some(({ code }) => code === 'INVALID_TLA_FORMAT')) return undefined;
    throw error.errors ? compileErrorOf(error.errors) : error;
  });
  if (!built) return link(entry, files, packages, 'esm');
  const [{ code, map, moduleIds }] = built.output;
  // A bundle has one mode, and an ES module can bear sloppy mode better than CommonJS can bear strict.
  const isStrict = !moduleIds.some((id) => id.endsWith('.cjs'));
  const json = String(map);
  const maps = (): TraceMap[] => (map ? [new TraceMap(json)] : []);
  return format === 'esm'
    ? linkedModule(entry, code, isStrict, maps)
    : new Bundle({ code, isStrict, isAsync: false, maps });
}

/** Answers for every import, so that Rolldown never looks at this machine's disk. */
function inMemory(entry: string, files: Files, packages: ReadonlySet<string>): Plugin {
  return {
    name: 'files',
    resolveId(specifier, importerId = ROOT, { kind }) {
      if (importerId === ROOT) return specifier;
      if (packages.has(specifier)) return { id: specifier, external: 'absolute' };
      const importer = pathOf(importerId);
      const path = resolve(specifier, importer, files);
      if (path) return idOf(path, files);
      // A `require` may be optional, or never be reached. It fails when it is called.
      if (kind !== 'import-statement') return { id: specifier, external: 'absolute' };
      const lines = sourceOf(importer, files).split('\n');
      const index = lines.findIndex((line) => [`'${specifier}'`, `"${specifier}"`].some((text) => line.includes(text)));
      throw new CompileError(`${importer}:${Math.max(1, index + 1)}: ${importRefusal(specifier, packages)}`);
    },
    async load(id) {
      if (id === ROOT) {
        // An ES module that is required is wrapped, and its constants become variables, which V8 optimises less well.
        const entryId = idOf(entry, files);
        const { inputFormat } = await this.load({ id: entryId });
        const name = JSON.stringify(entryId);
        const code =
          inputFormat === 'es'
            ? `import * as all from ${name}; Object.assign(exports, all); export {};`
            : `module.exports = require(${name});`;
        return { code, moduleType: 'js', map: { mappings: '' } };
      }
      const path = pathOf(id);
      return { code: sourceOf(path, files), moduleType: languageOf(path) };
    },
  };
}

/** Rolldown goes by a file's ending, and we by its syntax, so an id is a path with an ending that says which it is. */
function idOf(path: string, files: Files): string {
  return path + (isCommonJs(path, sourceOf(path, files)) ? '.cjs' : '.esm');
}

function pathOf(id: string): string {
  return id.replace(/\.(cjs|esm)$/, '');
}

/** As TypeScript resolves: the ending may be left out, and `.js` may name a `.ts` file. */
export function resolve(specifier: string, importer: string, files: Files): string | undefined {
  if (!/^\.\.?(\/|$)/.test(specifier)) return undefined;
  const base = posix.join(posix.dirname(importer), specifier);
  const guesses = [...ENDINGS.map((ending) => posix.normalize(base + ending)), base.replace(/\.([cm]?)js$/, '.$1ts')];
  return guesses.find((path) => Object.hasOwn(files, path));
}

function sourceOf(path: string, files: Files): string {
  const source = files[path];
  if (typeof source !== 'string') throw new CompileError(`${path}: there is no such text file.`);
  return source;
}

/** Files are read side by side, so the faults are sorted: one program must always get the same error. */
function compileErrorOf(errors: RolldownError[]): CompileError {
  const messages = errors.map((error) => {
    if (error instanceof CompileError) return error.message;
    const { id, loc, message } = error;
    // Its first line is "[CODE] text", and a picture of the source follows.
    const [text = ''] = stripVTControlCharacters(message)
      .replace(/^\[\w+\] /, '')
      .replace(/\.(cjs|esm)"/g, '"')
      .split('\n');
    const place = id ? `${pathOf(id)}${loc ? `:${loc.line}` : ''}: ` : '';
    return `${place}SyntaxError: ${text}`;
  });
  return new CompileError(messages.toSorted(new Intl.Collator('en', { numeric: true }).compare)[0]);
}
