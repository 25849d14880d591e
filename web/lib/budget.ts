import { compact, count, dollars, duration, listed, plural } from './format.ts';
import type { Budget, Search } from './types.ts';

const LIMITS = ['candidates', 'seconds', 'usd', 'tokens', 'calls', 'evaluations'] as const;
export type Limit = (typeof LIMITS)[number];

/** How each thing that a search uses up is named and written. */
export const MEASURES: Record<Limit, { label: string; write: (amount: number) => string }> = {
  candidates: { label: 'Candidates', write: count },
  seconds: { label: 'Time', write: duration },
  usd: { label: 'Dollars', write: dollars },
  tokens: { label: 'Tokens', write: compact },
  calls: { label: 'Calls', write: count },
  evaluations: { label: 'Evaluations', write: count },
};

export interface Use {
  limit: Limit;
  used: number;
  allowed: number;
  share: number;
}

/** How much of each hard limit is gone. */
export function usesOf({ budget, usage }: Pick<Search, 'budget' | 'usage'>): Use[] {
  return LIMITS.flatMap((limit) => {
    const [allowed, used] = [budget[limit], usage[limit] ?? 0];
    return allowed === undefined ? [] : [{ limit, used, allowed, share: Math.min(1, used / allowed) }];
  });
}

/** The share used of the limit that will be reached first. */
export function progressOf(search: Pick<Search, 'budget' | 'usage'>): number {
  return Math.max(0, ...usesOf(search).map(({ share }) => share));
}

/** At the pace so far; null until there is one. */
export function secondsLeft(search: Pick<Search, 'budget' | 'usage'>): number | null {
  const share = progressOf(search);
  return share > 0 ? (search.usage.seconds * (1 - share)) / share : null;
}

export function hasHardLimit(budget: Budget): boolean {
  return LIMITS.some((limit) => budget[limit] !== undefined);
}

export function inWords(budget: Budget): string {
  const ends = LIMITS.flatMap((limit) => {
    const amount = budget[limit];
    if (amount === undefined) return [];
    return limit === 'usd' || limit === 'seconds' ? MEASURES[limit].write(amount) : plural(amount, limit.slice(0, -1));
  });
  if (budget.targetScore !== undefined) ends.push(`a score of ${budget.targetScore}`);
  if (budget.patience !== undefined) ends.push(`${plural(budget.patience, 'candidate')} without a new best`);
  return listed(ends, 'disjunction') + (ends.length > 1 ? ', whichever comes first' : '');
}

/** What it took to get somewhere, in the most telling terms that apply. */
export function costOf(spent: Pick<Search['usage'], 'candidates' | 'tokens' | 'usd' | 'seconds'>): string {
  const price = spent.usd ? dollars(spent.usd) : spent.tokens ? `${compact(spent.tokens)} tokens` : null;
  return [plural(spent.candidates, 'candidate'), duration(spent.seconds), price].filter(Boolean).join(' · ');
}
