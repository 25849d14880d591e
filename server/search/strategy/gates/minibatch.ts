import { z } from 'zod';
import { sum } from '../../../../worker/statistics.ts';
import { allFinished } from '../../halted.ts';
import { beats } from '../../history/candidate.ts';
import { failuresOf, fitnessesOf } from '../cases.ts';
import { part, type Gate } from '../types.ts';

/** Tries a child on a few cases where its parent failed, and pays for the rest only if it does better there. */
export const minibatch = part({
  settings: { cases: z.int().min(1).max(100).default(3) },
  create({ cases }): Gate {
    /** Set once the evaluator has scored more than it was asked to. A first try then saves nothing. */
    let scoresAll = false;
    return {
      async screen(children, step) {
        const failures = await failuresOf(step, cases);
        if (failures.size === 0 || scoresAll) return [];
        const names = [...failures.keys()];
        return allFinished(
          children.map(async (child) => {
            const own = fitnessesOf(await step.sample(child, names), step);
            scoresAll ||= own.size > names.length;
            // The full evaluation says why one that failed did.
            if (scoresAll || !names.every((name) => own.has(name))) return undefined;
            if (beats(sum([...own.values()]), sum([...failures.values()]))) return undefined;
            return `No better than its parent in the cases that it was tried on: ${names.join(', ')}.`;
          }),
        );
      },
    };
  },
});
