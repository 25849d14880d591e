import { endOf, lex, lineAt } from './lexer.ts';
import { type Program, sourcesOf, withFile } from './program.ts';
import { syntaxFault } from './syntax.ts';

/** A range of character offsets; `end` is not part of it. */
export interface Span {
  start: number;
  end: number;
}

/** A whole line that opens or closes an evolve block, with its line break. */
export interface Marker extends Span {
  opens: boolean;
}

const STEM = 'EVOLVE-BLOCK-';
const COMMENT_LINE = /^\s*(?:[#!%;*]|\/[/*]|--|<!--|\(\*|\{-)[^\w"'`]*EVOLVE-BLOCK-(START|END)\b(?!.*EVOLVE-BLOCK-)/;
const AFTER_CODE = /\s(?:#|\/\/) ?EVOLVE-BLOCK-(START|END)\s*$/;

/** Marker lines, in any comment style. Prose and strings that only mention a marker are not among them. */
export function markersOf(text: string): Marker[] {
  const markers: Marker[] = [];
  for (let at = text.indexOf(STEM); at >= 0;) {
    const start = text.lastIndexOf('\n', at) + 1;
    const end = text.indexOf('\n', at) + 1 || text.length;
    const line = text.slice(start, end);
    const kind = (COMMENT_LINE.exec(line) ?? AFTER_CODE.exec(line))?.[1];
    if (kind) markers.push({ start, end, opens: kind === 'START' });
    at = text.indexOf(STEM, end);
  }
  return markers;
}

/** The lines between each pair of markers. A nested pair is part of the block around it. */
export function blocksOf(text: string): Span[] {
  const blocks: Span[] = [];
  const open: Marker[] = [];
  for (const marker of markersOf(text)) {
    const opener = marker.opens ? undefined : open.pop();
    if (marker.opens) open.push(marker);
    if (opener && open.length === 0) blocks.push({ start: opener.end, end: marker.start });
  }
  return blocks;
}

export function markerFault(text: string): string | undefined {
  const open: Marker[] = [];
  for (const marker of markersOf(text)) {
    if (marker.opens) open.push(marker);
    else if (!open.pop()) {
      return `line ${lineAt(text, marker.start)}: EVOLVE-BLOCK-END closes nothing. Put an EVOLVE-BLOCK-START comment above the code that may change, or remove this line.`;
    }
  }
  if (!open[0]) return undefined;
  return `line ${lineAt(text, open[0].start)}: EVOLVE-BLOCK-START is never closed. Put an EVOLVE-BLOCK-END comment below the code that may change.`;
}

/** Whether any source file has an evolve block, which freezes all text outside the blocks. */
export function hasBlocks(program: Program): boolean {
  return sourcesOf(program).some(([, text]) => blocksOf(text).length > 0);
}

/** What may change in each source file. A frozen file has an empty list. */
export function editableSpans(program: Program, enforceBlocks = true): Record<string, Span[]> {
  const spansOf = enforceBlocks && hasBlocks(program) ? blocksOf : wholeOf;
  return Object.fromEntries(sourcesOf(program).map(([path, text]) => [path, spansOf(text)]));
}

/** The text before, between and after the blocks, marker lines included. */
export function frameOf(text: string): string[] {
  const blocks = blocksOf(text);
  return [...blocks, undefined].map((block, index) => text.slice(blocks[index - 1]?.end ?? 0, block?.start));
}

/** Says how `child` differs from `parent` outside the evolve blocks, if it does. */
export function frozenFault(parent: Program, child: Program): string | undefined {
  if (!hasBlocks(parent)) return undefined;
  const added = sourcesOf(child).find(([path]) => !Object.hasOwn(parent.files, path));
  if (added) return `${added[0]} is a new file, but only the evolve blocks may change`;
  for (const [path, before] of sourcesOf(parent)) {
    const after = child.files[path];
    if (after === undefined) return `${path} is gone, but only the evolve blocks may change`;
    if (after === before) continue;
    const fault = frameFault(before, after);
    if (fault) return `${path}: ${fault}`;
    // A program that does not parse can do no harm, and its syntax error says more.
    const swallowed = swallowedEnds(path, after);
    if (swallowed > 0 && swallowed > swallowedEnds(path, before) && !syntaxFault(child)) {
      return `${path}: a comment or string that starts in an evolve block runs on into frozen text`;
    }
  }
  return undefined;
}

/** Replaces one block of a file, or all of a file that has none. */
export function withBlock(program: Program, path: string, index: number, body: string): Program {
  const text = program.files[path] ?? '';
  const blocks = blocksOf(text);
  const block = (blocks.length > 0 ? blocks : wholeOf(text))[index];
  if (!block) throw new RangeError(`${path} has no evolve block ${index}`);
  const lines = body === '' || body.endsWith('\n') ? body : `${body}\n`;
  return withFile(program, path, text.slice(0, block.start) + lines + text.slice(block.end));
}

function wholeOf(text: string): Span[] {
  return [{ start: 0, end: text.length }];
}

function frameFault(before: string, after: string): string | undefined {
  const [expected, actual] = [frameOf(before), frameOf(after)];
  if (expected.length !== actual.length) return 'an EVOLVE-BLOCK marker was added or removed';
  const changed = expected.findIndex((part, index) => part !== actual[index]);
  if (changed < 0) return undefined;
  const place = changed === 0 ? 'before the first evolve block' : `after evolve block ${changed}`;
  return `${expected.length === 1 ? 'the file' : `the text ${place}`} is frozen, but was changed`;
}

/** How many blocks end in the middle of a comment or a string. */
function swallowedEnds(path: string, text: string): number {
  const swallowed = new Uint8Array(text.length);
  for (const token of lex(path, text)) swallowed.fill(1, token.start + 1, endOf(token));
  return blocksOf(text).filter(({ end }) => swallowed[end]).length;
}
