import { sum } from '../../worker/statistics.ts';
import { Refusal } from '../errors.ts';
import type { Model } from '../models/model.ts';
import type { Payer } from '../problems/ask/direct.ts';
import type { SearchRow, TokenRow } from '../store/schema.ts';
import type { Store } from '../store/store.ts';
import type { Budget } from './request.ts';

/** A budget that a token is asked to stand for. */
export interface Commitment {
  budget: Budget;
  models: Model[];
  /** The search whose earlier budget it takes the place of. */
  replaces?: string;
}

/** A search that can still spend counts with its whole budget, so a cap holds without watching each call. */
function committedBy({ status, busy, budget, usage }: SearchRow): number {
  const canSpend = status === 'running' || status === 'paused' || busy;
  return Math.max(usage.usd ?? 0, canSpend ? (budget.usd ?? 0) : 0);
}

export async function committedUsd(store: Store, token: TokenRow, wanted: Commitment[] = []): Promise<number> {
  const own = (await store.searches.list({ owner: token.id })).map(({ search }) => search);
  const replaced = (search: SearchRow): Commitment | undefined => wanted.find(({ replaces }) => replaces === search.id);
  const standing = own.map((search) =>
    committedBy(replaced(search) ? { ...search, status: 'running', budget: replaced(search)?.budget ?? {} } : search),
  );
  return (
    token.deletedUsd + sum(standing) + sum(wanted.map(({ replaces, budget }) => (replaces ? 0 : (budget.usd ?? 0))))
  );
}

/** Holds a token to its cap in the calls that its evaluators make outside a search. */
export function payerFor(store: Store, owner: string | undefined): Payer | undefined {
  if (owner === undefined) return undefined;
  return async (most) => {
    const reserved = most ?? 0;
    await store.tokens.charge(owner, reserved);
    const token = await store.tokens.find(owner);
    if (
      token &&
      token.capUsd !== null &&
      (most === null || (most > 0 && (await committedUsd(store, token)) > token.capUsd))
    ) {
      await store.tokens.charge(owner, -reserved);
      const cause = most === null ? 'has no price. Give it one in ramify.yaml' : 'could cost more. Stop a search first';
      throw new Refusal(
        `The token "${token.name}" may spend $${token.capUsd}, and the evaluator's model ${cause}.`,
        403,
      );
    }
    return (usd) => store.tokens.charge(owner, (usd ?? reserved) - reserved);
  };
}

/** Refuses budgets that could take a token past its spending cap. */
export async function checkCap(store: Store, owner: string, wanted: Commitment[]): Promise<void> {
  const token = await store.tokens.find(owner);
  if (!token || token.capUsd === null) return;
  const left = `$${Math.max(0, token.capUsd - (await committedUsd(store, token))).toFixed(2)} of its cap of $${token.capUsd} is left`;
  if (
    wanted.some(({ budget, models }) => budget.usd === undefined && models.some((model) => model.price(1, 1) !== 0))
  ) {
    throw new Refusal(
      `budget.usd: the token "${token.name}" has a spending cap, so a search with a model needs a dollar budget. ${left}.`,
      403,
    );
  }
  // A billionth of a dollar absorbs the rounding of sums.
  if ((await committedUsd(store, token, wanted)) > token.capUsd + 1e-9) {
    throw new Refusal(
      `budget.usd: this is more than the token "${token.name}" may spend: ${left}. Lower the budget, or stop another search.`,
      403,
    );
  }
}
