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
  placeholder: 'The code has a placeholder in place of code.',
  misplaced: 'It is not clear where the code belongs.',
} as const;

/** Thrown within the reader, and returned by it as `unusable`. The details tell the model what to send instead. */
export class Unusable extends Error {
  constructor(cause: keyof typeof CAUSES, ...details: string[]) {
    super([CAUSES[cause], ...details].join('\n'));
  }
}

export function quote(lines: string[]): string {
  return ['```', clip(lines.join('\n'), 1500), '```'].join('\n');
}
