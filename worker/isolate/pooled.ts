import type { Isolate, Reference, Script } from 'isolated-vm';
import { loadAddon } from './addon.ts';
import { type Bundle, BUNDLE_NAME, CompileError, TOP_LEVEL_AWAIT } from './bundle.ts';
import type { Library } from './library.ts';
import { messageOf } from '../text.ts';

const ivm = loadAddon();

/** An isolate is replaced past either limit, so that what one evaluation leaves behind cannot weigh on a later one. */
const RECYCLE_AFTER = { evaluations: 500, bytes: 32 * 2 ** 20 };

/** An isolate that can be used again. Each use gets a new context, so only compiled code is carried over. */
export class PooledIsolate {
  readonly isolate: Isolate;
  readonly #bootstrap: Script;
  readonly #scripts = new Map<Bundle, Script>();
  readonly #handles: { release(): void }[] = [];
  #library?: { of: Library; script: Script };
  #evaluations = 0;
  #spentBefore = 0n;

  constructor(
    bootstrap: string,
    readonly memoryMb: number,
  ) {
    this.isolate = new ivm.Isolate({ memoryLimit: Math.max(8, memoryMb) });
    this.#bootstrap = this.isolate.compileScriptSync(bootstrap, { filename: 'sandbox' });
  }

  /** isolated-vm disposes of an isolate that passes its memory limit. */
  get isDisposed(): boolean {
    return this.isolate.isDisposed;
  }

  /** The time spent in this isolate during the present evaluation. */
  get milliseconds(): number {
    return Number(this.isolate.cpuTime - this.#spentBefore) / 1e6;
  }

  /** Throws a `CompileError` for what V8 refuses although oxc did not. */
  compile(bundle: Bundle): Script {
    try {
      const script =
        this.#scripts.get(bundle) ?? this.isolate.compileScriptSync(bundle.script, { filename: BUNDLE_NAME });
      this.#scripts.set(bundle, script);
      return script;
    } catch (error) {
      if (this.isDisposed) throw error;
      const [reason = ''] = messageOf(error).split(` [${BUNDLE_NAME}:`);
      const message = reason.startsWith('await') ? TOP_LEVEL_AWAIT : reason;
      throw new CompileError(bundle.describe({ message: `SyntaxError: ${message}`, stack: messageOf(error) }));
    }
  }

  /** Starts the bootstrap in a new context, with the bundle, its packages, a copy of `setup`, and `links`. No user code runs yet. */
  open<Entry>(bundle: Bundle, library: Library, setup: object, ...links: unknown[]): Reference<Entry> {
    const script = this.compile(bundle);
    const context = this.hold(this.isolate.createContextSync());
    const start = this.hold(this.#bootstrap.runSync(context, { reference: true }));
    const module = this.hold(script.runSync(context, { reference: true }));
    const copy = new ivm.ExternalCopy(setup).copyInto({ release: true });
    const packages = this.#compileLibrary(library)?.runSync(context, { reference: true });
    const args = [module.derefInto(), packages && this.hold(packages).derefInto(), copy, ...links];
    return this.hold(start.applySync(undefined, args, { result: { reference: true } }) as Reference<Entry>);
  }

  /** Keeps a handle until the evaluation ends. */
  hold<Handle extends { release(): void }>(handle: Handle): Handle {
    this.#handles.push(handle);
    return handle;
  }

  /** Ends an evaluation. Says whether the isolate can be used again. */
  reset(keepScripts: boolean): boolean {
    for (const handle of this.#handles.splice(0)) handle.release();
    if (this.isDisposed) return false;
    if (!keepScripts) {
      for (const script of this.#scripts.values()) script.release();
      this.#scripts.clear();
    }
    const heap = this.isolate.getHeapStatisticsSync();
    this.#spentBefore = this.isolate.cpuTime;
    const bytes = heap.used_heap_size + heap.externally_allocated_size;
    return ++this.#evaluations < RECYCLE_AFTER.evaluations && bytes < RECYCLE_AFTER.bytes;
  }

  /** Also stops any code that is running in it. */
  dispose(): void {
    if (!this.isDisposed) this.isolate.dispose();
  }

  #compileLibrary(library: Library): Script | undefined {
    if (library.names.size === 0) return undefined;
    if (this.#library?.of !== library) {
      const script = this.isolate.compileScriptSync(library.script, { filename: 'packages' });
      this.#library?.script.release();
      this.#library = { of: library, script };
    }
    return this.#library.script;
  }
}

export const { Reference: HostReference } = ivm;
