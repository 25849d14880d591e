import { untrack } from 'svelte';
import { ApiError, get, messageOf } from './api.ts';
import { connection, sleep } from './stream.svelte.ts';

export interface Options<Value> {
  load?: (path: string, signal: AbortSignal) => Promise<Value>;
  /** Read again whenever this gives something new, and after a break in the connection. */
  watch?: () => unknown;
  /** The least time between two readings, in milliseconds. */
  pause?: number;
  /** Go on showing the old value while that of a new path is on its way. */
  keep?: boolean;
}

/** What a route of the API answers, as state. It lives as long as the component that makes it. */
export class Resource<Value> {
  value = $state.raw<Value>();
  error = $state<string>();
  refresh: () => void = () => {};
  #valueAt: string | undefined;
  /** Changes that came during a reading, whose answer may be older than they are. */
  #overtaking: ((value: Value) => Value)[] | undefined;

  constructor(path: () => string | null, { load = get, watch, pause = 1000, keep = false }: Options<Value> = {}) {
    const current = $derived(path());
    const watched = $derived(watch?.());
    let fresh = false;

    $effect.pre(() => {
      const at = current;
      const stop = new AbortController();
      if (!keep || at === null) this.value = undefined;
      this.error = undefined;
      this.refresh =
        at === null ? () => {} : paced(() => this.#read(at, load(at, stop.signal), stop.signal), pause, stop);
      fresh = true;
      untrack(this.refresh);
      queueMicrotask(() => (fresh = false));
      return () => stop.abort();
    });

    $effect.pre(() => {
      void [watched, connection.openings];
      untrack(() => !fresh && (watch || this.error) && this.refresh());
    });
  }

  update(change: (value: Value) => Value): void {
    this.#overtaking?.push(change);
    if (this.value !== undefined) this.value = change(this.value);
  }

  async #read(path: string, reading: Promise<Value>, signal: AbortSignal): Promise<void> {
    const overtaking: ((value: Value) => Value)[] = (this.#overtaking = []);
    try {
      const value = await reading;
      if (signal.aborted) return;
      this.value = overtaking.reduce<Value>((changed, change) => change(changed), value);
      this.#valueAt = path;
      this.error = undefined;
    } catch (error) {
      if (signal.aborted) return;
      this.error = messageOf(error);
      const isGone = error instanceof ApiError && error.status === 404;
      if (isGone || this.#valueAt !== path) this.value = undefined;
    }
    this.#overtaking = undefined;
  }
}

/** Runs the work now, or once more after the present run and a pause, however often it is asked. */
function paced(work: () => Promise<void>, pause: number, { signal }: AbortController): () => void {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted && !signal.aborted) {
      wanted = false;
      await work();
      await sleep(pause);
    }
    running = false;
  };
}
