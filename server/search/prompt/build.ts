import type { Message } from '../../models/model.ts';
import { estimateTokens } from '../../models/tokens.ts';

export interface Section {
  /** Text that recurs in other prompts, such as a program, belongs in a part of its own: parts are stored once. */
  parts: string[];
  /** May be dropped to fit the model's context, the earliest first. */
  optional?: boolean;
  /** A shorter form, for when dropping the optional sections is not enough. */
  brief?: string[];
}

export interface Prompt {
  system?: string;
  sections: Section[];
}

export function sizeOf(messages: Message[]): number {
  return messages.flatMap(({ parts }) => parts).reduce((size, part) => size + estimateTokens(part), 0);
}

function messagesOf({ system, sections }: Prompt): Message[] {
  const user: Message = { role: 'user', parts: sections.flatMap(({ parts }) => parts).filter(Boolean) };
  return system ? [{ role: 'system', parts: [system] }, user] : [user];
}

/** The messages of a prompt, cut down as far as need be and can be to fit in `limit` tokens. */
export function fitPrompt(prompt: Prompt, limit: number): Message[] {
  const messages = messagesOf(prompt);
  if (limit === Infinity || sizeOf(messages) <= limit) return messages;
  const dropped = prompt.sections.findIndex(({ optional }) => optional);
  if (dropped >= 0) return fitPrompt({ ...prompt, sections: prompt.sections.toSpliced(dropped, 1) }, limit);
  return messagesOf({ ...prompt, sections: prompt.sections.map(({ parts, brief }) => ({ parts: brief ?? parts })) });
}
