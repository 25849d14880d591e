import { clip } from '../../../../worker/text.ts';
import { withoutAdvice } from '../../../models/flaws.ts';
import type { Candidate } from '../../history/candidate.ts';
import { EVALUATOR_FAULT, type Notes } from '../../history/notes.ts';
import type { Population } from '../../history/population.ts';
import { fenced } from '../../prompt/sections.ts';
import type { NamedOperator } from '../types.ts';

const REPLY_CHARACTERS = 4000;

/** A child that failed in a way which its model can fix. It can neither see nor change the evaluator. */
export function needsRepair(candidate: Candidate, notes: Notes): boolean {
  const hasFailed = ['error', 'invalid', 'timeout', 'out-of-memory', 'unusable'].includes(candidate.status);
  return hasFailed && !notes.about(candidate, EVALUATOR_FAULT);
}

/** The candidate itself, or for a repair the one that first failed. */
export function attemptBehind(candidate: Candidate, population: Population): Candidate {
  const [parent] = candidate.operator === repair.name ? population.parentsOf(candidate) : [];
  return parent ? attemptBehind(parent, population) : candidate;
}

/** Shows the model how its child failed. The setting `repairs` calls for it; no strategy gives it a weight. */
export const repair: NamedOperator = {
  name: 'repair',
  weight: 0,
  usesModel: true,
  parents: 1,
  async propose(step) {
    const { status, error, block } = step.parent;
    // A repaired child stands for the same idea, with the same sources.
    const idea = step.parent.idea ?? undefined;
    if (status !== 'unusable') return step.write({ instruction: step.render('repair'), form: 'edit', idea });
    const reply = await step.replyOf(step.parent);
    const instruction = step.render('repair-reply', {
      error: error && withoutAdvice(error),
      reply: reply && fenced(clip(reply, REPLY_CHARACTERS)),
    });
    // A reply that was cut off needs the shorter form, and one that tried no edit the simpler.
    const form = reply === '' || reply.includes('SEARCH') ? 'edit' : 'rewrite';
    return step.write({ instruction, form, idea, block: block ?? undefined });
  },
};
