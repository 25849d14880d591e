import { isScored, type Candidate } from '../../history/candidate.ts';
import type { Island } from '../island.ts';
import type { SearchContext } from '../types.ts';

export function joinOwnIsland(candidate: Candidate, { islands }: SearchContext): void {
  if (isScored(candidate)) islands[candidate.island]?.join(candidate);
}

/** Finite, so that two empty islands can be compared. */
export function bestFitness({ best }: Island): number {
  return best?.fitness ?? -Number.MAX_VALUE;
}

/** Whether an island waits for a step: one in flight, or one whose children a restart left unscored. */
export function waits({ busy, index }: Island, { population }: SearchContext): boolean {
  return busy > 0 || [...population.pending].some(({ island }) => island === index);
}
