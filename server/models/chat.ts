import { z } from 'zod';
import { type Dialect, type Draft, wordMessages } from './dialect.ts';
import { maybe, maybeText } from './lenient.ts';
import { reportedUsage } from './usage.ts';

const part = z.object({
  type: maybeText,
  text: maybeText,
  refusal: maybeText,
  thinking: maybe(z.union([z.string(), z.array(z.object({ text: maybeText }))])),
});

const message = z.object({
  content: maybe(z.union([z.string(), z.array(z.union([z.string(), part]))])),
  reasoning: maybeText,
  reasoning_content: maybeText,
  refusal: maybeText,
});

const choice = z.object({
  delta: maybe(message),
  message: maybe(message),
  finish_reason: maybeText,
  error: z.unknown().optional(),
});

const completion = maybe(
  z.object({ choices: maybe(z.array(choice)), usage: maybe(reportedUsage), error: z.unknown().optional() }),
);

function append({ content, reasoning, reasoning_content, refusal }: z.output<typeof message>, draft: Draft): void {
  // Some servers send the same reasoning under both names.
  draft.reasoning += reasoning_content || reasoning || '';
  draft.refusal += refusal ?? '';
  for (const piece of Array.isArray(content) ? content : [content ?? '']) {
    if (typeof piece === 'string') {
      draft.text += piece;
      continue;
    }
    const { type, text, thinking } = piece;
    draft.refusal += piece.refusal ?? '';
    draft.reasoning += Array.isArray(thinking) ? thinking.map((thought) => thought.text).join('') : (thinking ?? '');
    draft[/thinking|reasoning/.test(type ?? '') ? 'reasoning' : 'text'] += text ?? '';
  }
}

/** Returns whether the body held a choice. */
function read(body: unknown, draft: Draft): boolean {
  const { choices, usage, error } = completion.parse(body) ?? {};
  const first = choices?.[0];
  if (usage) draft.usage = usage;
  draft.error ||= error || first?.error;
  if (!first) return false;
  // A last chunk may repeat the whole message after its deltas.
  const news = first.delta ?? (draft.size === 0 ? first.message : undefined);
  if (news) append(news, draft);
  draft.finish ||= first.finish_reason || undefined;
  return true;
}

export const chat: Dialect = {
  path: '/chat/completions',
  body(messages, wording) {
    return {
      messages: wordMessages(messages, wording, 'text'),
      [wording.capField]: wording.cap,
      stream_options: wording.stream && wording.asksForUsage ? { include_usage: true } : undefined,
    };
  },
  readEvent: read,
  readWhole(body, draft) {
    // A body that parses was not cut, whether or not it says why it ended.
    if (read(body, draft)) draft.finish ??= 'stop';
  },
};
