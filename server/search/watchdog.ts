import type { Result } from '../../worker/job.ts';
import { isGiven, type Candidate } from './candidate.ts';

/** How many in a row it takes to pause a search. */
const STREAKS = { unusable: 20, repeated: 100, evaluator: 12, barren: 1000 };

/** Notices when a search is using its budget for nothing. Each method returns the reason to pause, if there is one. */
export class Watchdog {
  #streaks = { unusable: 0, repeated: 0, evaluator: 0, barren: 0 };

  reset(): void {
    this.#streaks = { unusable: 0, repeated: 0, evaluator: 0, barren: 0 };
  }

  sawOutcome(candidate: Candidate, result?: Result): string | undefined {
    if (isGiven(candidate)) return undefined;
    const { status, model, error } = candidate;
    const last = error?.split('\n', 1)[0];
    if (result && this.#grows('evaluator', result.blame === 'evaluator')) {
      return `The evaluator failed on ${STREAKS.evaluator} programs in a row. Mend it, or have it return { invalid } for such programs. The last: ${last}`;
    }
    if (model === null) return this.#sawAttempt(status === 'duplicate');
    if (this.#grows('unusable', status === 'unusable')) {
      return `${STREAKS.unusable} replies in a row held no usable program. Read one, then try another model or a higher maxOutputTokens, or resume. The last: ${last}`;
    }
    if (this.#grows('repeated', status === 'duplicate')) {
      return `${STREAKS.repeated} replies in a row repeated an earlier program. Raise the model's temperature or add guidance, then resume.`;
    }
    return this.#sawAttempt(status === 'duplicate');
  }

  sawEmptyStep(): string | undefined {
    return this.#sawAttempt(true);
  }

  #sawAttempt(isBarren: boolean): string | undefined {
    if (!this.#grows('barren', isBarren)) return undefined;
    return `${STREAKS.barren} steps in a row found nothing new to try. Give the evolve block numbers and expressions to vary, or use a model.`;
  }

  /** Whether the streak is now long enough. */
  #grows(streak: keyof typeof STREAKS, continues: boolean): boolean {
    this.#streaks[streak] = continues ? this.#streaks[streak] + 1 : 0;
    return this.#streaks[streak] >= STREAKS[streak];
  }
}
