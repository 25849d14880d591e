import { LRUCache } from 'lru-cache';
import { type Language, languageOf } from './program.ts';

export interface Token {
  kind: 'comment' | 'string' | 'word' | 'symbol';
  text: string;
  start: number;
  /** No code stands before it on its line. */
  leads: boolean;
}

/** Every pattern also matches unclosed text, so that broken programs are read in one pass like any other. */
const SLASH_COMMENT = String.raw`//.*|/\*[^]*?(?:\*/|$)`;
const quoted = (quote: string): string => String.raw`${quote}(?:[^${quote}\\\n]+|\\\r?[^])*${quote}?`;
const QUOTED = `${quoted('"')}|${quoted("'")}`;
const WORD = String.raw`\.?\d(?:[eEpP][+-]\d|\.(?!\.)|'(?=\d)|\w)*|[\w$\u00aa-\u1fff\u2070-\ufefe]+`;
const SYMBOL = String.raw`\.\.\.?|[=!]==|[=-]>|::|\+\+|--|\?\.(?!\d)|(?:>>>?|<<|\*\*|//|&&|\|\||\?\?|[-+*/%&|^<>=!:])=?|\S`;

function dialect(comment: string, string: string): RegExp {
  return new RegExp(`(?:(${comment})|(${string})|(${WORD})|${SYMBOL})`, 'g');
}

const SCRIPT = dialect(SLASH_COMMENT, QUOTED);
const DIALECTS: Record<Language, RegExp> = {
  typescript: SCRIPT,
  javascript: SCRIPT,
  python: dialect('#.*', String.raw`(?<quotes>"""|''')(?:\\[^]?|[^\\])*?(?:\k<quotes>|$)|${QUOTED}`),
  cpp: dialect(SLASH_COMMENT, String.raw`R"(?<tag>\w{0,16})\([^]*?(?:\)\k<tag>"|$)|${QUOTED}`),
  rust: dialect(
    SLASH_COMMENT,
    String.raw`b?r(?<hashes>#{0,16})"[^]*?(?:"\k<hashes>|$)|"(?:[^"\\]+|\\[^])*"?|'(?:\\.[\w{}]{0,9}|[^'\\])'`,
  ),
  go: dialect(SLASH_COMMENT, `\`[^\`]*\`?|${QUOTED}`),
  text: dialect('(?!)', '(?!)'),
};

const TEMPLATE_TEXT = /[`}](?:[^`\\$]+|\\[^]|\$(?!\{))*(?:`|\$\{)?/y;
const REGEX = /\/(?:[^/\\[\n]+|\\.|\[(?:[^\]\\\n]+|\\.)*\]?)*\/?\w*/y;
const BEFORE_OPERAND = /^(?:return|typeof|case|in|of|do|else|void|yield|await|throw|delete)$/;

/** Several checks of a new program read its tokens. Kept for longer, they would cost the collector more than they save. */
const recent = new LRUCache<string, { pattern: RegExp; tokens: readonly Token[] }>({
  max: 4,
  maxSize: 2 ** 17,
  sizeCalculation: (_, text) => text.length + 1,
});

/** Cuts source text into tokens, comments among them. It never fails, whatever the text. */
export function lex(path: string, text: string): readonly Readonly<Token>[] {
  const pattern = DIALECTS[languageOf(path)];
  const known = recent.get(text);
  const tokens = known?.pattern === pattern ? known.tokens : scan(pattern, text);
  recent.set(text, { pattern, tokens });
  return tokens;
}

function scan(pattern: RegExp, text: string): Token[] {
  const script = pattern === SCRIPT ? new ScriptState(text) : undefined;
  const tokens: Token[] = [];
  let lineEnd = -1;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const kind = match[1] ? 'comment' : match[2] ? 'string' : match.at(-1) ? 'word' : 'symbol';
    const token: Token = { kind, text: match[0], start: match.index, leads: match.index > lineEnd };
    tokens.push(token);
    if (kind === 'comment') continue;
    script?.read(token);
    pattern.lastIndex = endOf(token);
    if (pattern.lastIndex > lineEnd) lineEnd = text.indexOf('\n', pattern.lastIndex) >>> 0;
  }
  return tokens;
}

export function codeTokens(path: string, text: string): Token[] {
  return lex(path, text).filter(({ kind }) => kind !== 'comment');
}

export function endOf(token: Token): number {
  return token.start + token.text.length;
}

/** 1 for a token that opens a bracket or a template's `${`, -1 for one that closes it, and 0 otherwise. */
export function nesting({ kind, text }: Token): number {
  if (kind === 'string') return Number(/^[`}]/.test(text) && text.endsWith('${')) - Number(text.startsWith('}'));
  return Number(text === '(' || text === '[' || text === '{') - Number(text === ')' || text === ']' || text === '}');
}

/** In JavaScript, what `/` and `}` begin depends on what came before. */
class ScriptState {
  /** For each open bracket: the token before a `(`, or `${` for a template's. */
  readonly #open: string[] = [];
  readonly #text: string;
  #previous = '';
  #afterOperand = false;

  constructor(text: string) {
    this.#text = text;
  }

  /** Widens a token that turns out to begin a regular expression or template text. */
  read(token: Token): void {
    const first = token.text;
    const opener = token.kind === 'symbol' && nesting(token) < 0 ? this.#open.pop() : undefined;
    if (first === '`' || (first === '}' && opener === '${')) this.#widen(token, TEMPLATE_TEXT);
    else if (first.startsWith('/') && !this.#afterOperand) this.#widen(token, REGEX);

    if (token.kind === 'string') {
      this.#afterOperand = !token.text.endsWith('${');
      if (!this.#afterOperand) this.#open.push('${');
    } else if (token.kind === 'word') this.#afterOperand = this.#previous === '.' || !BEFORE_OPERAND.test(first);
    else if (first === ')') this.#afterOperand = opener !== 'if' && opener !== 'while' && opener !== 'for';
    else if (first !== '!' && first !== '++' && first !== '--') {
      this.#afterOperand = first === ']';
      if (nesting(token) > 0) this.#open.push(this.#previous);
    }
    this.#previous = first;
  }

  #widen(token: Token, pattern: RegExp): void {
    pattern.lastIndex = token.start;
    token.text = pattern.exec(this.#text)?.[0] ?? token.text;
    token.kind = 'string';
  }
}

/** The number of the line that holds `offset`, from 1. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}
