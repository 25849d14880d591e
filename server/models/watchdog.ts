import { setMaxListeners } from 'node:events';

/** Ends one request when its caller gives up, when it takes too long, or when the server falls silent. */
export class Watchdog {
  /** The setting whose limit was passed, if one was. */
  expired: { setting: string; seconds: number } | undefined;
  readonly #controller = new AbortController();
  readonly #deadline: NodeJS.Timeout;
  readonly #abort = (): void => this.#controller.abort();
  #silence: { setting: string; timer: NodeJS.Timeout } | undefined;

  constructor(
    readonly caller: AbortSignal,
    timeoutSeconds: number,
  ) {
    // Hundreds of calls share the signal of one search.
    setMaxListeners(0, caller);
    caller.addEventListener('abort', this.#abort);
    if (caller.aborted) this.#abort();
    this.#deadline = this.#limit('timeoutSeconds', timeoutSeconds);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** The server must be heard from within this time. */
  expect(setting: string, seconds: number): void {
    if (this.#silence?.setting === setting) return void this.#silence.timer.refresh();
    clearTimeout(this.#silence?.timer);
    this.#silence = { setting, timer: this.#limit(setting, seconds) };
  }

  stop(): void {
    clearTimeout(this.#deadline);
    clearTimeout(this.#silence?.timer);
    this.caller.removeEventListener('abort', this.#abort);
  }

  #limit(setting: string, seconds: number): NodeJS.Timeout {
    return setTimeout(() => {
      this.expired ??= { setting, seconds };
      this.#abort();
    }, seconds * 1000);
  }
}
