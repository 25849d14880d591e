/** Replies that fit a model's context. What does not fit is kept for a while, to be read on request. */
import { randomUUID } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import { Refusal } from '../../errors.ts';

/** In characters: of facts, of an aside such as feedback or logs, and of the text that was asked for. */
export const LENGTHS = { facts: 6000, aside: 2000, main: 24_000 };

/** A cursor cannot be guessed, so only those who were given the start of a text can read the rest. */
const rests = new LRUCache<string, string>({
  maxSize: 2 ** 26,
  sizeCalculation: (text) => text.length,
  ttl: 3_600_000,
});

export function cut(text: string, length: number): string {
  if (text.length <= length) return text;
  // Not between the halves of a surrogate pair.
  const start = text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
  const cursor = randomUUID();
  rests.set(cursor, text.slice(start.length));
  return `${start}\n[Cut: ${text.length - start.length} more characters. read_more gives them, with the cursor ${cursor}]`;
}

export function restAt(cursor: string): string {
  const rest = rests.get(cursor);
  if (rest) return cut(rest, LENGTHS.main);
  throw new Refusal('This cursor is unknown, or has expired. Repeat the call whose reply was cut.');
}

/** Programs and prompts stand apart from the JSON, whose escapes would spoil them for an exact edit. */
export function section(title: string, text: string | null | undefined, length = LENGTHS.aside): string[] {
  return text ? [`# ${title}\n${cut(text, length)}`] : [];
}

export function filesText(files: Record<string, string> | null): string {
  return Object.entries(files ?? {})
    .map(([path, text]) => `## ${path}\n${text}`)
    .join('\n');
}

export function texts(...blocks: string[]): CallToolResult {
  return { content: blocks.map((text) => ({ type: 'text', text })) };
}

/** The facts as JSON, without those that are null or empty, and then the sections. */
export function reply(facts: object, ...sections: string[][]): CallToolResult {
  const isEmpty = (value: unknown): boolean => typeof value === 'object' && Object.keys(value ?? {}).length === 0;
  const json = JSON.stringify(facts, (key, value: unknown) => (key !== '' && isEmpty(value) ? undefined : value));
  return texts(cut(json, LENGTHS.facts), ...sections.flat());
}
