const TAG = /<(\/?)(?:think|thinking|thought|reasoning)>|\[(\/?)THINK\]/gi;
const HARMONY_FINAL = '<|channel|>final<|message|>';

/** A line that starts or ends a fence or an edit. */
const DELIMITER = /^[ \t]*(?:```|~~~|<{5,9} ?SEARCH|>{5,9} ?REPLACE)|[.:] ?```\w+$/gim;

function tagsIn(line: string): { closes: boolean; index: number }[] {
  return [...line.matchAll(TAG)].map(({ 1: angle, 2: square, index }) => ({ closes: Boolean(angle || square), index }));
}

export function opensReasoning(line: string): boolean {
  const [first] = tagsIn(line);
  return first?.closes === false && line.slice(0, first.index).trim() === '';
}

export const closesReasoning = (line: string): boolean => tagsIn(line).some(({ closes }) => closes);

/**
 * Removes the reasoning before a model's answer, so that its drafts are never taken for the answer. Reasoning that is
 * not closed runs to the end; a closing tag alone ends reasoning that the chat template opened. Once the answer's code
 * has begun, tags are left alone, since a program may hold a prompt that asks for them.
 */
export function stripReasoning(text: string): string {
  const final = text.lastIndexOf(HARMONY_FINAL);
  const reply = final < 0 ? text : text.slice(final + HARMONY_FINAL.length);
  const delimiters = [...reply.matchAll(DELIMITER)].map(({ index }) => index);
  let answer = '';
  let from: number | undefined = 0;
  let [passed, isQuoted] = [0, false];
  for (const { 0: tag, 1: angle, 2: square, index } of reply.matchAll(TAG)) {
    while ((delimiters[passed] ?? Infinity) < index) passed++;
    const afterCode = from !== undefined && (delimiters[passed - 1] ?? -1) >= from;
    // A tag inside a line of the answer, as in a string of the program, is text.
    const leads = index === from || /\n *$|^ *$/.test(reply.slice(Math.max(0, index - 4), index));
    if (angle || square) {
      const trails = /^ *(?:\r?\n|```|$)/.test(reply.slice(index + tag.length, index + tag.length + 8));
      const inCode = afterCode && (isQuoted || from !== 0 || (passed % 2 === 1 && delimiters.length % 2 === 0));
      if (from === undefined) from = index + tag.length;
      else if ((leads || trails) && !inCode) [answer, from] = ['', index + tag.length];
    } else if (afterCode) {
      isQuoted = true;
    } else if (from !== undefined && leads) {
      answer += reply.slice(from, index);
      from = undefined;
    }
  }
  if (from === 0) return reply;
  return (from === undefined ? answer : answer + reply.slice(from)).trim();
}
