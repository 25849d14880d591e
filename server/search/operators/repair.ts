import { clip } from '../../../worker/text.ts';
import { withoutCure } from '../../models/flaws.ts';
import type { Candidate } from '../candidate.ts';
import type { Operator } from '../parts.ts';
import { fenced } from '../prompt/sections.ts';

const REPLY_CHARACTERS = 4000;

/** A model's child that failed in a way which the model can mend. */
export function needsRepair({ model, status, excluded }: Candidate): boolean {
  return model !== null && !excluded && ['error', 'invalid', 'timeout', 'out-of-memory', 'unusable'].includes(status);
}

/** Shows the model how its child failed. The loop calls for it; no strategy gives it a weight. */
export function repair(reply: string): Operator {
  return {
    parents: 1,
    propose(step) {
      const { status, error, block } = step.parent;
      // A mended child stands for the same idea, with the same sources.
      const idea = step.parent.idea ?? undefined;
      if (status !== 'unusable') return step.write({ instruction: step.render('repair'), form: 'edit', idea });
      const instruction = step.render('repair-reply', {
        error: error && withoutCure(error),
        reply: reply && fenced(clip(reply, REPLY_CHARACTERS)),
      });
      // A reply that was cut off needs the shorter form, and one that tried no edit the simpler.
      const form = reply === '' || reply.includes('SEARCH') ? 'edit' : 'rewrite';
      return step.write({ instruction, form, idea, block: block ?? undefined });
    },
  };
}
