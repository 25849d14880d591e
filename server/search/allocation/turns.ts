import { isScored, type Candidate } from '../candidate.ts';
import type { Island } from '../island.ts';
import type { World } from '../parts.ts';

/** How many steps have made a candidate, and so whose turn is next. */
export function stepsTaken({ population }: World): number {
  return population.candidates.reduce((last, { step }) => Math.max(last, step), 0);
}

export function joinOwnIsland(candidate: Candidate, { islands }: World): void {
  if (isScored(candidate)) islands[candidate.island]?.join(candidate);
}

/** Finite, so that two empty islands can be compared. */
export function bestFitness({ best }: Island): number {
  return best?.fitness ?? -Number.MAX_VALUE;
}

/** Tells whether an island waits for a step: one in flight, or one whose children a restart left unscored. */
export function waiting({ population }: World): (island: Island) => boolean {
  const leftOver = population.candidates.filter(({ status }) => status === 'pending');
  return ({ busy, index }) =>
    busy > 0 || leftOver.some(({ island, status }) => island === index && status === 'pending');
}
