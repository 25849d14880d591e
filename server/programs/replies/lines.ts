import { markersOf } from '../blocks.ts';

export const isBlank = (line: string): boolean => line.trim() === '';

export function indentOf(line: string): string {
  return line.slice(0, line.length - line.trimStart().length);
}

/** The indentation of the first line that is not blank. */
export function marginOf(lines: string[]): string {
  return indentOf(lines.find((line) => !isBlank(line)) ?? '');
}

/** Moves lines from one margin to another. A line left of the old margin keeps its distance from it. */
export function shift(lines: string[], from: string, to: string): string[] {
  if (from === to) return lines;
  return lines.map((line) => {
    if (isBlank(line)) return line;
    const short = from.length - indentOf(line).length;
    return short > 0 ? to.slice(short) + line.trimStart() : to + line.slice(from.length);
  });
}

export function isMarker(line: string): boolean {
  return line.includes('EVOLVE-BLOCK-') && (markersOf(line).length > 0 || /^\W*EVOLVE-BLOCK-\w+\W*$/.test(line));
}

/** Drops marker lines, and keeps code that shares a line with a marker. */
export function withoutMarkers(lines: string[]): string[] {
  return lines.flatMap((line) => {
    if (!isMarker(line)) return [line];
    const code = line.slice(0, line.indexOf('EVOLVE-BLOCK-')).replace(/(?:#|\/\/) ?$/, '');
    return /[\w}\])]/.test(code) ? [code.trimEnd()] : [];
  });
}

const COMMENT = /^(?:\/\/|#|\/\*)/;
const DOTS = /^[/#*\s([]*(?:\.\.\.|…)[\s*/)\]]*$/;
const OLD_CODE =
  /\b(?:rest of|remainder of|remaining|existing|previous|original|other)(?: \w+){0,2} (?:code|functions?|methods?|helpers?|file|program|implementation|logic|class)\b/i;
const LEFT_OUT = /\b(?:unchanged|the same|same as|as before|omitted|goes here)\b/i;

/** Whether a line stands for code that was left out, as `...` and `// rest of the code unchanged` do. */
export function isPlaceholder(line: string): boolean {
  const text = line.trim();
  if (text.length > 200) return false;
  if (DOTS.test(text)) return true;
  if (!COMMENT.test(text) && !/^(?:\.\.\.|…) /.test(text)) return false;
  return [/\.\.\.|…/, OLD_CODE, LEFT_OUT].filter((sign) => sign.test(text)).length >= 2;
}
