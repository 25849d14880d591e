import { z } from 'zod';
import { gainOf, type Candidate } from '../../history/candidate.ts';
import { part, type Memory } from '../types.ts';
import { attemptView } from '../../prompt/sections.ts';
import type { View } from '../../prompt/templates.ts';
import { isRepair, isInformative, Recent } from './tracking.ts';

/** The latest ideas that a model has tried on each parent. */
export class Tried {
  readonly #childrenOf = new Map<number | undefined, Recent<Candidate>>();

  constructor(private readonly kept: number) {}

  observe(candidate: Candidate): void {
    if (!isInformative(candidate) || !candidate.idea) return;
    const children = this.#childrenOf.get(candidate.parents[0]) ?? new Recent(this.kept);
    children.add(candidate);
    this.#childrenOf.set(candidate.parents[0], children);
  }

  on({ number }: Candidate): View[] {
    return this.#childrenOf.get(number)?.items.map(attemptView) ?? [];
  }
}

/** What has been tried on the parent already, and how it went, so that a model does not try it again. Makes no call. */
export const siblings = part({
  settings: { shown: z.int().min(1).max(50).default(5) },
  create({ shown }, { population }): Memory {
    const tried = new Tried(shown);
    return {
      observe: (candidate) => tried.observe(candidate),
      recall(step) {
        if (isRepair(step) || step.operator === 'draft') return undefined;
        // A tie, or a change made without a model, leaves it much the same program.
        const line = population.recentLine(step.parent);
        const lastGain = line.findLastIndex((each) => each.model !== null && gainOf(each) !== 0);
        const attempts = line
          .slice(Math.max(0, lastGain))
          .filter((each) => each.operator !== 'seed' || each === step.parent)
          .flatMap((each) => tried.on(each))
          .slice(-shown);
        return attempts.length > 0 ? { parts: [step.render('siblings', { attempts })] } : undefined;
      },
    };
  },
});
