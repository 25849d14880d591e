/** Reads a score from what a command printed. */
import type { Outcome } from './shell.ts';

type Printed = Pick<Outcome, 'stdout' | 'stderr'>;

const NUMBER = String.raw`[-+]?(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|[-+]?(?:nan|inf(?:inity)?)\b`;
const ANY_NUMBER = new RegExp(String.raw`(?<![\w.])(?:${NUMBER})`, 'gi');

/** A line that is longer than this is data, and no report. */
const LINE_LIMIT = 10_000;

function valueOf(text: string): number {
  return Number(text.replaceAll(',', ''));
}

export function lastLine(text: string): string {
  const trimmed = text.trimEnd();
  return trimmed.slice(trimmed.lastIndexOf('\n') + 1).slice(-LINE_LIMIT);
}

/** A line without its numbers and its padding. */
export function formOf(line: string): string {
  return line.slice(-LINE_LIMIT).replace(ANY_NUMBER, '#').replace(/\s+/g, '');
}

/** Each value of `METRIC name=1.2`, `name: 1.2` or `"name": 1.2`, in order. Standard output has the last word. */
export function namedValues({ stdout, stderr }: Printed, metric: string): number[] {
  const name = metric.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const pattern = new RegExp(String.raw`(?<![\w./-])${name}["']?[ \t]*[=:][ \t]*["']?(${NUMBER})`, 'gi');
  return [...`${stderr}\n${stdout}`.matchAll(pattern)].map(([, value = '']) => valueOf(value));
}

/** The last number of each line that has this form. */
export function valuesInLines({ stdout }: Printed, form: string): number[] {
  const lines = stdout.split('\n').filter((line) => formOf(line) === form);
  return lines.flatMap((line) => line.slice(-LINE_LIMIT).match(ANY_NUMBER)?.slice(-1).map(valueOf) ?? []);
}
