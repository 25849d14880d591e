import { z } from 'zod';
import { isScored } from '../candidate.ts';
import { part, type Allocation } from '../parts.ts';

/** Islands take turns, and now and then each sends its best to the next. */
export const ring = part({
  settings: {
    /** Outcomes between migrations; 0 for none. */
    migrateEvery: z.int().min(0).default(0),
  },
  create({ migrateEvery }, { islands, population }): Allocation {
    let turn = population.candidates.at(-1)?.step ?? 0;
    let outcomes = 0;
    return {
      next() {
        const island = islands[turn++ % islands.length];
        return island && { island };
      },
      observe(candidate) {
        if (isScored(candidate)) islands[candidate.island]?.join(candidate);
        if (++outcomes % migrateEvery !== 0) return;
        const migrants = islands.map(({ best }) => best);
        migrants.forEach((migrant, index) => migrant && islands[(index + 1) % islands.length]?.join(migrant));
      },
    };
  },
});
