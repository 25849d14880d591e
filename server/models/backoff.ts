import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_STEP_MS = 250;
const LONGEST_STEP_MS = 30_000;
const LONGEST_SPREAD_MS = 2000;

/** Holds back every model of one endpoint after a fault, for twice as long each time until a call succeeds. */
export class Backoff {
  #streak = 0;
  #struckAt = -Infinity;
  #until = 0;

  /** `sentAt` is on the clock of `performance.now()`; `askedMs` is the wait that the server named, if any. */
  strike(sentAt: number, askedMs: number | undefined): void {
    const now = performance.now();
    // Calls that were in flight together fail together, and count once.
    const isNews = sentAt >= this.#struckAt;
    if (isNews) {
      this.#streak += 1;
      this.#struckAt = now;
    }
    const step = isNews ? Math.min(FIRST_STEP_MS * 2 ** (this.#streak - 1), LONGEST_STEP_MS) : 0;
    // The server knows best, but one that keeps asking for no wait at all must not be hammered.
    const wait = askedMs === undefined ? step : Math.max(askedMs, step / 10);
    this.#until = Math.max(this.#until, now + wait);
  }

  succeed(): void {
    this.#streak = 0;
  }

  get remainingMs(): number {
    return Math.max(0, this.#until - performance.now());
  }

  async wait(signal: AbortSignal): Promise<void> {
    for (let left = this.remainingMs; left > 0; left = this.remainingMs) {
      // Each waiter adds its own jitter, so that they do not all return at once.
      const jitter = Math.random() * Math.min(left / 4, LONGEST_SPREAD_MS);
      await sleep(left + jitter, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}
