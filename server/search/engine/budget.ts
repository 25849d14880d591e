import { EventEmitter, once } from 'node:events';
import type { Asked } from '../../../worker/job.ts';
import { mean, sum } from '../../../worker/statistics.ts';
import type { Model, Usage } from '../../models/model.ts';
import type { Allowance } from '../../models/turn.ts';
import { Halted } from '../halted.ts';
import type { History } from '../history/history.ts';
import type { HardLimit } from '../request.ts';

/**
 * The cap on a reply under a token or dollar budget, for a model that has none of its own. Reasoning counts against it,
 * so it starts high. Every call in flight reserves it, so it then comes down to a few times the model's longest reply.
 */
const OUTPUT_CAP = { first: 64_000, least: 16_000, headroom: 3 };
/** A cap below this, or below the usual reply, would only buy a reply that is cut off. */
const USELESS_CAP = 256;
/** The clock is read every second, so a longer gap than this is a sleep of the machine. */
const LONGEST_TICK_MS = 3000;
/** Evaluations that a noisy search keeps back for a last duel: this many pairs, or a third of its budget. */
const PAIRS_KEPT_BACK = 2;

/** An agent's turn is allowed at least this many times what its dearest has used. */
const TURN_HEADROOM = 2;

const METERED = ['tokens', 'usd'] as const;
type Metered = Record<(typeof METERED)[number], number>;

/** Room in the budget, held until it is used or released. */
export interface Reservation {
  readonly count: number;
  /** Some of it, or all that is left. */
  release(count?: number): void;
}

/** Keeps a search within its budget. Whatever is in flight reserves the most that it could use. */
export class BudgetTracker {
  readonly #reserved = { candidates: 0, evaluations: 0, calls: 0, tokens: 0, usd: 0, seconds: 0 };
  readonly #releases = new EventEmitter().setMaxListeners(0);
  /** Tokens of each model's replies. */
  readonly #replies = new Map<string, { usual: number; longest: number }>();
  #callsInFlight = 0;
  /** What agents' turns in flight are allowed. */
  readonly #allowances = new Set<Allowance>();
  /** What each agent's turns have used. */
  readonly #turns = new Map<string, Metered[]>();
  /** The limit under which not even one more call fits. */
  #outOfCalls: HardLimit | undefined;
  #tickedAt: number | undefined;

  constructor(
    private readonly history: History,
    /** The screening stages and the full one. */
    private readonly stages: number,
    private readonly isNoisy: boolean,
  ) {}

