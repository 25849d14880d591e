import { z } from 'zod';
import type { Candidate } from '../../history/candidate.ts';
import { part, type Memory } from '../types.ts';
import { brief, isRepair, isInformative, onDemand, perIsland, Recent } from './tracking.ts';
import { askAbout } from './questions.ts';

/** Before each try the model writes down why the last one went as it did. It is shown its latest reflections. */
export const reflections = part({
  settings: { shown: z.int().min(1).max(20).default(3) },
  usesModel: true,
  create({ shown }, search): Memory {
    const recentOn = perIsland(search, () => new Recent<Candidate>(shown));
    const reflectOn = onDemand('reflection', async (attempt, step) => ({
      text: brief(await askAbout(step, 'reflection', attempt, 'Your last attempt')),
    }));
    return {
      observe(candidate) {
        if (isInformative(candidate)) recentOn(candidate.island).add(candidate);
      },
      async recall(step) {
        const attempts = [...recentOn(step.island.index).items];
        const last = attempts.at(-1);
        if (!last || isRepair(step)) return undefined;
        await reflectOn(last, step);
        const texts = attempts.flatMap((attempt) => search.notes.about(attempt, 'reflection')?.text || []);
        return texts.length > 0 ? { parts: [step.render('reflections', { reflections: texts })] } : undefined;
      },
    };
  },
});
