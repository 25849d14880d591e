import { gain } from '../lib/scores.ts';
import type { CandidateSummary, Direction } from '../lib/types.ts';

type Scored = CandidateSummary & { score: number };

export interface Step {
  candidate: Scored;
  /** The step before; the first has none. */
  from: Scored | undefined;
  /** All that lead from there to here, this one last. The step's gain and diff are those of all of them together. */
  changes: CandidateSummary[];
}

/** The ancestors that beat all before them, from an ancestry that starts at the seed. The best always ends it. */
export function stepsOf(ancestry: CandidateSummary[], direction: Direction): Step[] {
  const steps: Step[] = [];
  let changes: CandidateSummary[] = [];
  for (const ancestor of ancestry) {
    const { score } = ancestor;
    const from = steps.at(-1)?.candidate;
    changes.push(ancestor);
    if (score !== null && (!from || gain(score, from.score, direction) > 0 || ancestor === ancestry.at(-1))) {
      steps.push({ candidate: { ...ancestor, score }, from, changes });
      changes = [];
    }
  }
  return steps;
}
