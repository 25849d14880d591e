import { EventEmitter, once } from 'node:events';
import type { Model } from '../models/model.ts';
import type { CallRow, SearchRow } from '../store/schema.ts';
import type { Account, SearchUsage } from '../store/values.ts';
import { Halted } from './halted.ts';
import { HARD_LIMITS, type Budget, type HardLimit } from './request.ts';

/** The cap on a reply under a token or dollar budget, for a model that has none of its own. */
export const DEFAULT_OUTPUT_CAP = 8192;
/** A cap below this, or below the usual reply, would only buy a reply that is cut off. */
const LEAST_OUTPUT_CAP = 256;

export const NO_USAGE: SearchUsage = {
  candidates: 0,
  calls: 0,
  estimatedCalls: 0,
  evaluations: 0,
  tokens: 0,
  usd: 0,
  seconds: 0,
  models: [],
  operators: [],
};

export interface CallClaim {
  /** Undefined where the budget counts neither tokens nor dollars. */
  outputCap: number | undefined;
  release(): void;
}

export function addDollars(a: number | null, b: number | null): number | null {
  return a === null || b === null ? null : a + b;
}

/** How much of the budget is used, from 0 to 1, by whichever limit is nearest. */
export function shareUsed(budget: Budget, used: Partial<Record<HardLimit, number | null>>): number {
  return Math.min(1, Math.max(...HARD_LIMITS.map((limit) => (used[limit] ?? 0) / (budget[limit] ?? Infinity))));
}

function usualCap({ maxOutputTokens, minOutputTokens = 0, contextTokens = Infinity }: Model): number {
  return maxOutputTokens ?? minOutputTokens + Math.min(DEFAULT_OUTPUT_CAP, Math.floor(contextTokens / 4));
}

function accountOf(accounts: Account[], name: string): Account {
  const found = accounts.find((account) => account.name === name);
  if (found) return found;
  accounts.push({ name, calls: 0, tokens: 0, usd: 0 });
  return accountOf(accounts, name);
}

/** Keeps a search within its budget. Whatever is in flight holds the most that it could use. */
export class Ledger {
  readonly #held = { candidates: 0, evaluations: 0, calls: 0, tokens: 0, usd: 0 };
  readonly #releases = new EventEmitter().setMaxListeners(0);
  /** The limit under which not even one more call fits. */
  #outOfCalls: HardLimit | undefined;
  #usualOutput = 0;
  #tickedAt: number | undefined;

  constructor(
    private readonly row: SearchRow,
    private readonly evaluationsPerCandidate: number,
  ) {}

  /** Brings the time used up to date. The clock runs on only while the search does. */
  tick(running: boolean): void {
    const now = performance.now();
    this.row.usage.seconds = Math.round(this.row.usage.seconds * 1000 + now - (this.#tickedAt ?? now)) / 1000;
    this.#tickedAt = running ? now : undefined;
  }

  /** Forgets that calls had run out, as the budget may have been raised. */
  reopen(): void {
    this.#outOfCalls = undefined;
  }

  /** The limit that keeps another step from starting, if any does. */
  blocking(): HardLimit | undefined {
    if (this.#left('seconds') <= 0) return 'seconds';
    if (this.#left('candidates') < 1) return 'candidates';
    if (this.#evaluationsLeft() < this.evaluationsPerCandidate) return 'evaluations';
    return this.#left('calls') < 1 ? 'calls' : this.#outOfCalls;
  }

  /** Holds room for up to `wanted` candidates and their evaluations, and says for how many. */
  holdCandidates(wanted: number): number {
    const room = Math.min(this.#left('candidates'), this.#evaluationsLeft() / this.evaluationsPerCandidate);
    const granted = Math.max(0, Math.floor(Math.min(wanted, room)));
    this.#held.candidates += granted;
    return granted;
  }

  releaseCandidates(count: number): void {
    this.#held.candidates -= count;
  }

  spendCandidate(): void {
    this.#held.candidates -= 1;
    this.row.usage.candidates += 1;
  }

  spendEvaluation(): void {
    this.row.usage.evaluations += 1;
  }

  /** Runs work that needs evaluations beyond a candidate's own, if the budget has room for them. */
  async withEvaluations<Value>(count: number, work: () => Promise<Value>): Promise<Value> {
    if (this.#evaluationsLeft() < count) throw new Halted();
    this.#held.evaluations += count;
    try {
      return await work();
    } finally {
      this.#held.evaluations -= count;
    }
  }

  /** Waits until the prompt and the longest allowed reply fit in the budget beside the calls in flight. */
  async holdCall(model: Model, inputTokens: number, signal: AbortSignal): Promise<CallClaim> {
    for (;;) {
      if (this.#left('calls') < 1) throw new Halted();
      const { tokens, usd } = this.row.budget;
      if (tokens === undefined && usd === undefined) return this.#claim(undefined, 0, 0);
      const byTokens = this.#left('tokens') - inputTokens;
      const inputPrice = model.price(inputTokens, 0) ?? 0;
      const dollarsLeft = this.#left('usd') - inputPrice;
      const byDollars = dollarsLeft < 0 ? 0 : dollarsLeft / (model.price(0, 1) || Number.MIN_VALUE);
      const wanted = usualCap(model);
      const cap = Math.floor(Math.min(wanted, byTokens, byDollars));
      // The last of the budget goes to one call at a time, with what is left as its cap.
      const isAlone = this.#held.calls === 0;
      if (
        cap === wanted ||
        (isAlone && cap >= Math.max(model.minOutputTokens ?? LEAST_OUTPUT_CAP, this.#usualOutput))
      ) {
        return this.#claim(cap, inputTokens + cap, model.price(inputTokens, cap) ?? 0);
      }
      if (isAlone) {
        this.#outOfCalls = byTokens < byDollars ? 'tokens' : 'usd';
        throw new Halted();
      }
      await once(this.#releases, 'release', { signal }).catch(() => signal.throwIfAborted());
    }
  }

  /** Books the usage of a call that has ended. The call itself was counted when it was held. */
  charge(call: CallRow): void {
    const { usage } = this.row;
    const accounts = [accountOf(usage.models, call.model), accountOf(usage.operators, call.operator)];
    for (const account of accounts) account.calls += 1;
    for (const account of [usage, ...accounts]) {
      account.tokens += call.inputTokens + call.outputTokens;
      account.usd = addDollars(account.usd, call.usd);
    }
    usage.estimatedCalls += Number(call.estimated);
    if (call.status === 'answered') this.#usualOutput += (call.outputTokens - this.#usualOutput) / 4;
  }

  #claim(outputCap: number | undefined, tokens: number, usd: number): CallClaim {
    const hold = (sign: number): void => {
      this.#held.calls += sign;
      this.#held.tokens += sign * tokens;
      this.#held.usd += sign * usd;
    };
    this.row.usage.calls += 1;
    hold(1);
    return {
      outputCap,
      release: () => {
        hold(-1);
        this.#releases.emit('release');
      },
    };
  }

  #left(limit: HardLimit): number {
    const held = limit === 'calls' || limit === 'seconds' ? 0 : this.#held[limit];
    return (this.row.budget[limit] ?? Infinity) - (this.row.usage[limit] ?? 0) - held;
  }

  #evaluationsLeft(): number {
    const unscored = this.#held.candidates + (this.row.counts.pending ?? 0);
    return this.#left('evaluations') - unscored * this.evaluationsPerCandidate;
  }
}
