/** When a search ends or pauses by itself, and what it then says. */
import type { Direction } from '../../problems/manifest.ts';
import type { SearchRow } from '../../store/schema.ts';
import { isGiven, signed, type Candidate } from '../history/candidate.ts';
import type { History } from '../history/history.ts';
import type { HardLimit } from '../request.ts';

function budgetUsed({ budget }: SearchRow, limit: HardLimit): string {
  if (budget[limit] === 0) return 'Its programs are scored.';
  const unit = budget[limit] === 1 ? limit.slice(0, -1) : limit;
  return limit === 'usd' ? `The budget of $${budget.usd} is used.` : `The budget of ${budget[limit]} ${unit} is used.`;
}

function firstLine(candidate: Candidate | undefined): string | undefined {
  return candidate?.error?.split('\n', 1)[0];
}

/** A reason to end that no work in flight can take back. */
export function goalReached({ row, population: { best } }: History, direction: Direction): string | undefined {
  const { targetScore, patience = Infinity, seconds = Infinity } = row.budget;
  if (row.usage.seconds >= seconds) return budgetUsed(row, 'seconds');
  if (!best) return undefined;
  if (targetScore !== undefined && signed(best.score - targetScore, direction) >= 0)
    return `The target score ${targetScore} is reached.`;
  const sinceBest = row.usage.candidates - (row.counts.pending ?? 0) - best.spent.candidates;
  return sinceBest >= patience ? `${patience} candidates in a row brought no new best.` : undefined;
}

/** How a search ends once it has nothing more to do. One that achieved nothing at all says so. */
export function endOf(
  { row, population }: History,
  goal: string | undefined,
  limit: HardLimit | undefined,
): Pick<SearchRow, 'status' | 'reason' | 'fault'> {
  const seed = population.get(0);
  if (!population.best && seed.status !== 'pending')
    return { status: 'failed', reason: `The seed did not score (${seed.status}): ${seed.error}`, fault: true };
  const reason = goal ?? (limit ? budgetUsed(row, limit) : 'The strategy has run its course.');
  const attempts = population.settled.filter((candidate) => !isGiven(candidate));
  if (attempts.length === 0) {
    const fault = !goal?.startsWith('The target') && row.budget.candidates !== 0;
    return {
      status: 'completed',
      reason: fault ? `${reason} It paid for no candidate: raise it, and resume.` : reason,
      fault,
    };
  }
  if (attempts.some(({ status }) => status === 'scored')) return { status: 'completed', reason, fault: false };
  const fault = attempts.every(({ status }) => status === 'unusable' || status === 'error');
  return {
    status: 'completed',
    reason: `${reason} No candidate was scored. The last: ${firstLine(attempts.at(-1))}`,
    fault,
  };
}

/** How many in a row it takes to pause a search. */
const STREAKS = { evaluator: 12, unusable: 20, repeated: 100, empty: 1000 };

/** Notices when a search is using its budget for nothing. Each method returns the reason to pause, if there is one. */
export class Streaks {
  readonly #lengths = { evaluator: 0, unusable: 0, repeated: 0, empty: 0 };

  afterOutcome(candidate: Candidate, isEvaluatorsFault: boolean): string | undefined {
    const { status, model, evaluation } = candidate;
    if (isGiven(candidate)) return undefined;
    if (evaluation !== null && this.#grows('evaluator', isEvaluatorsFault))
      return `The evaluator failed on ${STREAKS.evaluator} programs in a row. Fix it, or have it return { invalid } for such programs. The last: ${firstLine(candidate)}`;
    if (model !== null && this.#grows('unusable', status === 'unusable'))
      return `${STREAKS.unusable} replies in a row held no usable program. Read one, then try another model or a higher maxOutputTokens, or resume. The last: ${firstLine(candidate)}`;
    if (model !== null && this.#grows('repeated', status === 'duplicate'))
      return `${STREAKS.repeated} replies in a row repeated an earlier program. Raise the model's temperature or add guidance, then resume.`;
    return this.afterStep(status === 'duplicate');
  }

  afterStep(foundNothing: boolean): string | undefined {
    if (!this.#grows('empty', foundNothing)) return undefined;
    return `${STREAKS.empty} steps in a row found nothing new to try. Give the evolve block numbers and expressions to vary, or use a model.`;
  }

  /** Whether the streak is now long enough. */
  #grows(streak: keyof typeof STREAKS, continues: boolean): boolean {
    this.#lengths[streak] = continues ? this.#lengths[streak] + 1 : 0;
    return this.#lengths[streak] >= STREAKS[streak];
  }
}
