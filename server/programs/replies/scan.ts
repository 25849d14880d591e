import { type Program, sourcesOf } from '../program.ts';
import { type Fence, type FenceLine, fenceLine, isFenceLine, mayCloseFence, OpenFence } from './fence.ts';
import { isBlank } from './lines.ts';
import type { Edit } from './notations.ts';
import { onlyPath, pathIn } from './paths.ts';
import { closesReasoning, opensReasoning } from './reasoning.ts';
import { ambiguousFences, LONGER_FENCE, Unusable } from './unusable.ts';

export interface Scan {
  edits: Edit[];
  fences: Fence[];
  prose: string[];
  fault?: Unusable;
}

const OPENER = /^\s*<{5,9} ?SEARCH\b>?(.{0,200})$/i;
const DIVIDER = /^\s*={5,9}\s*$/;
const CLOSER = /^\s*>{5,9} ?(?:REPLACE\b.{0,3})?\s*$/i;
const AFTER_SENTENCE = /^([^`]*[.:] ?)(```\w+\s*)$/;

/** Sorts the lines of a reply into edits, fenced code and prose. Code is for the `usual` file, unless it names another. */
export function scan(lines: string[], parent: Program, usual: string): Scan {
  const found: Scan = { edits: [], fences: [], prose: [] };
  const lastFence = lines.findLastIndex(mayCloseFence);
  let [open, closed]: (OpenFence | undefined)[] = [];
  let labels: string[] = [];
  const addProse = (line: string): void => {
    found.prose.push(line);
    if (!isBlank(line)) labels = [line, ...labels.slice(0, 1)];
  };
  // Whether a fence's end is certain depends on the next fence line.
  const close = (next: FenceLine | undefined): void => {
    if (closed) found.fences.push(closed.closed(next));
    closed = undefined;
  };
  // A prompt may show the form of an edit, which its rewrite then repeats.
  const showsEdits = sourcesOf(parent).some(([, text]) => text.split(/\r?\n/).some((line) => OPENER.test(line)));
  const isText = (): boolean =>
    open !== undefined &&
    (open.isQuoted || (showsEdits && open.lines.some((line) => !isBlank(line) && !onlyPath(line))));

  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const opener = OPENER.exec(line);
    if (opener && !isText()) {
      const { body, next, unclosed } = editAt(lines, at + 1, open?.opener.mark);
      const dividers = body.flatMap((text, index) => (DIVIDER.test(text) ? [index] : []));
      const near = [opener[1] ?? '', ...(open ? [open.lines.at(-1) ?? '', ...open.labels] : labels)];
      found.edits.push({ lines: body, dividers, labels: near, unclosed });
      if (unclosed && dividers.length < 2 && next >= lines.length) found.fault ??= cutOff();
      else if (dividers.length < (unclosed ? 2 : 1)) found.fault ??= malformed(found.edits.length);
      open &&= new OpenFence(open.opener, [], '', { lines, from: next });
      [at, labels] = [next - 1, []];
    } else if (/REPLACE/.test(line) && CLOSER.test(line) && !isText()) {
      found.fault ??= malformed(found.edits.length + 1);
    } else if (open) {
      if (!open.take(line, at === lastFence)) continue;
      [open, closed, labels] = [undefined, open, []];
      found.prose.push('');
    } else if (opensReasoning(line)) {
      const from = at;
      while (at < lines.length && !closesReasoning(lines[at] ?? '')) at++;
      const inner = lines.slice(from, at).find(isFenceLine);
      if (inner) close(fenceLine(inner));
    } else {
      const [, sentence, rest = line] = AFTER_SENTENCE.exec(line) ?? [];
      const fence = fenceLine(rest);
      if (!fence || sentence) addProse(sentence ?? line);
      if (!fence) continue;
      close(fence);
      const near = [fence.info, ...labels];
      open = new OpenFence(fence, near, pathIn(near, parent) ?? usual, { lines, from: at + 1 });
    }
  }
  close(undefined);
  if (open && found.edits.length === 0) {
    if (!open.lines.every(isBlank)) found.fault ??= cutOff();
    // A closer is left over, so the text above it may belong to the fence before.
    else if (found.fences.length > 0 && labels.length > 0) found.fault ??= ambiguousFences();
  }
  return { ...found, fences: found.fences.filter((fence) => fence.ambiguous || !fence.lines.every(isBlank)) };
}

/** An edit ends at its closer or, failing that, with the fence around it, unless it may hold fences of its own. */
function editAt(lines: string[], from: number, mark?: string): { body: string[]; next: number; unclosed: boolean } {
  let end = from;
  while (end < lines.length && !CLOSER.test(lines[end] ?? '') && !OPENER.test(lines[end] ?? '')) end++;
  const body = lines.slice(from, end);
  if (CLOSER.test(lines[end] ?? '')) return { body, next: end + 1, unclosed: false };
  const fences = body.filter((line) => mark && isFenceLine(line) && line.includes(mark));
  // The next edit may have opened a fence already.
  if (fences[0]?.trim() !== mark || fences.length === 0 || fences.length > (end < lines.length ? 2 : 1))
    return { body, next: end, unclosed: true };
  const fence = body.findIndex((line) => line.trim() === mark);
  return { body: body.slice(0, fence), next: from + fence, unclosed: false };
}

function cutOff(): Unusable {
  return new Unusable(
    'cutOff',
    'Send a shorter reply, and close every code fence and SEARCH/REPLACE block.',
    LONGER_FENCE,
  );
}

function malformed(number: number): Unusable {
  return new Unusable('malformed', `Block ${number} lacks one of its three marker lines.`);
}
