import { gain } from '../lib/scores.ts';
import type { CandidateSummary, Direction } from '../lib/types.ts';

type Scored = CandidateSummary & { score: number };

export interface Step {
  candidate: Scored;
  /** The step before; the first has none. */
  from: Scored | undefined;
  /** Ancestors between the two that gained nothing. */
  detours: number;
}

/** The ancestors that beat all before them, from an ancestry that starts at the seed. The winner always ends it. */
export function stepsOf(ancestry: CandidateSummary[], direction: Direction): Step[] {
  const steps: Step[] = [];
  let detours = 0;
  for (const ancestor of ancestry) {
    const { score } = ancestor;
    const from = steps.at(-1)?.candidate;
    if (score !== null && (!from || gain(score, from.score, direction) > 0 || ancestor === ancestry.at(-1))) {
      steps.push({ candidate: { ...ancestor, score }, from, detours });
      detours = 0;
    } else detours++;
  }
  return steps;
}
