import { originalPositionFor, type TraceMap } from '@jridgewell/trace-mapping';
import type { Thrown } from './inside/protocol.ts';

/** The name that a bundle's script has in stack traces. */
export const BUNDLE_NAME = 'bundle';

const FRAME = new RegExp(`[ ([]${BUNDLE_NAME}:(\\d+):(\\d+)`, 'g');

/** Source that does not compile. The message starts with its place. */
export class CompileError extends Error {}

export const TOP_LEVEL_AWAIT = 'await at the top level needs an ES module, which no file may require()';

interface Compiled {
  /** A CommonJS module that needs no other file. */
  code: string;
  isStrict: boolean;
  /** It may await at its top level. */
  isAsync: boolean;
  /** Statements, all on one line, that define what else `code` refers to. */
  preamble?: string;
  /** The maps that lead from `code` back to the source, in that order. Few programs throw, so they are made on demand. */
  maps(): TraceMap[];
}

/** An entry file and all that it imports, as one script whose value is a `Module`. */
export class Bundle {
  readonly script: string;
  readonly #makeMaps: Compiled['maps'];
  #maps?: TraceMap[];

  constructor({ code, isStrict, isAsync, preamble = '', maps }: Compiled) {
    // The inner function may declare the outer one's names. In parentheses, V8 compiles it at once, not in two passes.
    const inner = `(${isAsync ? 'async ' : ''}function () { ${isStrict ? "'use strict';" : ''}\n${code.replace(/^#!/, '//')}\n})`;
    this.script = `(function (module, exports, require) { ${preamble} ${isAsync ? 'return ' : ''}${inner}.call(exports); })`;
    this.#makeMaps = maps;
  }

  /** The message, after `file:line: ` where the stack has a frame in the user's source. */
  describe({ message, stack }: Thrown): string {
    // isolated-vm marks where the frames of the calling isolate begin, and those are another bundle's.
    const [frames = ''] = String(stack).split('<isolated-vm boundary>');
    for (const [, line, column] of frames.matchAll(FRAME)) {
      // The script's first line is ours, and source maps count columns from 0.
      const place = this.#placeOf(Number(line) - 1, Number(column) - 1);
      if (place) return `${place}: ${message}`;
    }
    return String(message);
  }

  #placeOf(line: number, column: number): string | undefined {
    let file: string | null = null;
    for (const map of (this.#maps ??= this.#makeMaps())) {
      const found = line > 0 && column >= 0 ? originalPositionFor(map, { line, column }) : undefined;
      if (!found?.line) return undefined;
      ({ line, column, source: file } = found);
    }
    return `${file}:${line}`;
  }
}
