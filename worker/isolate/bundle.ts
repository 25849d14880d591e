import { posix } from 'node:path';
import type { Files } from '../job.ts';
import { compile, type Compiled, CompileError } from './compile.ts';
import type { Thrown } from './inside/protocol.ts';

/** The name that a bundle's script has in stack traces. */
export const BUNDLE_NAME = 'bundle';

const FRAME = new RegExp(`[ ([]${BUNDLE_NAME}:(\\d+):(\\d+)`, 'g');
const LINE_END = /[\n\u2028\u2029]/;
const ENDINGS = ['', '.ts', '.js', '.mts', '.mjs', '.cts', '.cjs', '.json', '/index.ts', '/index.js'];

/** An entry file and all that it imports, as one script whose value is `Modules`. */
export class Bundle {
  readonly code: string;
  readonly #modules: { path: string; firstLine: number; compiled: Compiled }[] = [];

  /** Throws a `CompileError`. */
  constructor(entry: string, files: Files) {
    const parts: string[] = [];
    const paths = new Set([entry]);
    let firstLine = 1;
    for (const path of paths) {
      const source = files[path];
      if (typeof source !== 'string') throw new CompileError(`${path}: there is no such text file.`);
      const compiled = compile(path, source);
      const links = compiled.specifiers.flatMap((specifier) => {
        const target = resolve(specifier, path, files);
        if (target) paths.add(target);
        return target ? [[specifier, target]] : [];
      });
      const part = `[${JSON.stringify(path)}, ${JSON.stringify(links)}, ${compiled.body}]`;
      parts.push(part);
      this.#modules.push({ path, firstLine, compiled });
      firstLine += part.split(LINE_END).length;
    }
    this.code = `[${parts.join(',\n')}]`;
  }

  /** The message, after `file:line: ` where the stack has a frame in the user's source. */
  describe({ message, stack }: Thrown): string {
    // isolated-vm marks where the frames of the calling isolate begin, and those are another bundle's.
    const [frames = ''] = String(stack).split('<isolated-vm boundary>');
    for (const [, line, column] of frames.matchAll(FRAME)) {
      const module = this.#modules.findLast(({ firstLine }) => firstLine <= Number(line));
      const found = module?.compiled.sourceLine(Number(line) - module.firstLine + 1, Number(column));
      if (module && found) return `${module.path}:${found}: ${message}`;
    }
    return String(message);
  }
}

/** As TypeScript resolves: the ending may be left out, and `.js` may name a `.ts` file. */
function resolve(specifier: string, from: string, files: Files): string | undefined {
  if (!/^\.\.?(\/|$)/.test(specifier)) return undefined;
  const base = posix.join(posix.dirname(from), specifier);
  const guesses = [...ENDINGS.map((ending) => posix.normalize(base + ending)), base.replace(/\.([cm]?)js$/, '.$1ts')];
  return guesses.find((path) => Object.hasOwn(files, path));
}
