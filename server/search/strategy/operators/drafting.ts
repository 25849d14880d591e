/** Operators that ask for as much of a program as suits its size. */
import { z } from 'zod';
import { sum } from '../../../../worker/statistics.ts';
import { beats, isScored, type Candidate } from '../../history/candidate.ts';
import { attemptView, editableBlocks } from '../../prompt/sections.ts';
import { isInformative, Recent } from '../memory/tracking.ts';
import { part, type Operator, type StepContext, type WriteRequest } from '../types.ts';
import { attemptBehind } from './repair.ts';

async function formFor(step: StepContext, longest: number): Promise<WriteRequest['form']> {
  const blocks = editableBlocks(await step.programOf(step.parent), step.search.problem.manifest.enforceBlocks);
  return sum(blocks.map(({ text }) => text.length)) > longest ? 'edit' : 'rewrite';
}

/** An attempt at the whole problem, told in a line each which approaches have been taken. */
export const draft = part({
  settings: {
    shown: z.int().min(0).max(100).default(12),
    /** A seed with more editable characters than this is changed by edits, not written out again. */
    longest: z.int().min(0).default(16_000),
  },
  usesModel: true,
  create({ shown, longest }, { population, inFlight }): Operator {
    const taken = new Recent<Candidate>(shown);
    return {
      parents: 1,
      observe(candidate) {
        if (isInformative(candidate) && attemptBehind(candidate, population).operator === 'draft') taken.add(candidate);
      },
      async propose(step) {
        const base = step.parent;
        // They cannot know of each other, and would all take the first approach that comes to mind.
        const isCrowded = [...inFlight].filter(({ operator }) => operator.name === 'draft').length > 2;
        const instruction = step.render('draft', { attempts: taken.items.map(attemptView), isCrowded });
        const form = await formFor(step, longest);
        // A beaten seed only shows what a program has to provide. The draft owes it nothing.
        if (isScored(base) && beats(population.best?.fitness ?? base.fitness, base.fitness)) step.parents = [];
        await step.write({ instruction, form, base });
      },
    };
  },
});

/** Improves the parent: by a rewrite while it is short, and by edits once it has grown. */
export const refine = part({
  settings: { longest: z.int().min(0).default(2500) },
  usesModel: true,
  create: ({ longest }): Operator => ({
    parents: 1,
    async propose(step) {
      const form = await formFor(step, longest);
      await step.write({ instruction: step.render(form, { isSeed: step.parent.operator === 'seed' }), form });
    },
  }),
});
