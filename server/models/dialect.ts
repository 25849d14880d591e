import { type Message, textOf } from './model.ts';
import type { CapField } from './providers.ts';
import type { ModelEntry } from './settings.ts';
import type { ReportedUsage } from './usage.ts';

/** A reply while it arrives. */
export class Draft {
  text = '';
  reasoning = '';
  refusal = '';
  /** Why the reply ended, in the words of Chat Completions. */
  finish: string | undefined;
  usage: ReportedUsage | undefined;
  /** An error that came inside HTTP 200. */
  error: unknown;
  /** Text since the last event: for a reply that is not streamed, all of it until it has been understood. */
  pending = '';

  /** What the model wrote, as far as we can tell. Comments that keep a stream open are not its work. */
  get output(): string {
    return this.reasoning + this.text + this.refusal + (/^\s*\{/.test(this.pending) ? this.pending : '');
  }

  get size(): number {
    return this.text.length + this.reasoning.length + this.refusal.length;
  }
}

export interface Wording {
  cap: number | undefined;
  /** The strategy's, in place of any among the parameters. */
  temperature: number | undefined;
  capField: CapField;
  stream: boolean;
  asksForUsage: boolean;
  promptCache: ModelEntry['promptCache'];
  /** How many parts, counted over all messages, an earlier prompt also began with. */
  stableParts: number;
}

/** What differs between Chat Completions and Responses. */
export interface Dialect {
  path: string;
  /** Fields that are undefined are not sent. */
  body(messages: Message[], wording: Wording): Record<string, unknown>;
  readEvent(event: unknown, draft: Draft): void;
  /** Reads a reply that was not streamed. */
  readWhole(body: unknown, draft: Draft): void;
}

/** Marks where the stable start of a prompt ends, for providers that cache only what is marked. */
function cacheMark({ promptCache }: Wording): object | undefined {
  if (promptCache === 'breakpoint') return { prompt_cache_breakpoint: { mode: 'explicit' } };
  return promptCache === 'cache_control' ? { cache_control: { type: 'ephemeral' } } : undefined;
}

/** Marks the end of the first message, which every call of a search shares, and the end of the stable parts. */
export function wordMessages(messages: Message[], wording: Wording, type: string): object[] {
  const mark = cacheMark(wording);
  if (!mark) return messages.map((message) => ({ role: message.role, content: textOf(message) }));
  const ends = [messages[0]?.parts.length, wording.stableParts];
  let count = 0;
  // A block for each part, since a cache is hit only where blocks end as they did before.
  return messages.map(({ role, parts }) => ({
    role,
    content: parts.map((part, index) => ({
      type,
      text: index === 0 ? part : `\n\n${part}`,
      ...(ends.includes(++count) && mark),
    })),
  }));
}
