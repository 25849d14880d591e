import { z } from 'zod';
import type { Candidate } from '../candidate.ts';
import { part, type Memory } from '../parts.ts';
import { attemptView } from '../prompt/sections.ts';
import { isTrial, Recent } from './keeping.ts';

/** What has been tried on the parent already, and how it went, so that a model does not try it again. Makes no call. */
export const siblings = part({
  settings: { shown: z.int().min(1).max(50).default(5) },
  create({ shown }): Memory {
    const childrenOf = new Map<number | undefined, Recent<Candidate>>();
    return {
      observe(candidate) {
        if (!isTrial(candidate) || !candidate.idea) return;
        const children = childrenOf.get(candidate.parents[0]) ?? new Recent(shown);
        children.add(candidate);
        childrenOf.set(candidate.parents[0], children);
      },
      recall(step) {
        const attempts = childrenOf.get(step.parent.number)?.items.map(attemptView);
        return attempts && { parts: [step.render('siblings', { attempts })] };
      },
    };
  },
});
