import { setMaxListeners } from 'node:events';

interface Waiter {
  size: number;
  admit(): void;
}

export interface Claim {
  /** Waiters of different lanes take turns; within a lane, the first to come is the first served. */
  lane?: string;
  /** How many slots to take at once. */
  size?: number;
  signal?: AbortSignal;
}

/** A counting semaphore that is fair between lanes. */
export class Slots {
  #taken = 0;
  /** In the order of their turns: a lane that has been served goes to the back. */
  readonly #lanes = new Map<string, Set<Waiter>>();

  constructor(public capacity: number) {}

  /** Slots that are taken stay so, even past the new capacity. */
  resize(capacity: number): void {
    this.capacity = capacity;
    this.#admit();
  }

  /** Resolves to the function that gives the slots back. */
  acquire({ lane = '', size = 1, signal }: Claim = {}): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const waiters = this.#lanes.get(lane) ?? new Set();
      const withdraw = (): void => {
        waiters.delete(waiter);
        reject(signal?.reason);
        this.#admit();
      };
      const waiter: Waiter = {
        size,
        admit: () => {
          signal?.removeEventListener('abort', withdraw);
          resolve(() => {
            this.#taken -= size;
            this.#admit();
          });
        },
      };
      // Any number of waiters may share a signal.
      if (signal) setMaxListeners(0, signal);
      signal?.addEventListener('abort', withdraw, { once: true });
      this.#lanes.set(lane, waiters.add(waiter));
      this.#admit();
    });
  }

  async hold<Value>(claim: Claim, work: () => Promise<Value>): Promise<Value> {
    const release = await this.acquire(claim);
    try {
      return await work();
    } finally {
      release();
    }
  }

  #admit(): void {
    for (const [lane, waiters] of this.#lanes) {
      const [waiter] = waiters;
      // Nobody overtakes a large claim, or it could wait for ever.
      if (waiter && this.#taken + waiter.size > this.capacity) return;
      this.#lanes.delete(lane);
      if (!waiter) continue;
      waiters.delete(waiter);
      this.#lanes.set(lane, waiters);
      this.#taken += waiter.size;
      waiter.admit();
    }
  }
}
