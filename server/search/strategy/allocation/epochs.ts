import { z } from 'zod';
import { isGiven } from '../../history/candidate.ts';
import { part, type Allocation } from '../types.ts';
import { joinOwnIsland } from './turns.ts';

/** None in the first epoch; then a half, and a tenth more every second epoch. */
export function exploitShare(epoch: number, most: number): number {
  return epoch === 0 ? 0 : Math.min(0.5 + 0.1 * Math.floor(epoch / 2), most);
}

/** Shifts steps from the operator `explore` to the operator `exploit`, epoch by epoch. */
export const epochs = part({
  settings: {
    /** Outcomes in an epoch. */
    size: z.int().min(1).default(20),
    mostExploit: z.number().min(0).max(1).default(0.8),
  },
  create({ size, mostExploit }, search): Allocation {
    let outcomes = 0;
    return {
      next(random, step) {
        const island = search.islands[(step - 1) % search.islands.length];
        const exploits = random.chance(exploitShare(Math.floor(outcomes / size), mostExploit));
        return island && { island, operator: exploits ? 'exploit' : 'explore' };
      },
      observe(candidate) {
        joinOwnIsland(candidate, search);
        if (!isGiven(candidate)) outcomes += 1;
      },
    };
  },
});
