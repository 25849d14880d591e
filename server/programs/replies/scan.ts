import { isBlank, marginOf, shift } from './lines.ts';
import { Unusable } from './unusable.ts';

interface Piece {
  lines: string[];
  /** The text near it that may name its file, nearest first. */
  labels: string[];
}

export interface Fence extends Piece {
  tag: string;
}

/** The lines between the SEARCH and REPLACE markers. Which divider splits them depends on the program. */
export interface Edit extends Piece {
  dividers: number[];
}

export interface Scan {
  edits: Edit[];
  fences: Fence[];
  prose: string[];
  fault?: Unusable;
}

const OPENER = /^\s*<{5,9} ?SEARCH\b>?(.{0,200})$/i;
const DIVIDER = /^\s*={5,9}\s*$/;
const CLOSER = /^\s*>{5,9} ?(?:REPLACE\b.{0,3})?\s*$/i;
const FENCE = /^\s*(`{3,}(?!`)|~{3,}(?!~))([^`]*)$/;

export const isFenceLine = (line: string): boolean => FENCE.test(line);

/** Sorts the lines of a reply into edits, fenced code and prose. */
export function scan(text: string): Scan {
  const lines = text.split(/\r?\n/).flatMap(partFromFence);
  const found: Scan = { edits: [], fences: [], prose: [] };
  let open: (Fence & { mark: string; margin: string }) | undefined;
  let labels: string[] = [];

  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const [, mark, info = ''] = FENCE.exec(line) ?? [];
    const opener = OPENER.exec(line);
    if (opener) {
      const { body, next, closed } = editAt(lines, at + 1, open?.mark);
      const dividers = body.flatMap((text, index) => (DIVIDER.test(text) ? [index] : []));
      const near = [opener[1] ?? '', ...(open ? [open.lines.at(-1) ?? '', ...open.labels] : labels)];
      found.edits.push({ lines: body, dividers, labels: near });
      if (!closed && dividers.length < 2 && next >= lines.length) found.fault ??= cutOff();
      else if (dividers.length < (closed ? 1 : 2)) found.fault ??= malformed(found.edits.length);
      if (open) Object.assign(open, { lines: [], labels: [] });
      [at, labels] = [next - 1, []];
    } else if (/REPLACE/.test(line) && CLOSER.test(line)) {
      found.fault ??= malformed(found.edits.length + 1);
    } else if (open && mark?.startsWith(open.mark) && isBlank(info)) {
      if (!open.lines.every(isBlank)) found.fences.push({ ...open, lines: outdent(open.lines, open.margin) });
      [open, labels] = [undefined, []];
      found.prose.push('');
    } else if (open) {
      open.lines.push(line);
    } else if (mark) {
      const tag = /^[\w+#]*/.exec(info.trim().toLowerCase())?.[0] ?? '';
      open = { mark, tag, margin: marginOf([line]), lines: [], labels: [info, ...labels] };
    } else {
      found.prose.push(line);
      if (!isBlank(line)) labels = [line, ...labels.slice(0, 1)];
    }
  }
  if (open && found.edits.length === 0 && !open.lines.every(isBlank)) found.fault ??= cutOff();
  return found.edits.length > 0 ? found : { ...found, edits: editsInFences(found.fences) };
}

/** Gives a fence its own line where it follows a sentence or the last line of code. */
function partFromFence(line: string): string[] {
  const at = line.indexOf('```');
  if (at < 1) return [line];
  const [before, fence] = [line.slice(0, at), line.slice(at)];
  const opens = /[.:] ?$/.test(before) && /^```\w+\s*$/.test(fence);
  return opens || (/[;})]$/.test(before) && fence.trimEnd() === '```') ? [before, fence] : [line];
}

/** An edit ends at its closer or, failing that, with the fence around it. */
function editAt(lines: string[], from: number, mark?: string): { body: string[]; next: number; closed: boolean } {
  let end = from;
  while (end < lines.length && !CLOSER.test(lines[end] ?? '') && !OPENER.test(lines[end] ?? '')) end++;
  const body = lines.slice(from, end);
  if (CLOSER.test(lines[end] ?? '')) return { body, next: end + 1, closed: true };
  const fence = body.findIndex((line) => line.trim() === mark);
  return fence < 0
    ? { body, next: end, closed: false }
    : { body: body.slice(0, fence), next: from + fence, closed: true };
}

/** A fence in a list item is indented, and so is its code. */
function outdent(lines: string[], margin: string): string[] {
  return lines.every((line) => isBlank(line) || line.startsWith(margin)) ? shift(lines, margin, '') : lines;
}

/** Edits in other notations: unified diffs, and fences under the headings "Search" and "Replace". */
function editsInFences(fences: Fence[]): Edit[] {
  const headed = (fence: Fence | undefined, word: string): boolean =>
    fence?.labels[1]?.replace(/[^a-z]|with/gi, '').toLowerCase() === word;
  const paired = fences.flatMap((fence, index) => {
    const next = fences[index + 1];
    return next && headed(fence, 'search') && headed(next, 'replace')
      ? [editOf(fence.lines, next.lines, fence.labels)]
      : [];
  });
  // A diff beside other code only illustrates it.
  return paired.length === 0 && fences.every(isDiff) ? fences.flatMap(hunksOf) : paired;
}

function isDiff({ tag, lines }: Fence): boolean {
  return (tag === 'diff' || lines.some((line) => line.startsWith('@@ '))) && lines.some((line) => /^[-+]/.test(line));
}

function hunksOf(fence: Fence): Edit[] {
  const hunks = [{ labels: fence.labels, lines: [] as string[] }];
  for (const line of fence.lines) {
    if (line.startsWith('+++ ')) hunks.push({ labels: [line.slice(4)], lines: [] });
    else if (line.startsWith('@@')) hunks.push({ labels: hunks.at(-1)?.labels ?? [], lines: [] });
    else if (!/^(?:--- |diff |index |\\ )/.test(line)) hunks.at(-1)?.lines.push(line);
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

function cutOff(): Unusable {
  return new Unusable('cutOff', 'Send a shorter reply, and close every code fence and SEARCH/REPLACE block.');
}

function malformed(number: number): Unusable {
  return new Unusable('malformed', `Block ${number} lacks one of its three marker lines.`);
}
