import { z } from 'zod';
import { isGiven } from '../candidate.ts';
import { part, type Allocation } from '../parts.ts';
import { joinOwnIsland, stepsTaken, waiting } from './turns.ts';

/** Each island opens with one step of planned starts, and waits for them. Then operators take turns on it. */
export const alternating = part({
  settings: {
    /** The children of the opening step, which the operator `plan` makes. */
    starts: z.int().min(1).max(64).default(5),
    /** Names of operators. The turn of one that is not in use, or not ready, goes by weight. */
    cycle: z.array(z.string()).min(1).default(['remedy', 'compose']),
  },
  create({ starts, cycle }, world): Allocation {
    const { islands } = world;
    const waits = waiting(world);
    const begun = new Set<number>();
    const opened = new Set<number>();
    let turn = Math.max(0, stepsTaken(world) - islands.length);
    return {
      next() {
        const unopened = islands.find((island) => !begun.has(island.index) && !waits(island));
        if (unopened) return { island: unopened, operator: 'plan', samples: starts };
        for (const island of islands) if (!waits(island)) opened.add(island.index);
        const open = islands.filter(({ index }) => opened.has(index));
        const island = open[turn % open.length];
        return island && { island, operator: cycle[Math.floor(turn++ / open.length) % cycle.length] };
      },
      observe(candidate) {
        joinOwnIsland(candidate, world);
        if (!isGiven(candidate)) begun.add(candidate.island);
      },
    };
  },
});
