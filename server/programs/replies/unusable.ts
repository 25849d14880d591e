import { clip } from '../../../worker/text.ts';

/** Why a reply gives no program. Each is the first line of a message, and holds nothing from the reply itself. */
export const CAUSES = {
  empty: 'The reply is empty.',
  onlyReasoning: 'The reply holds reasoning but no answer.',
  noCode: 'The reply holds no code.',
  tooLong: 'The reply is too long.',
  cutOff: 'The reply ends in the middle of its code.',
  malformed: 'A SEARCH/REPLACE block is malformed.',
  noMatch: 'A SEARCH text is not in the program.',
  manyMatches: 'A SEARCH text occurs more than once.',
  applied: 'An edit was already applied.',
  unchanged: 'The edits change nothing.',
  frozen: 'The reply changes frozen text.',
  notEditable: 'The reply changes a file that may not change.',
  placeholder: 'The code has a placeholder in place of code.',
  lostPlaceholder: 'The text has lost a placeholder.',
  misplaced: 'It is not clear where the code belongs.',
  ambiguous: 'It is not clear which fenced text is the program.',
} as const;

/** Thrown within the reader, and returned by it as `unusable`. The details tell the model what to send instead. */
export class Unusable extends Error {
  constructor(cause: keyof typeof CAUSES, ...details: string[]) {
    super([CAUSES[cause], ...details].join('\n'));
  }
}

export const LONGER_FENCE = 'If the text holds fences of its own, put more backticks round it than any of them has.';

export function ambiguousFences(): Unusable {
  const advice = 'Put all of the new text in one fence, with no tag and no other fence beside it.';
  return new Unusable('ambiguous', advice, LONGER_FENCE);
}

export function misplaced(path: string, blocks: number, enforced = true): Unusable {
  const count = blocks === 1 ? 'an evolve block' : `${blocks} evolve blocks`;
  return new Unusable(
    'misplaced',
    `${path} has ${count}${enforced ? ', and all that is outside is frozen, imports too' : ''}.`,
    'Send the whole file, with its EVOLVE-BLOCK-START and EVOLVE-BLOCK-END lines where they are now.',
  );
}

export function quote(lines: string[]): string {
  const text = clip(lines.join('\n'), 1500);
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return [fence, text, fence].join('\n');
}
