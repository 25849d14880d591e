import { z } from 'zod';
import { type Dialect, type Draft, wordMessages } from './dialect.ts';
import { maybe, maybeText } from './lenient.ts';
import { reportedUsage } from './usage.ts';

const parts = maybe(z.array(z.object({ text: maybeText, refusal: maybeText })));

const response = maybe(
  z.object({
    status: maybeText,
    output: maybe(z.array(z.object({ type: maybeText, content: parts, summary: parts }))),
    incomplete_details: maybe(z.object({ reason: maybeText })),
    usage: maybe(reportedUsage),
    error: z.unknown().optional(),
  }),
);

const event = maybe(
  z.object({ type: maybeText, delta: maybeText, response: z.unknown().optional(), error: z.unknown().optional() }),
);

const deltas = new Map<unknown, 'text' | 'reasoning' | 'refusal'>([
  ['response.output_text.delta', 'text'],
  ['response.reasoning_text.delta', 'reasoning'],
  ['response.reasoning_summary_text.delta', 'reasoning'],
  ['response.refusal.delta', 'refusal'],
]);

function readWhole(body: unknown, draft: Draft): void {
  const { status, output, incomplete_details: details, usage, error } = response.parse(body) ?? {};
  const gather = (type: string, field: 'text' | 'refusal'): string =>
    (output ?? [])
      .filter((item) => item.type === type)
      .map(({ summary, content }) => [...(summary ?? []), ...(content ?? [])].map((part) => part[field]).join(''))
      .filter(Boolean)
      .join('\n\n');
  // The closing event repeats what the deltas said, unless the server leaves it empty.
  draft.text = gather('message', 'text') || draft.text;
  draft.refusal = gather('message', 'refusal') || draft.refusal;
  draft.reasoning = gather('reasoning', 'text') || draft.reasoning;
  if (usage) draft.usage = usage;
  draft.error ||= error;
  if (status === 'incomplete') draft.finish = details?.reason === 'content_filter' ? 'content_filter' : 'length';
  else if (status === 'failed' || status === 'cancelled') draft.finish = 'error';
  else if (status === 'completed' || (!status && output)) draft.finish = 'stop';
}

export const responses: Dialect = {
  path: '/responses',
  body(messages, wording) {
    return {
      input: wordMessages(messages, wording, 'input_text'),
      max_output_tokens: wording.cap,
    };
  },
  readEvent(data, draft) {
    const { type, delta, response, error } = event.parse(data) ?? {};
    const field = deltas.get(type);
    if (field) draft[field] += delta ?? '';
    else if (error || type === 'error') draft.error ||= error || data;
    else if (/^response\.(completed|incomplete|failed)$/.test(type ?? '')) readWhole(response, draft);
  },
  readWhole,
};
