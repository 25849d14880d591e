import { z } from 'zod';
import { isScored, type Candidate, type Scored } from '../../history/candidate.ts';
import { isInformative, perIsland, Recent } from '../memory/tracking.ts';
import { part, type Operator } from '../types.ts';
import { attemptView } from '../../prompt/sections.ts';

const REJECTED_SHOWN = 8;

interface Attempts {
  last?: Candidate;
  worst?: Scored;
  /** Attempts since the island's best. */
  fruitless: number;
  rejected: Recent<Candidate>;
}

/**
 * Goes on from the last attempt, failed or not, with the best and the worst in view. When stuck it goes back to the
 * best, names the answers that were rejected, and raises the temperature.
 */
export const retry = part({
  settings: {
    /** Attempts without a new best that count as stuck. */
    patience: z.int().min(1).default(2),
    temperature: z.number().min(0).max(2).default(0.4),
    /** Added for each attempt while stuck. */
    warming: z.number().min(0).max(2).default(0.15),
    /** Some providers take no more than 1. */
    warmest: z.number().min(0).max(2).default(1),
  },
  usesModel: true,
  create({ patience, temperature, warming, warmest }, search): Operator {
    const attemptsOn = perIsland(search, (): Attempts => ({ fruitless: 0, rejected: new Recent(REJECTED_SHOWN) }));
    return {
      parents: 1,
      observe(candidate) {
        const attempts = attemptsOn(candidate.island);
        if (candidate === search.islands[candidate.island]?.best) {
          Object.assign(attempts, { last: candidate, fruitless: 0, rejected: new Recent(REJECTED_SHOWN) });
        } else if (candidate.model !== null) {
          attempts.fruitless += 1;
          attempts.rejected.add(candidate);
          if (isInformative(candidate)) attempts.last = candidate;
        }
        if (isScored(candidate) && candidate.fitness < (attempts.worst?.fitness ?? Infinity))
          attempts.worst = candidate;
      },
      async propose(step) {
        const { last, worst, fruitless, rejected } = attemptsOn(step.island.index);
        const stuck = Math.max(0, fruitless - patience + 1);
        const best = step.island.best ?? step.parent;
        step.parents = [stuck > 0 ? best : (last ?? best)];
        const extremes = [
          ...new Map([
            [worst ?? best, 'The worst attempt'],
            [best, 'The best attempt'],
          ]),
        ];
        const shown = extremes.filter(([attempt]) => attempt !== step.parent);
        const context = await Promise.all(shown.map(([attempt, heading]) => step.show(attempt, heading)));
        const view = { isBest: step.parent === best, rejected: stuck > 0 ? rejected.items.map(attemptView) : [] };
        await step.write({
          context: context.map((section) => ({ ...section, optional: true })),
          instruction: step.render('retry', view),
          form: 'rewrite',
          temperature: Math.min(Math.max(temperature, warmest), temperature + warming * stuck),
        });
      },
    };
  },
});
