/** Summaries, prompts and counts of failures show only the first line of an error, so that line must name the cause. */
import { clip } from './text.ts';

const CAUSE_LIMIT = 300;

/** How compilers, linkers and runtimes state a fault. They indent the source that they quote, which may look the same. */
const FAULT =
  /\b(error(\[\w+\]| \w+\d)?|panic):|undefined reference|multiple definition|panicked at|^[\w.]*(Error|Exception)\b/;
const PLACED = /^[^\s:]+:\d+(:\d+)?: (?!warning|note)\S/;

const linesOf = (text: string): string[] => text.split('\n').filter((line) => line.trim());
const isFlush = (line: string): boolean => /^\S/.test(line);
const isLeadIn = (line: string): boolean => line.trimEnd().endsWith(':');

/** The line of a tool's output that says what went wrong: the first that states a fault, or else the last. */
export function causeIn(output: string): string {
  const lines = linesOf(output);
  const found = [FAULT, PLACED].map((form) => lines.findIndex((line) => isFlush(line) && form.test(line)));
  const [line = '', next = ''] = lines.slice(found.find((index) => index >= 0) ?? -1);
  return clip((isLeadIn(line) ? `${line.trim()} ${next.trim()}` : line).trim(), CAUSE_LIMIT);
}

/** Completes a first line that only leads in to the rest, as "Wrong answers:" and a traceback's do. */
export function leadWithCause(message: string): string {
  const text = message.trimStart();
  const [first = '', ...rest] = linesOf(text);
  if (!isLeadIn(first) || rest.length === 0) return text;
  if (first.includes('Traceback')) return text.replace('\n', () => ` ${causeIn(rest.join('\n'))}\n`);
  return leadWithCause(text.replace(/\s*\n\s*/, ' '));
}
