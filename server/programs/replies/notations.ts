/** Edits in other notations than SEARCH/REPLACE blocks. */
import type { Fence } from './fence.ts';
import { ambiguousFences } from './unusable.ts';

/** The lines between the SEARCH and REPLACE markers. Which divider splits them depends on the program. */
export interface Edit {
  lines: string[];
  dividers: number[];
  /** The text near it that may name its file, nearest first. */
  labels: string[];
  /** It has no closer, so one of its dividers must stand for that. */
  unclosed?: boolean;
}

/** Reads unified diffs, and fences under the headings "Search" and "Replace". Throws `Unusable`. */
export function editsInFences(fences: Fence[]): Edit[] {
  const headed = (fence: Fence | undefined, word: string): boolean =>
    fence?.labels[1]?.replace(/[^a-z]|with/gi, '').toLowerCase() === word;
  const paired = fences.flatMap((fence, index) => {
    const next = fences[index + 1];
    if (!next || !headed(fence, 'search') || !headed(next, 'replace')) return [];
    if (next.ambiguous && !headed(fences[index + 2], 'search')) throw ambiguousFences();
    return [editOf(fence.lines, next.lines, fence.labels)];
  });
  // A diff beside other code only illustrates it.
  return paired.length === 0 && fences.every(isDiff) ? fences.flatMap(hunksOf) : paired;
}

/** A hunk further down, or within an inner fence, is an example in a text. */
function isDiff({ tag, lines }: Fence): boolean {
  const first = lines.find((line) => !/^(?:--- |\+\+\+ |diff |index |[\w./-]*$)/.test(line));
  return (tag === 'diff' || first?.startsWith('@@ ') === true) && lines.some((line) => /^[-+]/.test(line));
}

function hunksOf({ lines, labels }: Fence): Edit[] {
  const hunks = [{ labels, lines: [] as string[] }];
  for (const [at, line] of lines.entries()) {
    const isHeader =
      /^(?:diff |index |\\ )/.test(line) || (line.startsWith('--- ') && lines[at + 1]?.startsWith('+++ '));
    if (line.startsWith('+++ ')) hunks.push({ labels: [line.slice(4)], lines: [] });
    else if (line.startsWith('@@')) hunks.push({ labels: hunks.at(-1)?.labels ?? [], lines: [] });
    else if (!isHeader) hunks.at(-1)?.lines.push(line);
  }
  const without = (lines: string[], sign: string): string[] =>
    lines.filter((line) => !line.startsWith(sign)).map((line) => line.replace(/^[-+ ]/, ''));
  return hunks
    .filter(({ lines }) => lines.some((line) => /^[-+]/.test(line)))
    .map(({ lines, labels }) => editOf(without(lines, '+'), without(lines, '-'), labels));
}

function editOf(search: string[], replace: string[], labels: string[]): Edit {
  return { lines: [...search, '=======', ...replace], dividers: [search.length], labels };
}
