import { isScored, type Candidate } from '../../history/candidate.ts';
import { allFinished } from '../../halted.ts';
import type { Notes } from '../../history/notes.ts';
import { part, type Memory } from '../types.ts';
import { numberOf } from '../../prompt/answers.ts';
import { brief, isInformative, onDemand } from './tracking.ts';
import { askAbout } from './questions.ts';

/** From 0 to 10, where the critic has given one. */
export function ratingOf(candidate: Candidate, notes: Notes): number | undefined {
  const rating = notes.about(candidate, 'critique')?.data?.rating;
  return typeof rating === 'number' ? rating : undefined;
}

/** Rates the promise of each scored child, for the selection `puct`. Its critique is shown with the program. */
export const critic = part({
  settings: {},
  usesModel: true,
  create(_, { notes }): Memory {
    const criticise = onDemand('critique', async (candidate, step) => {
      const text = await askAbout(step, 'critique', candidate, 'The program');
      const rating = numberOf(text, 'rating');
      return { text: brief(text), data: { rating: rating === undefined ? null : Math.min(10, rating) } };
    });
    return {
      annotate(candidate, step) {
        const text = notes.about(candidate, 'critique')?.text;
        return text && step.render('critique', { text });
      },
      async remember(step) {
        await allFinished(
          step.candidates
            .filter(isScored)
            .filter(isInformative)
            .map((child) => criticise(child, step)),
        );
      },
    };
  },
});
