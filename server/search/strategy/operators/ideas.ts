/** Operators that ask for a list of ideas in prose, and then have each one written as code. */
import { z } from 'zod';
import { gainOf, type Candidate } from '../../history/candidate.ts';
import { allFinished } from '../../halted.ts';
import { isInformative } from '../memory/tracking.ts';
import { part, type Operator, type Part, type WriteRequest, type StepContext } from '../types.ts';
import { itemsOf } from '../../prompt/answers.ts';
import { attemptView } from '../../prompt/sections.ts';
import type { View } from '../../prompt/templates.ts';

/** Makes a child for each idea that the template draws from the model. Without any, the model is left to find its own. */
export async function implementIdeas(
  step: StepContext,
  template: string,
  view: View,
  form: WriteRequest['form'],
): Promise<void> {
  const count = step.samples;
  const question = { parts: [step.render(template, { ...view, count })] };
  const ideas = itemsOf(
    await step.ask('ideas', [await step.annotated(step.parent, 'The current program'), question]),
    count,
  );
  if (ideas.length === 0) return step.write({ instruction: step.render(form), form });
  await allFinished(
    ideas.map((idea) => step.write({ instruction: step.render('implement', { idea }), form, idea, samples: 1 })),
  );
}

/** Starts that differ in their method, each written from scratch. */
export const plan = part({
  settings: {},
  usesModel: true,
  create: (): Operator => ({ parents: 1, propose: (step) => implementIdeas(step, 'ask-plans', {}, 'rewrite') }),
});

/** Shows the model a random few of the earlier ideas that `suits`, with their outcomes. */
function fromHistory(template: string, suits: (candidate: Candidate) => boolean, least: number): Part<Operator> {
  return part({
    settings: { shown: z.int().min(1).max(200).default(30) },
    usesModel: true,
    create({ shown }): Operator {
      const earlier: Candidate[] = [];
      return {
        parents: 1,
        ready: () => earlier.length >= least,
        observe(candidate) {
          if (isInformative(candidate) && suits(candidate)) earlier.push(candidate);
        },
        propose(step) {
          // Drawing with replacement takes no longer as the history grows.
          const some =
            earlier.length <= shown ? earlier : Array.from({ length: shown }, () => step.random.pick(earlier));
          return implementIdeas(step, template, { attempts: [...new Set(some)].map(attemptView) }, 'edit');
        },
      };
    },
  });
}

/** Ideas unlike those tried. */
export const explore = fromHistory('ask-explore', () => true, 0);

/** Combinations and refinements of the ideas that beat their parents. */
export const exploit = fromHistory('ask-exploit', (candidate) => gainOf(candidate) > 0, 1);
