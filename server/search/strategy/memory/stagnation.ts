import { z } from 'zod';
import { part, type Memory } from '../types.ts';
import { itemsOf } from '../../prompt/answers.ts';
import { isRepair, listText, PeriodicNote, trusted } from './tracking.ts';
import { askAhead } from './questions.ts';

/** Earlier lists of approaches that the model is told not to repeat. */
const REMEMBERED = 3;

/** When no new best has come for a while, asks for approaches unlike those tried, and puts each in a few prompts. */
export const stagnation = part({
  settings: {
    /** A model's outcomes without a new best. */
    patience: z.int().min(1).max(200).default(25),
    approaches: z.int().min(1).max(10).default(3),
    /** Prompts for each approach. */
    uses: z.int().min(1).max(10).default(2),
  },
  usesModel: true,
  create({ patience, approaches, uses }, search): Memory {
    const periodic = new PeriodicNote('approaches', patience);
    return {
      observe(candidate) {
        if (candidate.champion) periodic.restart();
        else periodic.observe(candidate);
      },
      async recall(step) {
        if (isRepair(step)) return undefined;
        await periodic.whenDue(step, async (recent) => {
          const earlier = trusted(search, 'approaches', REMEMBERED).flatMap(({ text }) => itemsOf(text, approaches));
          const answer = await askAhead(step, 'approaches', recent, { earlier, count: approaches });
          return { text: listText(itemsOf(answer, approaches)) };
        });
        const [list] = trusted(search, 'approaches', 1);
        const [last] = search.notes.latest('approach-use', 1);
        const used = last?.data?.list === list?.number ? Number(last?.data?.used) : 0;
        const items = itemsOf(list?.text ?? '', approaches);
        if (!list || used >= uses * items.length) return undefined;
        step.note({ kind: 'approach-use', text: '', data: { list: list.number, used: used + 1 } });
        return { parts: [step.render('approach', { text: items[used % items.length] })] };
      },
    };
  },
});
