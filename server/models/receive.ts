import { createParser } from 'eventsource-parser';
import type { Dialect, Draft } from './dialect.ts';
import { type Body, BODY_LIMIT } from './endpoint.ts';
import { Unreadable } from './faults.ts';
import { parseJson } from './lenient.ts';

/** In characters: about twice what the longest output caps allow. */
export const REPLY_LIMIT = 2 ** 21;

/** What a stream starts with: a field of an event, or a comment. Content types are too often wrong to go by. */
const STREAM_START = /^\s*(data|event|id|retry|error)?:/;
const ERROR_FIELD = /"(error|detail)"\s*:\s*[{["]/;

/**
 * Reads a reply into `draft`, whether it is streamed or not, and calls `onProgress` whenever bytes arrive.
 * If this throws, the draft holds what came before.
 */
export async function receive(
  response: Body,
  dialect: Dialect,
  draft: Draft,
  onProgress: (isDone: boolean) => void,
): Promise<void> {
  let isDone = false;
  let isStream = false;
  const parser = createParser({
    onEvent({ data }) {
      draft.pending = '';
      isDone ||= data.trim() === '[DONE]';
      if (isDone || data.trim() === '') return;
      const event = parseJson(data);
      if (event === undefined) throw new Unreadable(data);
      dialect.readEvent(event, draft);
    },
    onError({ field, value = '' }) {
      // Older builds of llama.cpp report a failure in a field of their own.
      if (field === 'error') draft.error ||= parseJson(value) ?? value;
    },
  });

  const decoder = new TextDecoder();
  for await (const chunk of response.body ?? []) {
    const text = decoder.decode(chunk, { stream: true });
    const isEarly = draft.pending.length < 256;
    draft.pending += text;
    if (isStream) parser.feed(text);
    else if (isEarly && (isStream = STREAM_START.test(draft.pending))) parser.feed(draft.pending.trimStart());
    if (draft.size > REPLY_LIMIT || draft.pending.length > BODY_LIMIT) return void (draft.finish = 'oversize');
    if (draft.error) return;
    onProgress(isDone);
  }

  // The last event may lack its blank line.
  if (isStream) parser.feed('\n\n');
  else readWhole(dialect, draft);
}

function readWhole(dialect: Dialect, draft: Draft): void {
  const body = parseJson(draft.pending);
  dialect.readWhole(body, draft);
  if (draft.size > REPLY_LIMIT) draft.finish = 'oversize';
  if (!draft.finish && ERROR_FIELD.test(draft.pending)) draft.error ||= body;
  if (!draft.finish && !draft.error) throw new Unreadable(draft.pending);
  draft.pending = '';
}
