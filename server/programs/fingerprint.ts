import { ARTIFACT_FILE } from '../../worker/job.ts';
import { hashOf } from '../hash.ts';
import { editableSpans } from './blocks.ts';
import { codeTokens, endOf, nesting, type Token } from './lexer.ts';
import { type Language, languageOf, type Program } from './program.ts';

/** Equal for two programs that differ only in comments and layout. */
export function fingerprint(program: Program): string {
  const files = Object.entries(program.files).map(([path, text]) =>
    JSON.stringify([path, path === ARTIFACT_FILE ? text : tokensOf(path, text)]),
  );
  return hashOf([program.entry, ...files.sort()].join('\n'));
}

/** The tokens of a file, without comments. Layout appears only where it has meaning, as a token of white space. */
export function tokensOf(path: string, text: string): string[] {
  const source = text.replaceAll('\r\n', '\n');
  const tokens = codeTokens(path, source);
  const layoutBefore = LAYOUTS[languageOf(path)](source);
  const texts: string[] = [];
  let previous: Token | undefined;
  for (const token of tokens) {
    const layout = layoutBefore(token, previous);
    if (layout) texts.push(layout);
    const joinsLines = token.text === '\\' && source[endOf(token)] === '\n' && languageOf(path) !== 'text';
    if (!joinsLines) texts.push(token.text);
    previous = token;
  }
  return texts;
}

/** Given each token of one file in turn, returns the layout before it that matters. */
type Layout = (source: string) => (token: Token, previous: Token | undefined) => string | false | undefined;

const startsLine = (token: Token, previous: Token | undefined): boolean => token.leads && previous?.text !== '\\';

/** A line break matters where it ends a statement that could have gone on. */
const script: Layout = () => (token, previous) => {
  if (!token.leads || !previous || token.text === '}' || token.text === ';') return undefined;
  if (/^(?:return|break|continue|yield|async)$/.test(previous.text)) return '\n';
  return /^(?:\+\+|--)$/.test(token.text) && (previous.kind !== 'symbol' || previous.text === ']') && '\n';
};

/** Each logical line starts with its depth of indentation, whatever the width of a level. */
const python: Layout = (source) => {
  const widths: number[] = [];
  let depth = 0;
  return (token, previous) => {
    const logical = depth <= 0 && startsLine(token, previous);
    depth += nesting(token);
    if (!logical) return undefined;
    const width = token.start - source.lastIndexOf('\n', token.start) - 1;
    while (width < (widths.at(-1) ?? 0)) widths.pop();
    const stray = width > (widths.at(-1) ?? 0) && previous?.text !== ':';
    if (width > (widths.at(-1) ?? 0)) widths.push(width);
    return `\n${'\t'.repeat(widths.length)}${stray ? ' ' : ''}`;
  };
};

/** A directive ends with its line, and `#define F (x)` is not `#define F(x)`. */
const cpp: Layout = () => {
  let inDirective = 0;
  return (token, previous) => {
    const ended = inDirective > 0 && startsLine(token, previous);
    if (startsLine(token, previous)) inDirective = Number(token.text === '#');
    else if (inDirective > 0) inDirective += 1;
    if (inDirective === 4 && token.text === '(' && previous && endOf(previous) < token.start) return ' ';
    return ended && '\n';
  };
};

const go: Layout = () => (token, previous) =>
  token.leads &&
  token.text !== '}' &&
  previous &&
  (previous.kind !== 'symbol' || /^(?:[)\]}]|\+\+|--)$/.test(previous.text)) &&
  '\n';

/** In a language that we do not know, only white space at the end of a line is sure to mean nothing. */
const text: Layout = (source) => (token, previous) =>
  source
    .slice(previous ? endOf(previous) : 0, token.start)
    .split('\n')
    .map((gap, index, gaps) => (index === gaps.length - 1 ? gap : ''))
    .join('\n');

const LAYOUTS: Record<Language, Layout> = {
  typescript: script,
  javascript: script,
  python,
  cpp,
  go,
  rust: () => () => undefined,
  text,
};

const SHINGLE = 4;
const SKETCH_SIZE = 256;

/** A bottom-k MinHash of the runs of four tokens in the editable text. It is exact for up to 256 different runs. */
export function sketch(program: Program, enforceBlocks = true): Uint32Array {
  const shingles = new Set<number>();
  for (const [path, spans] of Object.entries(editableSpans(program, enforceBlocks))) {
    for (const { start, end } of spans) {
      const hashes = tokensOf(path, program.files[path]?.slice(start, end) ?? '').map(hashOfToken);
      // Short runs at both ends give every token the same weight.
      for (let first = 1 - SHINGLE; first < hashes.length; first++) {
        let hash = 0;
        for (let at = first; at < first + SHINGLE; at++) hash = mix(hash, hashes[at] ?? 0);
        shingles.add(hash >>> 0);
      }
    }
  }
  return Uint32Array.from(shingles).sort().slice(0, SKETCH_SIZE);
}

/** Estimates the share of runs that two programs have in common: 1 for the same code, 0 for unrelated code. */
export function similarity(a: Uint32Array, b: Uint32Array): number {
  let [i, j, seen, shared] = [0, 0, 0, 0];
  for (; seen < SKETCH_SIZE && (i < a.length || j < b.length); seen++) {
    const [x, y] = [a[i] ?? Infinity, b[j] ?? Infinity];
    if (x === y) shared += 1;
    if (x <= y) i += 1;
    if (y <= x) j += 1;
  }
  return seen === 0 ? 1 : shared / seen;
}

function hashOfToken(token: string): number {
  let hash = 1;
  for (let at = 0; at < token.length; at++) hash = mix(hash, token.charCodeAt(at));
  return hash;
}

function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return product ^ (product >>> 15);
}
