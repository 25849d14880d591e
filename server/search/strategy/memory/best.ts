import { beats, isScored } from '../../history/candidate.ts';
import { attemptView } from '../../prompt/sections.ts';
import { part, type Memory } from '../types.ts';
import { isRepair } from './tracking.ts';

/** The score to beat and the idea behind it, where no parent has that score. Makes no call. */
export const best = part({
  settings: {},
  create: (_, { population }): Memory => ({
    recall(step) {
      const { best } = population;
      if (!best || best.number === 0 || isRepair(step)) return undefined;
      if (step.parents.some((parent) => isScored(parent) && !beats(best.fitness, parent.fitness))) return undefined;
      const { idea } = attemptView(population.recentLine(best).findLast(({ model }) => model !== null) ?? best);
      // A draft is told the ideas of all drafts anyway.
      return {
        parts: [step.render('best', { score: attemptView(best).score, idea: step.operator !== 'draft' && idea })],
      };
    },
  }),
});
