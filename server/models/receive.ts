import { createParser } from 'eventsource-parser';
import type { Dialect, Draft } from './dialect.ts';
import { BODY_LIMIT } from './endpoint.ts';
import { Unreadable } from './faults.ts';
import { parseJson } from './lenient.ts';

/** In characters: about twice what the longest output caps allow. */
export const REPLY_LIMIT = 2 ** 21;

/** What a stream starts with: a field of an event, or a comment. Content types are too often wrong to go by. */
const STREAM_START = /^\s*(data|event|id|retry|error)?:/;

/**
 * Reads a reply into `draft`, whether it is streamed or not, and calls `onProgress` whenever bytes arrive.
 * If this throws, the draft holds what came before.
 */
export async function receive(
  response: Response,
  dialect: Dialect,
  draft: Draft,
  onProgress: (isDone: boolean) => void,
): Promise<void> {
  let isDone = false;
  let isStream = false;
  /** Text since the last event: for a reply that is not streamed, all of it. */
  let pending = '';
  const parser = createParser({
    onEvent({ data }) {
      pending = '';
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
    const isEarly = pending.length < 256;
    pending += text;
    if (isStream) parser.feed(text);
    else if (isEarly && (isStream = STREAM_START.test(pending))) parser.feed(pending.trimStart());
    if (draft.size > REPLY_LIMIT || pending.length > BODY_LIMIT) return void (draft.finish = 'oversize');
    if (draft.error) return;
    onProgress(isDone);
  }

  // The last event may lack its blank line.
  if (isStream) return parser.feed('\n\n');
  const body = parseJson(pending);
  dialect.readWhole(body, draft);
  if (draft.size > REPLY_LIMIT) draft.finish = 'oversize';
  if (draft.finish || draft.error) return;
  if (body === undefined) throw new Unreadable(pending);
  draft.error = body ?? pending;
}
