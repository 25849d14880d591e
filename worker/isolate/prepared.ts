import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { PACKAGES_FILE, packagesIn, programPackages } from '../packages.ts';
import { bundle, type Bundled } from './bundler.ts';
import type { Extras, Key } from './inside/protocol.ts';
import { Library } from './library.ts';
import type { Sources } from './messages.ts';

const DATA = 'data/';

/** An isolate cannot count the memory of WebAssembly, so only a problem whose own code uses it has it. */
function extrasFor({ files }: Sources): Extras {
  const isCode = (path: string): boolean => path === PACKAGES_FILE || /\.[cm]?[jt]s$/.test(path);
  const wasm = Object.entries(files).some(([path, text]) => isCode(path) && /\bWebAssembly\.\w/.test(String(text)));
  return { wasm, web: wasm || PACKAGES_FILE in files };
}

/** A harness, and what a thread derives from it once and keeps. */
export class PreparedHarness {
  readonly #tables = new Map<string, string>();

  private constructor(
    readonly sources: Sources,
    readonly evaluator: Bundled,
    readonly reference: Bundled,
    readonly libraries: Record<'program' | 'evaluator', Library>,
    readonly extras: Extras,
  ) {}

  static async create(sources: Sources): Promise<PreparedHarness> {
    const { evaluator, files, reference } = sources;
    const packages = packagesIn(files);
    const libraries = { program: new Library(programPackages(packages)), evaluator: new Library(packages) };
    const { names } = libraries.evaluator;
    const bundles = [
      await bundle(evaluator, files, names),
      await bundle(reference.entry, reference.files, names),
    ] as const;
    return new PreparedHarness(sources, ...bundles, libraries, extrasFor(sources));
  }

  /**
   * The key of a program's `Math.random`. Seeds are few enough for a program to try them all, so the hash is salted
   * with the evaluator's source, which it cannot know.
   */
  programKey(seed: number, instance: number): Key {
    return keyOf(`${seed}/${instance}/${this.sources.files[this.sources.evaluator]}`);
  }

  list(): string[] {
    const paths = Object.keys(this.sources.files).filter((path) => path.startsWith(DATA));
    return paths.map((path) => path.slice(DATA.length)).sort();
  }

  /** `parse` is called once for each table. */
  read(
    kind: 'text' | 'bytes' | 'csv',
    name: string,
    parse: (text: string, path: string) => string,
  ): string | Uint8Array {
    const path = posix.join(DATA, name);
    const content = path.startsWith(DATA) ? this.sources.files[path] : undefined;
    if (content === undefined) {
      throw new Error(`there is no such file. The folder holds: ${this.list().slice(0, 20).join(', ') || 'nothing'}.`);
    }
    // Always a new buffer: bytes that came in a message are a view of all of it.
    if (kind === 'bytes')
      return typeof content === 'string' ? new TextEncoder().encode(content) : new Uint8Array(content);
    if (typeof content !== 'string') throw new Error('it is not text. Read it with data.bytes().');
    if (kind === 'text') return content;
    const table = this.#tables.get(path) ?? parse(content, path);
    this.#tables.set(path, table);
    return table;
  }
}

export function keyOf(label: string): Key {
  const digest = createHash('sha256').update(label).digest();
  return [0, 4, 8, 12].map((offset) => digest.readInt32LE(offset));
}
