import { z } from 'zod';
import { isGiven } from '../../history/candidate.ts';
import { part, type Allocation } from '../types.ts';
import { joinOwnIsland, waits } from './turns.ts';

/** Each island opens with one step of planned starts, and waits for them. Then operators take turns on it. */
export const alternating = part({
  settings: {
    /** The children of the opening step, which the operator `plan` makes. */
    starts: z.int().min(1).max(64).default(5),
    /** Names of operators. The turn of one that is not in use, or not ready, goes by weight. */
    cycle: z.array(z.string()).min(1).default(['remedy', 'compose']),
  },
  create({ starts, cycle }, search): Allocation {
    const { islands } = search;
    const begun = new Set<number>();
    const opened = new Set<number>();
    return {
      next(_, step) {
        const unopened = islands.find((island) => !begun.has(island.index) && !waits(island, search));
        if (unopened) return { island: unopened, operator: 'plan', samples: starts };
        for (const island of islands) if (!waits(island, search)) opened.add(island.index);
        const open = islands.filter(({ index }) => opened.has(index));
        const turn = Math.max(0, step - 1 - islands.length);
        const island = open[turn % open.length];
        return island && { island, operator: cycle[Math.floor(turn / open.length) % cycle.length] };
      },
      observe(candidate) {
        joinOwnIsland(candidate, search);
        if (!isGiven(candidate)) begun.add(candidate.island);
      },
    };
  },
});
