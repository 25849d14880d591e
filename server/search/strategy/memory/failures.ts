import { z } from 'zod';
import { causeOf, type Candidate } from '../../history/candidate.ts';
import { part, type Memory } from '../types.ts';
import { firstLine } from '../../prompt/sections.ts';
import { perIsland, Recent } from './tracking.ts';

/** The commonest ways in which an island's recent children failed, with their rates. Makes no call. */
export const failures = part({
  settings: {
    shown: z.int().min(1).max(50).default(10),
    /** The latest children that the rates are taken over. */
    window: z.int().min(1).max(1000).default(200),
  },
  create({ shown, window }, search): Memory {
    const recentOn = perIsland(search, () => new Recent<{ cause: string; candidate: Candidate }>(window));
    return {
      observe(candidate) {
        if (candidate.model !== null) recentOn(candidate.island).add({ cause: causeOf(candidate), candidate });
      },
      recall(step) {
        const { items } = recentOn(step.island.index);
        const kinds = new Map<string, { count: number; error: string | null }>();
        for (const { cause, candidate } of items) {
          if (candidate.status === 'scored' || candidate.status === 'screened') continue;
          kinds.set(cause, { count: (kinds.get(cause)?.count ?? 0) + 1, error: candidate.error });
        }
        const commonest = [...kinds.values()].sort((a, b) => b.count - a.count).slice(0, shown);
        const view = commonest.map(({ count, error }) => ({
          percent: Math.round((100 * count) / items.length),
          error: firstLine(error),
        }));
        return view.length > 0 ? { parts: [step.render('failures', { failures: view })] } : undefined;
      },
    };
  },
});
