import { compact, count, dollars, duration, listed, plural } from './format.ts';
import { gain } from './scores.ts';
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
    // A search that only scores its starting programs is allowed no candidates.
    return allowed ? [{ limit, used, allowed, share: Math.min(1, used / allowed) }] : [];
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

/** A budget under which a search can go on: as much again of what has run out, and no target that it has reached. */
export function raised(search: Search): Budget {
  const { best, direction, status } = search;
  const { targetScore, ...budget } = search.budget;
  const isReached = best && targetScore !== undefined && gain(best.score, targetScore, direction) >= 0;
  const uses = usesOf(search);
  const full = uses.filter(({ share }) => share >= 1);
  // A search also ends where what is left would not pay for one more call.
  const spent = full.length > 0 || isReached || status !== 'completed' ? full : uses;
  return {
    ...(isReached ? budget : search.budget),
    ...Object.fromEntries(
      spent.map(({ limit, used, allowed }) => [limit, allowed + Math.max(allowed, Math.floor(used))]),
    ),
    ...(budget.candidates === 0 && { candidates: 100 }),
    ...(budget.patience && status === 'completed' && { patience: 2 * budget.patience }),
  };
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
