import { endOf, lex } from '../lexer.ts';
import { languageOf } from '../program.ts';
import { isBlank, shift } from './lines.ts';

export interface Fence {
  lines: string[];
  /** The text near it that may name its file, nearest first. */
  labels: string[];
  tag: string;
  /** The line that closed it may instead have opened a fence within it. */
  ambiguous?: boolean;
}

/** A line of three or more backticks or tildes. */
export interface FenceLine {
  mark: string;
  margin: string;
  info: string;
}

export const NOT_CODE = /^(?:sh|bash|shell|console|json|yaml|text|txt|plaintext|output|markdown|md|math|latex|diff)$/;

const FENCE = /^(\s*)(`{3,}(?!`)|~{3,}(?!~))([^`]*)$/;
const AFTER_CODE = /^([^`]*[;})])```\s*$/;

/** Deeper nesting than this is not told apart, which keeps the work linear. */
const MOST_NESTED = 20;

export function fenceLine(line: string): FenceLine | undefined {
  const [, margin = '', mark, info = ''] = FENCE.exec(line) ?? [];
  return mark ? { mark, margin, info: info.trim() } : undefined;
}

export const isFenceLine = (line: string): boolean => FENCE.test(line);

export const mayCloseFence = (line: string): boolean => isFenceLine(line) || AFTER_CODE.test(line);

/** For each line, whether it starts within a string or a comment. None does where the language is unknown. */
export function quotedLines(path: string, lines: string[]): boolean[] {
  // A fence's own backticks would open a string in JavaScript and Go.
  const code = lines.map((line) => (isFenceLine(line) ? '' : line));
  const tokens = languageOf(path) === 'text' ? [] : lex(path, `${code.join('\n')}\n`);
  let [start, next] = [0, 0];
  return code.map((line) => {
    let token = tokens[next];
    while (token && endOf(token) <= start) token = tokens[++next];
    const isQuoted = token !== undefined && token.start < start;
    start += line.length + 1;
    return isQuoted;
  });
}

/** A fence whose end is not yet known. Models nest fences of one length, which Markdown itself cannot read. */
export class OpenFence implements Fence {
  readonly lines: string[] = [];
  readonly tag: string;
  /** This fence, and those that are open within it. */
  readonly #nested: FenceLine[];
  /** The file whose language its code is in, if that language is known. */
  readonly #path: string | undefined;
  #quoted: boolean[] = [];

  constructor(
    readonly opener: FenceLine,
    readonly labels: string[],
    path: string,
    /** The reply's lines, and the index of the first one inside the fence. */
    private readonly reply: { lines: string[]; from: number },
  ) {
    this.tag = /^[\w+#]*/.exec(opener.info.toLowerCase())?.[0] ?? '';
    this.#nested = [opener];
    this.#path = languageOf(path) === 'text' || NOT_CODE.test(this.tag) ? undefined : path;
  }

  /** Whether its next line starts within a string or a comment. */
  get isQuoted(): boolean {
    const [{ lines, from }, { length }] = [this.reply, this.lines];
    if (this.#path && length >= this.#quoted.length)
      this.#quoted = quotedLines(this.#path, lines.slice(from, from + 2 * length + 1));
    return this.#quoted[length] ?? false;
  }

  /** Takes the next line, and says whether it closed the fence. `isLast` means that no later line could. */
  take(line: string, isLast: boolean): boolean {
    const code = this.opener.mark === '```' && (this.#path || isLast) ? AFTER_CODE.exec(line)?.[1] : undefined;
    const found = code ? this.opener : fenceLine(line);
    const counts = found?.mark.startsWith(this.opener.mark) && (isLast || !this.isQuoted);
    if (found && counts) this.#nest(code ? { ...found, info: '' } : found, isLast);
    const isClosed = this.#nested.length === 0;
    if (!isClosed || code) this.lines.push(isClosed && code ? code : line);
    return isClosed;
  }

  /** The closed fence. `next` opens the one after it. */
  closed(next: FenceLine | undefined): Fence {
    const { lines, labels, tag, opener } = this;
    const ambiguous = !this.#path && next?.info === '';
    // A fence in a list item is indented, and so is its code.
    const isIndented = lines.every((line) => isBlank(line) || line.startsWith(opener.margin));
    return { lines: isIndented ? shift(lines, opener.margin, '') : lines, labels, tag, ambiguous };
  }

  /** A line opens an inner fence if it has a tag, or if it is longer or further in than the fence around it. */
  #nest(line: FenceLine, isLast: boolean): void {
    const nested = this.#nested;
    const twin = nested.findLastIndex(({ mark, margin }) => mark === line.mark && margin === line.margin);
    const { mark, margin } = nested.at(-1) ?? this.opener;
    const closes = isLast || (line.mark === mark && line.margin.length < margin.length);
    if (line.info === '' && twin >= 0) nested.length = twin;
    else if (line.info === '' && closes) nested.pop();
    else if (nested.length < MOST_NESTED) nested.push(line);
  }
}
