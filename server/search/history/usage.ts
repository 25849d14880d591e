import type { CallRow } from '../../store/schema.ts';
import type { Account, SearchUsage, Spent } from '../../store/values.ts';

/** Stands in the place of the operator, in the calls that an evaluator makes. */
export const EVALUATOR = 'evaluator';

export function noUsage(): SearchUsage {
  const totals = { candidates: 0, calls: 0, estimatedCalls: 0, evaluations: 0, tokens: 0, usd: 0, seconds: 0 };
  return { ...totals, models: [], operators: [] };
}

export function spentOf({ candidates, calls, evaluations, tokens, usd, seconds }: Spent): Spent {
  return { candidates, calls, evaluations, tokens, usd, seconds };
}

/** A sum that holds an unknown price is unknown. */
export function addDollars(a: number | null, b: number | null): number | null {
  return a === null || b === null ? null : a + b;
}

function accountOf(accounts: Account[], name: string): Account {
  const account = accounts.find((each) => each.name === name) ?? { name, calls: 0, tokens: 0, usd: 0 };
  if (!accounts.includes(account)) accounts.push(account);
  return account;
}

/** Adds a call that has ended. The search's count of calls has held it since it was opened. */
export function charge(usage: SearchUsage, call: CallRow): void {
  const accounts =
    call.operator === EVALUATOR
      ? [(usage.ask ??= { calls: 0, tokens: 0, usd: 0 })]
      : [accountOf(usage.models, call.model), accountOf(usage.operators, call.operator)];
  for (const account of accounts) account.calls += 1;
  for (const account of [usage, ...accounts]) {
    account.tokens += call.inputTokens + call.outputTokens;
    account.usd = addDollars(account.usd, call.usd);
  }
  usage.estimatedCalls += Number(call.estimated);
}
