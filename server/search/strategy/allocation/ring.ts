import { z } from 'zod';
import { isGiven, isScored, type Scored } from '../../history/candidate.ts';
import type { Island } from '../island.ts';
import { part, type Allocation, type SearchContext } from '../types.ts';
import { bestFitness } from './turns.ts';

function migrate(islands: Island[]): void {
  const migrants = islands.map(({ best }) => best);
  migrants.forEach((migrant, index) => migrant && islands[(index + 1) % islands.length]?.join(migrant));
}

/** Empties the worse half of the islands. Each starts again from the best of a random survivor. */
function resetWorseHalf({ islands, random }: SearchContext, outcomes: number): void {
  const stream = random('reset', outcomes);
  const ranked = stream.sample(islands, islands.length).sort((a, b) => bestFitness(a) - bestFitness(b));
  const half = Math.floor(islands.length / 2);
  const founders = ranked.slice(half).flatMap(({ best }) => best ?? []);
  if (founders.length > 0) for (const island of ranked.slice(0, half)) island.reset([stream.pick(founders)]);
}

/** A child whose island was reset while it was in flight would bring the old stock back. Only a new best may. */
function belongs(child: Scored, island: Island, { population }: SearchContext): boolean {
  const forebear = population.recentLine(child).slice(0, -1).findLast(isScored);
  return !forebear || island.has(forebear) || child.fitness > bestFitness(island);
}

/** Islands take turns. Now and then each sends its best to the next, or the worse half start again. */
export const ring = part({
  settings: {
    /** Outcomes between migrations; 0 for none. */
    migrateEvery: z.int().min(0).default(0),
    /** Outcomes between resets of the worse half; 0 for none. */
    resetEvery: z.int().min(0).default(0),
  },
  create({ migrateEvery, resetEvery }, search): Allocation {
    const { islands } = search;
    let outcomes = 0;
    return {
      next(_, step) {
        const island = islands[(step - 1) % islands.length];
        return island && { island };
      },
      observe(candidate) {
        const island = islands[candidate.island];
        if (!island || isGiven(candidate)) return;
        if (isScored(candidate) && (resetEvery === 0 || belongs(candidate, island, search))) island.join(candidate);
        outcomes += 1;
        if (migrateEvery > 0 && outcomes % migrateEvery === 0) migrate(islands);
        if (resetEvery > 0 && outcomes % resetEvery === 0) resetWorseHalf(search, outcomes);
      },
    };
  },
});
