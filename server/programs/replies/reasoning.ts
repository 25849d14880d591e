const TAG = /<(\/?)(?:think|thinking|thought|reasoning)>|\[(\/?)THINK\]/gi;
const HARMONY_FINAL = '<|channel|>final<|message|>';

/**
 * Removes a model's reasoning, so that its drafts are never taken for its answer. Reasoning that is not closed runs to
 * the end; a closing tag alone ends reasoning that the chat template opened.
 */
export function stripReasoning(text: string): string {
  const final = text.lastIndexOf(HARMONY_FINAL);
  const reply = final < 0 ? text : text.slice(final + HARMONY_FINAL.length);
  let answer = '';
  let from: number | undefined = 0;
  for (const { 0: tag, 1: angle, 2: square, index } of reply.matchAll(TAG)) {
    const before = reply.slice(Math.max(0, index - 4), index);
    // A tag inside a line of the answer, as in a string of the program, is text.
    const leads = index === from || /\n *$|^ *$/.test(before);
    if (angle || square) {
      const trails = /^ *(?:\r?\n|```|$)/.test(reply.slice(index + tag.length, index + tag.length + 8));
      if (from === undefined) from = index + tag.length;
      else if (leads || trails) [answer, from] = ['', index + tag.length];
    } else if (from !== undefined && leads) {
      answer += reply.slice(from, index);
      from = undefined;
    }
  }
  if (from === 0) return reply;
  return (from === undefined ? answer : answer + reply.slice(from)).trim();
}