  /** Brings the time used up to date, and says whether the clock runs on. */
  tick(isRunning = this.#tickedAt !== undefined): void {
    const now = performance.now();
    this.history.addTime(Math.min(LONGEST_TICK_MS, now - (this.#tickedAt ?? now)));
    this.#tickedAt = isRunning ? now : undefined;
  }

  /** Forgets that calls had run out, as the budget may have been raised. */
  reopen(): void {
    this.#outOfCalls = undefined;
  }

  /** The limit that leaves no room for another candidate, if any does. */
  limitOnCandidates(): HardLimit | undefined {
    if (this.#left('seconds') <= 0) return 'seconds';
    if (this.#left('candidates') < 1) return 'candidates';
    return this.#evaluationsForSteps() < this.stages ? 'evaluations' : undefined;
  }

  /** The limit that leaves no room for another call, if any does. */
  limitOnCalls(): HardLimit | undefined {
    return this.#left('calls') < 1 ? 'calls' : this.#outOfCalls;
  }

  /** Whether what is left pays for the calls of so many evaluations like this one, and of their candidates. */
  affords({ calls, tokens, usd }: Asked, evaluations: number): boolean {
    const needs = [
      ['calls', calls + 1],
      ['tokens', tokens],
      ['usd', usd ?? 0],
    ] as const;
    return needs.every(([limit, need]) => this.#left(limit) >= need * evaluations);
  }

  /** Up to `wanted` candidates, with their evaluations. */
  reserveCandidates(wanted: number): Reservation {
    const room = Math.min(this.#left('candidates'), this.#evaluationsForSteps() / this.stages);
    return this.#reserve('candidates', Math.min(wanted, room));
  }

  /** One evaluation of a program that is no candidate, or none. */
  reserveTrial(): Reservation {
    return this.#reserve('evaluations', Math.min(1, this.#evaluationsForSteps()));
  }

  /** Evaluations that measure a candidate again: up to `wanted`, and up to a share of those that are spare. */
  reserveRepeats(wanted: number, share = 1): Reservation {
    return this.#reserve('evaluations', Math.min(wanted, share * this.#spareEvaluations()));
  }

  /**
   * Runs `send` once the prompt and the longest allowed reply fit in the budget beside the calls in flight. It must open
   * its call at once, and resolve to the size of the reply. The cap is undefined where neither tokens nor dollars count.
   */
  async withCall<Sent extends { replyTokens: number | undefined }>(
    model: Model,
    { tokens: inputTokens, isEvaluators }: { tokens: number; isEvaluators: boolean },
    signal: AbortSignal,
    send: (outputCap: number | undefined) => Promise<Sent>,
  ): Promise<Sent> {
    let cap: number | undefined;
    // An evaluator's call does not wait for turns, since one of them may be waiting for it.
    while ((cap = this.#capFor(model, inputTokens, isEvaluators ? [] : [...this.#allowances])) === 0)
      await this.#release(signal);
    const [tokens, usd] = [inputTokens + (cap ?? 0), model.price(inputTokens, cap ?? 0) ?? 0];
    const reserve = (sign: number): void => {
      this.#callsInFlight += sign;
      this.#reserved.tokens += sign * tokens;
      this.#reserved.usd += sign * usd;
    };
    reserve(1);
    try {
      const sent = await send(cap);
      if (sent.replyTokens !== undefined) this.#learn(model, sent.replyTokens);
      return sent;
    } finally {
      reserve(-1);
      this.#releases.emit('release');
    }
  }

  /** Runs `send` once an agent's turn fits in the budget. Nothing bounds a turn beforehand, so it gets an allowance. */
  async withTurn<Sent extends { call: Usage; replyTokens: number | undefined }>(
    { name }: Model,
    inputTokens: number,
    signal: AbortSignal,
    send: (allowance: Allowance) => Promise<Sent>,
  ): Promise<Sent> {
    let allowance: Allowance | undefined;
    while (!(allowance = this.#allowanceFor(this.#turns.get(name) ?? [], inputTokens))) await this.#release(signal);
    this.#allowances.add(allowance);
    try {
      const sent = await send(allowance);
      const used = { tokens: sent.call.inputTokens + sent.call.outputTokens, usd: sent.call.usd ?? 0 };
      if (sent.replyTokens !== undefined) this.#turns.set(name, [...(this.#turns.get(name) ?? []), used].slice(-20));
      return sent;
    } finally {
      this.#allowances.delete(allowance);
      this.#releases.emit('release');
    }
  }

  async #release(signal: AbortSignal): Promise<void> {
    await once(this.#releases, 'release', { signal }).catch(() => signal.throwIfAborted());
  }

  /** Undefined where the turn has to wait. An agent's first turn, and the last of the budget, go alone. */
  #allowanceFor(earlier: Metered[], inputTokens: number): Allowance | undefined {
    if (this.#left('calls') < 1) throw new Halted();
    const { budget, concurrency } = this.history.row;
    const allowance: Allowance = {};
    for (const limit of METERED.filter((each) => budget[each] !== undefined)) {
      const [left, used] = [this.#left(limit, [...this.#allowances]), earlier.map((turn) => turn[limit])];
      const needed = used.length > 0 ? TURN_HEADROOM * Math.max(...used) : Infinity;
      if (left < needed && this.#callsInFlight + this.#allowances.size > 0) return undefined;
      if (left <= (limit === 'tokens' ? inputTokens : 0) || (used.length > 0 && left < mean(used))) {
        this.#outOfCalls = limit;
        throw new Halted();
      }
      allowance[limit] = Math.min(left, Math.max(needed, left / Math.max(1, concurrency - this.#allowances.size)));
    }
    return allowance;
  }

  /** Zero where the call has to wait for those in flight. */
  #capFor(model: Model, inputTokens: number, turns: Allowance[]): number | undefined {
    if (this.#left('calls') < 1) throw new Halted();
    const { tokens, usd } = this.history.row.budget;
    if (tokens === undefined && usd === undefined) return undefined;
    const { maxOutputTokens, minOutputTokens = 0, contextTokens = Infinity } = model;
    const { usual = 0, longest = OUTPUT_CAP.first / OUTPUT_CAP.headroom } = this.#replies.get(model.name) ?? {};
    const needed = minOutputTokens + Math.max(OUTPUT_CAP.least, OUTPUT_CAP.headroom * longest);
    const wanted = Math.floor(
      maxOutputTokens ?? Math.min(needed, Math.max(contextTokens - inputTokens, contextTokens / 4)),
    );
    const byTokens = this.#left('tokens', turns) - inputTokens;
    const dollars = this.#left('usd', turns) - (model.price(inputTokens, 0) ?? 0);
    const byDollars = dollars < 0 ? 0 : dollars / (model.price(0, 1) || Number.MIN_VALUE);
    const cap = Math.floor(Math.min(wanted, byTokens, byDollars));
    if (cap === wanted) return cap;
    // The last of the budget goes to one call at a time, with what is left as its cap.
    if (this.#callsInFlight + turns.length > 0) return 0;
    if (cap >= Math.max(model.minOutputTokens ?? USELESS_CAP, usual)) return cap;
    this.#outOfCalls = byTokens < byDollars ? 'tokens' : 'usd';
    throw new Halted();
  }

  #learn({ name }: Model, tokens: number): void {
    const { usual = 0, longest = 0 } = this.#replies.get(name) ?? {};
    this.#replies.set(name, { usual: usual + (tokens - usual) / 4, longest: Math.max(longest, tokens) });
  }

  #reserve(limit: 'candidates' | 'evaluations', room: number): Reservation {
    const reservation: Reservation & { count: number } = {
      count: Math.max(0, Math.floor(room)),
      release: (count = reservation.count): void => {
        reservation.count -= count;
        this.#reserved[limit] -= count;
      },
    };
    this.#reserved[limit] += reservation.count;
    return reservation;
  }

  #left(limit: HardLimit, turns: Partial<Record<HardLimit, number>>[] = []): number {
    const { budget, usage } = this.history.row;
    return (
      (budget[limit] ?? Infinity) -
      (usage[limit] ?? 0) -
      this.#reserved[limit] -
      sum(turns.map((turn) => turn[limit] ?? 0))
    );
  }

  /** Those that no candidate is still owed. */
  #spareEvaluations(): number {
    const left = this.#left('evaluations');
    if (left === Infinity) return left;
    const owed = [...this.history.population.pending].map(({ evaluation, operator, stageScores }) => {
      if (evaluation !== null || operator === 'inject') return 0;
      return operator === 'seed' ? 1 : this.stages - stageScores.length;
    });
    return left - sum(owed) - this.#reserved.candidates * this.stages;
  }

  #evaluationsForSteps(): number {
    const { evaluations = Infinity } = this.history.row.budget;
    const pairs = this.isNoisy ? Math.min(PAIRS_KEPT_BACK, Math.floor(evaluations / 6)) : 0;
    return this.#spareEvaluations() - 2 * pairs;
  }
}
