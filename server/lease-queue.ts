import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { Refusal } from './errors.ts';

export interface Origin {
  problem: string;
  search: string | null;
}

export interface Wanted<Work> extends Partial<Origin> {
  suits?: (work: Work, origin: Origin) => boolean;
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
  /** When it was offered, or when work of its problem was last answered. */
  since: number;
  /** Runs while it is leased. */
  expiry: NodeJS.Timeout | undefined;
  answer(answer: Answer): void;
}

/** Work that has lain this long while none of its kind was taken has nobody to do it. */
const NEGLECT_MS = 3000;

/**
 * Work for somebody outside to take under a lease. Nothing here is stored: what is offered is pending in the database,
 * and is offered again after a restart.
 */
export class LeaseQueue<Work, Answer> {
  readonly #offers = new Set<Offer<Work, Answer>>();
  readonly #arrivals = new EventEmitter().setMaxListeners(0);

  waiting(suits: (work: Work) => boolean = () => true): number {
    return [...this.#offers].filter(({ expiry, work }) => !expiry && suits(work)).length;
  }

  /** Whether a search has work here that nobody comes for. */
  isNeglected({ problem, search }: Origin): boolean {
    const offers = [...this.#offers].filter((offer) => offer.problem === problem);
    const isStale = (offer: Offer<Work, Answer>): boolean =>
      offer.search === search && Date.now() - offer.since > NEGLECT_MS;
    return !offers.some(({ expiry }) => expiry) && offers.some(isStale);
  }

  /**
   * `withdraw` takes the offer back unless somebody holds it; `abort` takes it back regardless. Work that is offered
   * `once` is also taken back when its lease runs out.
   */
  offer(
    work: Work,
    origin: Origin,
    { withdraw, abort, once }: { withdraw?: AbortSignal; abort?: AbortSignal; once?: boolean },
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
        if (!ended && !(once && !offer.expiry && offer.leases.size > 0)) return;
        close();
        reject(ended ? ended.reason : new Error('The lease has run out.'));
      };
      const answer = (given: Answer): void => {
        close();
        resolve(given);
      };
      const offer: Offer<Work, Answer> = {
        ...origin,
        work,
        leases: new Set(),
        since: Date.now(),
        expiry: undefined,
        answer,
      };
      this.#offers.add(offer);
      this.#arrivals.on('expired', review);
      for (const signal of [withdraw, abort]) signal?.addEventListener('abort', review);
      review();
      this.#arrivals.emit('offered');
    });
  }

  /** The oldest free work that matches, as soon as there is some; undefined once `patience` has aborted. */
  async lease(wanted: Wanted<Work>, seconds: number, patience: AbortSignal): Promise<Lease<Work> | undefined> {
    const isFree = ({ expiry, problem, search, work }: Offer<Work, Answer>): boolean =>
      !expiry &&
      (wanted.problem ?? problem) === problem &&
      (wanted.search ?? search) === search &&
      (wanted.suits?.(work, { problem, search }) ?? true);
    let offer = [...this.#offers].find(isFree);
    while (!offer) {
      if (!(await once(this.#arrivals, 'offered', { signal: patience }).catch(() => false))) return undefined;
      offer = [...this.#offers].find(isFree);
    }
    const [taken, lease] = [offer, randomUUID()];
    taken.leases.add(lease);
    this.#hold(taken, seconds);
    return {
      lease,
      expiresAt: new Date(Date.now() + seconds * 1000),
      work: taken.work,
      problem: taken.problem,
      search: taken.search,
    };
  }

  /** Lets a lease run for `seconds` from now. With 0, its work is offered again at once. */
  renew(lease: string, seconds: number): void {
    const offer = this.#under(lease);
    // One that has run out, and whose work another has taken since, must not cut that one's short.
    if ([...offer.leases].at(-1) === lease) this.#hold(offer, seconds);
  }

  workOf(lease: string): Work {
    return this.#under(lease).work;
  }

  answer(lease: string, answer: Answer): void {
    const offer = this.#under(lease);
    for (const other of this.#offers) if (other.problem === offer.problem) other.since = Date.now();
    offer.answer(answer);
  }

  #hold(offer: Offer<Work, Answer>, seconds: number): void {
    clearTimeout(offer.expiry);
    offer.expiry = setTimeout(() => {
      offer.expiry = undefined;
      this.#arrivals.emit('expired');
      this.#arrivals.emit('offered');
    }, seconds * 1000).unref();
  }

  #under(lease: string): Offer<Work, Answer> {
    const offer = [...this.#offers].find(({ leases }) => leases.has(lease));
    if (offer) return offer;
    throw new Refusal('This lease is over: its work has been answered or withdrawn. Take a new lease.', 409);
  }
}
