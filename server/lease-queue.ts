import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { Refusal } from './errors.ts';

export interface Origin {
  problem: string;
  search: string | null;
}

export interface Lease<Work> extends Origin {
  lease: string;
  expiresAt: Date;
  work: Work;
}

interface Offer<Work, Answer> extends Origin {
  work: Work;
  /** Every lease that it has been under: an answer that comes late is still welcome, if it is the first. */
  leases: Set<string>;
  /** Runs while it is leased. */
  expiry: NodeJS.Timeout | undefined;
  answer(answer: Answer): void;
}

/**
 * Work for somebody outside to take under a lease. Nothing here is stored: what is offered is pending in the database,
 * and is offered again after a restart.
 */
export class LeaseQueue<Work, Answer> {
  readonly #offers = new Set<Offer<Work, Answer>>();
  readonly #arrivals = new EventEmitter().setMaxListeners(0);

  get waiting(): number {
    return [...this.#offers].filter(({ expiry }) => !expiry).length;
  }

  /** `withdraw` takes the offer back unless somebody holds it; `abort` takes it back regardless. */
  offer(
    work: Work,
    origin: Origin,
    { withdraw, abort }: { withdraw?: AbortSignal; abort?: AbortSignal },
  ): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const close = (): void => {
        clearTimeout(offer.expiry);
        this.#offers.delete(offer);
        this.#arrivals.off('expired', review);
        for (const signal of [withdraw, abort]) signal?.removeEventListener('abort', review);
      };
      const review = (): void => {
        const ended = [abort, offer.expiry ? undefined : withdraw].find((signal) => signal?.aborted);
        if (!ended) return;
        close();
        reject(ended.reason);
      };
      const answer = (given: Answer): void => {
        close();
        resolve(given);
      };
      const offer: Offer<Work, Answer> = { ...origin, work, leases: new Set(), expiry: undefined, answer };
      this.#offers.add(offer);
      this.#arrivals.on('expired', review);
      for (const signal of [withdraw, abort]) signal?.addEventListener('abort', review);
      review();
      this.#arrivals.emit('offered');
    });
  }

  /** The oldest free work that matches, as soon as there is some; undefined once `patience` has aborted. */
  async lease(wanted: Partial<Origin>, seconds: number, patience: AbortSignal): Promise<Lease<Work> | undefined> {
    const isFree = ({ expiry, problem, search }: Offer<Work, Answer>): boolean =>
      !expiry && (wanted.problem ?? problem) === problem && (wanted.search ?? search) === search;
    let offer = [...this.#offers].find(isFree);
    while (!offer) {
      if (!(await once(this.#arrivals, 'offered', { signal: patience }).catch(() => false))) return undefined;
      offer = [...this.#offers].find(isFree);
    }
    const [taken, lease] = [offer, randomUUID()];
    taken.leases.add(lease);
    taken.expiry = setTimeout(() => {
      taken.expiry = undefined;
      this.#arrivals.emit('expired');
      this.#arrivals.emit('offered');
    }, seconds * 1000).unref();
    return {
      lease,
      expiresAt: new Date(Date.now() + seconds * 1000),
      work: taken.work,
      problem: taken.problem,
      search: taken.search,
    };
  }

  answer(lease: string, answer: Answer): void {
    const offer = [...this.#offers].find(({ leases }) => leases.has(lease));
    if (!offer)
      throw new Refusal('This lease is over: its work has been answered or withdrawn. Take a new lease.', 409);
    offer.answer(answer);
  }
}
