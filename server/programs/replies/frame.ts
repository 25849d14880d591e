/** Fits a rewrite into a file by comparing lines, which needs no knowledge of its language. */
import { isProse } from '../../../worker/prose.ts';
import { blocksOf, frameOf, markerFault, type Span } from '../blocks.ts';
import { languageOf } from '../program.ts';
import { indentOf, isPlaceholder, marginOf, shift, withoutMarkers } from './lines.ts';
import { runsOf } from './match.ts';
import { misplaced, quote, Unusable } from './unusable.ts';

export interface Scope {
  /** Whether text outside the evolve blocks is frozen. */
  enforceBlocks: boolean;
  /** In a repository: the paths at which files may be added and removed. */
  isEditable?: (path: string) => boolean;
  /** The one block that was asked for. */
  block?: { path: string; index: number };
}

export interface File {
  path: string;
  text: string;
}

/** New text for each block; a block without any stays as it is. */
export type Bodies = (string | undefined)[];

const COMMENT = /^\s*(?:\/[/*]|\*\/|(?:\*|#|--)(?:\s|$))/;

/** Shorter lines, such as `}` and `end`, are in any code. Beside the block, so are longer ones such as `return x;`. */
const TELLING_LENGTH = { outside: 5, beside: 20 };

const linesOf = (text: string): string[] => withoutMarkers(text.replace(/\r?\n$/, '').split(/\r?\n/));
const textOf = (lines: string[]): string => lines.map((line) => `${line}\n`).join('');

export function withBodies(text: string, blocks: Span[], bodies: Bodies): string {
  const lineBreak = text.includes('\r\n') ? '\r\n' : '\n';
  return blocks.reduceRight((result, { start, end }, index) => {
    const body = bodies[index];
    return body === undefined ? result : result.slice(0, start) + body.replace(/\r?\n/g, lineBreak) + result.slice(end);
  }, text);
}

/** Gives a body the margin of the block that it replaces. */
export function fitted(text: string, block: Span, body: string): string {
  const lines = body.split('\n');
  return shift(lines, marginOf(lines), marginOf(text.slice(block.start).split('\n'))).join('\n');
}

/** The text between a rewrite's markers, if it has those of every block, or of the one that was asked for. */
export function betweenMarkers(code: string, blocks: Span[], asked: number | undefined): Bodies | undefined {
  const texts = blocksOf(code).map(({ start, end }) => code.slice(start, end));
  if (texts.length === 1 && asked !== undefined)
    return blocks.map((_, index) => (index === asked ? texts[0] : undefined));
  return texts.length === blocks.length ? texts : undefined;
}

/**
 * A rewrite may repeat frozen lines or leave them out; all its other lines go into the blocks. Where they cannot, it
 * replaces the file if blocks are not enforced, and is otherwise unusable.
 */
export function reframe(file: File, code: string, { enforceBlocks, block }: Scope): string {
  const { path, text } = file;
  const blocks = blocksOf(text);
  const lines = linesOf(code);
  if (blocks.length === 0) return withBodies(text, [{ start: 0, end: text.length }], [textOf(lines)]);

  const frame = new Frame(file, blocks);
  const asked = block?.path === path ? block.index : undefined;
  const marked = betweenMarkers(code, blocks, asked);
  const stray = marked && frame.strayLine(code);
  const bodies =
    (marked && frame.surrounds(code) ? marked : frame.cut(lines)) ??
    (stray ? undefined : frame.ifApart(marked ?? frame.lone(lines, asked)));
  const fit = (body: string | undefined, index: number): string | undefined =>
    body && blocks[index] && languageOf(path) !== 'text' ? fitted(text, blocks[index], body) : body;
  const child = bodies && withBodies(text, blocks, bodies.map(fit));

  const isExact = child !== undefined && textOf(linesOf(child)) === textOf(lines);
  if (!enforceBlocks && !isExact && frame.isWhole(code)) return markerFault(code) ? textOf(lines) : code;
  if (child !== undefined) return child;
  if (!stray || !enforceBlocks) throw misplaced(path, blocks.length, enforceBlocks);
  throw new Unusable(
    'frozen',
    `This line is new, but outside the evolve blocks of ${path}:`,
    quote([stray]),
    'Leave all that is outside them as it is, imports too. Put what you need inside a block, or do without it.',
  );
}

/** The text of a file around its blocks. */
class Frame {
  /** The lines before, between and after the blocks. */
  readonly #parts: string[][];
  /** The keys of frozen lines that a block's new text would hold only by repeating them. */
  readonly #telling: Set<string>;
  /** Pairs of words from the line that opens what the first block lies within, such as "class Main". */
  readonly #host: Set<string>;
  readonly #isNested: boolean;
  readonly #isProse: boolean;

  constructor({ path, text }: File, blocks: Span[]) {
    this.#isProse = isProse(path);
    this.#parts = frameOf(text).map(linesOf);
    const old = blocks.flatMap(({ start, end }) => linesOf(text.slice(start, end)));
    const [oldKeys, oldPairs, margin] = [new Set(this.#keys(old)), new Set(old.flatMap(pairsOf)), marginOf(old).length];
    const tells = (line: string): boolean => {
      const indent = indentOf(line).length;
      const least = indent === 0 || indent < margin ? TELLING_LENGTH.outside : TELLING_LENGTH.beside;
      return indent <= margin && this.#key(line).length >= least && !oldKeys.has(this.#key(line));
    };
    this.#telling = new Set(this.#keys(this.#parts.flat().filter(tells)));

    const head = (this.#parts[0] ?? []).filter((line) => this.#key(line));
    const count = (brace: string): number => head.join('').split(brace).length;
    this.#isNested = !this.#isProse && (margin > 0 || count('{') > count('}'));
    const host = this.#isNested ? head.findLast((line) => indentOf(line) === '' && pairsOf(line).length > 0) : '';
    this.#host = new Set(pairsOf(host ?? '').filter((pair) => !oldPairs.has(pair)));
  }

  /** Whether this is all that stands outside the markers of `code`. */
  surrounds(code: string): boolean {
    const keys = (parts: string[][]): string => JSON.stringify(parts.map((part) => this.#keys(part)));
    return keys(frameOf(code).map(linesOf)) === keys(this.#parts);
  }

  /** The first line outside the markers of `code` that is not the next of the frozen lines. */
  strayLine(code: string): string | undefined {
    const frozen = this.#keys(this.#parts.flat());
    let next = 0;
    return frameOf(code)
      .flatMap(linesOf)
      .find((line) => this.#key(line) && !isPlaceholder(line) && !(next = frozen.indexOf(this.#key(line), next) + 1));
  }

  /** What lies between the frozen lines, where `lines` holds them all. */
  cut(lines: string[]): Bodies | undefined {
    const spans = this.#parts.map((_, index) => this.#find(lines, index));
    const bodies = spans.slice(1).map((after, index) => {
      const before = spans[index];
      return before && after && before.end <= after.start ? textOf(lines.slice(before.end, after.start)) : undefined;
    });
    return bodies.includes(undefined) ? undefined : bodies;
  }

  /** `lines` as the only block that they can be meant for. One at the top level may come with one side of its frame. */
  lone(lines: string[], asked: number | undefined): Bodies | undefined {
    const count = this.#parts.length - 1;
    const [before, after] = count === 1 && !this.#isNested ? [0, 1].map((index) => this.#find(lines, index)) : [];
    const isTelling = this.#keys(this.#parts[1] ?? []).some((key) => this.#telling.has(key));
    const body = textOf(lines.slice(before?.end, isTelling ? after?.start : undefined));
    if (count > 1 && asked === undefined) return undefined;
    return Array.from({ length: count }, (_, index) => (index === (asked ?? 0) ? body : undefined));
  }

  /** The bodies, unless they repeat frozen text, which would then stand in the file twice. */
  ifApart(bodies: Bodies | undefined): Bodies | undefined {
    const lines = bodies?.flatMap((body) => linesOf(body ?? '')) ?? [];
    return this.#hasHost(lines) || this.#keys(lines).some((key) => this.#telling.has(key)) ? undefined : bodies;
  }

  /** Whether `code` is meant as the whole file, though it may change any line of it. */
  isWhole(code: string): boolean {
    const [lines, outside] = [linesOf(code), frameOf(code).map(linesOf)];
    if (outside.flat().some((line) => isPlaceholder(line) && !this.#parts.flat().includes(line))) return false;
    const isFilled = (part: string[] = []): boolean => this.#keys(part).length > 0;
    const isAround = this.#parts.every((part, index) => isFilled(outside[index]) || !isFilled(part));
    if (outside.length === this.#parts.length && isAround) return true;
    if (this.#host.size > 0) return this.#hasHost(lines);
    const repeated = new Set(this.#keys(lines).filter((key) => this.#telling.has(key)));
    return repeated.size > 0 && 2 * repeated.size >= this.#telling.size;
  }

  #hasHost(lines: string[]): boolean {
    return lines.some(
      (line) => /^\S/.test(line) && this.#key(line) && pairsOf(line).some((pair) => this.#host.has(pair)),
    );
  }

  /** The lines that repeat one part of the frame. The first part must start them, and the last must end them. */
  #find(lines: string[], index: number): Span | undefined {
    const part = this.#parts[index] ?? [];
    const [isFirst, isLast] = [index === 0, index === this.#parts.length - 1];
    const filled = lines.flatMap((line, at) => (this.#key(line) ? [at] : []));
    const [keys, wanted] = [this.#keys(lines), this.#keys(part)];
    const places = isFirst ? [0] : isLast ? [keys.length - wanted.length] : runsOf(keys, wanted);
    const [first = -1] = places;
    if (places.length !== 1 || first < 0 || wanted.some((key, at) => keys[first + at] !== key)) return undefined;

    let start = filled[first] ?? lines.length;
    let end = wanted.length > 0 ? (filled[first + wanted.length - 1] ?? 0) + 1 : 0;
    // The part's blank lines and comments next to a block are not the block's.
    for (const line of part.slice(part.findLastIndex((line) => this.#key(line)) + 1))
      if (lines[end]?.trim() === line.trim()) end++;
    for (const line of part
      .slice(0, wanted.length > 0 ? part.findIndex((line) => this.#key(line)) : undefined)
      .reverse())
      if (lines[start - 1]?.trim() === line.trim()) start--;
    return { start, end };
  }

  /** What a line is compared by. It is empty for a blank line and for a comment. */
  #key(line: string): string {
    return !this.#isProse && COMMENT.test(line) ? '' : line.replace(/\s+/g, '');
  }

  #keys(lines: string[]): string[] {
    return lines.map((line) => this.#key(line)).filter(Boolean);
  }
}

function pairsOf(line: string): string[] {
  const words = line.match(/\w+/g) ?? [];
  return words.slice(1).map((word, index) => `${words[index]} ${word}`);
}
