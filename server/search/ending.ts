import type { Direction } from '../problems/manifest.ts';
import type { SearchRow } from '../store/schema.ts';
import { isGiven, signed } from './candidate.ts';
import type { Population } from './population.ts';
import type { HardLimit } from './request.ts';

function budgetUsed({ budget }: SearchRow, limit: HardLimit): string {
  if (budget[limit] === 0) return 'Its programs are scored.';
  return limit === 'usd' ? `The budget of $${budget.usd} is used.` : `The budget of ${budget[limit]} ${limit} is used.`;
}

/** A reason to end that no work in flight can take back. */
export function goalReached(row: SearchRow, { best }: Population, direction: Direction): string | undefined {
  const { targetScore, patience = Infinity, seconds = Infinity } = row.budget;
  if (row.usage.seconds >= seconds) return budgetUsed(row, 'seconds');
  if (!best) return undefined;
  if (targetScore !== undefined && signed(best.score - targetScore, direction) >= 0)
    return `The target score ${targetScore} is reached.`;
  const fruitless = row.usage.candidates - (row.counts.pending ?? 0) - best.spent.candidates;
  return fruitless >= patience ? `${patience} candidates in a row brought no new best.` : undefined;
}

/** How a search ends once it has nothing more to do. One that achieved nothing at all says so. */
export function summingUp(
  row: SearchRow,
  population: Population,
  goal: string | undefined,
  limit: HardLimit | undefined,
): Pick<SearchRow, 'status' | 'reason' | 'fault'> {
  const seed = population.get(0);
  if (!population.best && seed.status !== 'pending') {
    return { status: 'failed', reason: `The seed did not score (${seed.status}): ${seed.error}`, fault: true };
  }
  const reason = goal ?? (limit ? budgetUsed(row, limit) : 'The strategy has run its course.');
  const attempts = population.settled.filter((candidate) => !isGiven(candidate));
  if (attempts.length === 0) {
    const isFault = !goal?.startsWith('The target') && row.budget.candidates !== 0;
    return {
      status: 'completed',
      reason: isFault ? `${reason} It paid for no candidate: raise it, and resume.` : reason,
      fault: isFault,
    };
  }
  if (attempts.some(({ status }) => status === 'scored')) return { status: 'completed', reason, fault: false };
  const last = attempts.at(-1)?.error?.split('\n', 1)[0];
  const fault = attempts.every(({ status }) => status === 'unusable' || status === 'error');
  return { status: 'completed', reason: `${reason} No candidate was scored. The last: ${last}`, fault };
}
