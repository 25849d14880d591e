import type { Isolate, Reference } from 'isolated-vm';
import { loadAddon } from './addon.ts';

type Guard = (ticket: number, deadline: number, ...isolates: Isolate[]) => void;

const GUARD = `return (ticket, deadline, ...isolates) => {
  if (Atomics.wait($0, 0, ticket, deadline - Date.now()) !== 'timed-out') return;
  for (const isolate of isolates) if (!isolate.isDisposed) isolate.dispose();
}`;

/**
 * Disposes of isolates at a deadline, while this thread is busy inside one of them. It waits in an isolate of its own,
 * on one of isolated-vm's threads, since only there can it hold a handle to them.
 */
export class Watchdog {
  /** A watch lasts while this holds the number that it was given. */
  readonly #ticket = new Int32Array(new SharedArrayBuffer(4));
  readonly #isolate = new (loadAddon().Isolate)();
  readonly #guard = this.#isolate.createContextSync().evalClosureSync(GUARD, [this.#ticket], {
    arguments: { copy: true },
    result: { reference: true },
  }) as Reference<Guard>;

  /** Replaces any earlier watch. `deadline` is by `Date.now()`. */
  watch(isolates: Isolate[], deadline: number): void {
    this.rest();
    this.#guard.applyIgnored(undefined, [Atomics.load(this.#ticket, 0), deadline, ...isolates]);
  }

  rest(): void {
    Atomics.add(this.#ticket, 0, 1);
    Atomics.notify(this.#ticket, 0);
  }
}
