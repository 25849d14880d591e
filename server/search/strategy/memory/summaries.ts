import { isGiven, isScored } from '../../history/candidate.ts';
import { part, type Memory } from '../types.ts';
import { brief, onDemand } from './tracking.ts';
import { askAbout } from './questions.ts';

/** A note on each scored program that a prompt shows: its approach, and what can be learnt from it. */
export const summaries = part({
  settings: {},
  usesModel: true,
  create(): Memory {
    const summaryOf = onDemand('summary', async (candidate, step) => ({
      text: brief(await askAbout(step, 'summary', candidate, 'The program')),
    }));
    return {
      async annotate(candidate, step) {
        if (isGiven(candidate) || !isScored(candidate)) return undefined;
        const { text } = await summaryOf(candidate, step);
        return text && step.render('summary', { text });
      },
    };
  },
});
