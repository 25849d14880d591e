import { z } from 'zod';
import { part, type Memory } from '../types.ts';
import { itemsOf } from '../../prompt/answers.ts';
import { isRepair, listText, PeriodicNote, trusted } from './tracking.ts';
import { askAhead } from './questions.ts';

/** A few recommendations, which the model rewrites from recent outcomes. Each prompt holds one of them. */
export const scratchpad = part({
  settings: {
    /** A model's outcomes between rewrites. */
    every: z.int().min(1).max(200).default(10),
    size: z.int().min(1).max(20).default(5),
  },
  usesModel: true,
  create({ every, size }, search): Memory {
    const periodic = new PeriodicNote('scratchpad', every);
    const current = (): string[] => itemsOf(trusted(search, 'scratchpad', 1)[0]?.text ?? '', size);
    return {
      observe: (candidate) => periodic.observe(candidate),
      recall(step) {
        const [text] = isRepair(step) ? [] : step.random.sample(current(), 1);
        return text ? { parts: [step.render('recommendation', { text })] } : undefined;
      },
      async remember(step) {
        await periodic.whenDue(step, async (recent) => {
          const answer = await askAhead(step, 'scratchpad', recent, { earlier: listText(current()), count: size });
          const items = itemsOf(answer, size);
          return { text: listText(items.length > 0 ? items : current()) };
        });
      },
    };
  },
});
