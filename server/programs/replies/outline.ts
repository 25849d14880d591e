import type { Span } from '../blocks.ts';
import { codeTokens, endOf, nesting, type Token } from '../lexer.ts';
import { languageOf } from '../program.ts';
import { isScript } from '../syntax.ts';

/** A top-level statement. Its span runs from its first token to its last. */
export interface Statement extends Span {
  /** `function` also stands for classes and types, and `export` for a list of exports. */
  kind: 'import' | 'export' | 'function' | 'variable' | 'other';
  /** The names that it defines. */
  names: string[];
  exported: boolean;
  /** Its tokens, joined by spaces. */
  code: string;
  words: Set<string>;
  /** The comments and blank lines above it. All leads and texts together are the whole file. */
  lead: string;
  text: string;
}

const CONTINUES = /^(?:else|elif|except|finally|catch|where)$/;
const PREFIX = /^(?:@|template$)/;
const IMPORT = /^(?:import|from|use|using|package|# include) |^(?:const|let|var) [^=]*= require \(/;
const EXPORT_LIST = /^(?:export \{|export default \w+(?: ;)?$|(?:module \. )?exports [.=])/;
const KEYWORD =
  /^(?:(?:export|default|async|declare|abstract|pub|unsafe) )*(?:(?:const (?=fn|enum))?(?:function(?: \*)?|def|class|interface|type|enum|struct|trait|fn|func(?: \([^)]*\))?) ([\w$]+)|(?:const|let|var|static(?= \w+ :)) (?:([\w$]+)|[[{]([^=]*)))/;

/** The top-level statements of a file, told by brackets and the margin alone, so that broken code has them too. */
export function outline(path: string, text: string): Statement[] {
  const groups: Token[][] = [];
  let [depth, lineStart] = [0, ''];
  for (const token of codeTokens(path, text)) {
    if (depth <= 0 && token.leads) {
      const atMargin = token.start === 0 || text[token.start - 1] === '\n';
      const begins = token.kind === 'symbol' ? /^[@#]$/.test(token.text) : !CONTINUES.test(token.text);
      const dangling = PREFIX.test(lineStart) || /^[=,\\]$|^=>$/.test(groups.at(-1)?.at(-1)?.text ?? '');
      if (atMargin && begins && !dangling) groups.push([]);
      lineStart = text.startsWith('#[', token.start) ? '@' : token.text;
    }
    if (groups.length === 0) groups.push([]);
    groups.at(-1)?.push(token);
    depth = Math.max(0, depth + nesting(token));
  }

  let from = 0;
  return groups.map((tokens, index) => {
    const last = tokens.at(-1);
    const [start, end] = [tokens[0]?.start ?? 0, last ? endOf(last) : 0];
    const to = index === groups.length - 1 ? text.length : text.indexOf('\n', end) + 1;
    const code = tokens.map((token) => token.text).join(' ');
    const words = new Set(tokens.flatMap((token) => wordsIn(token, path)));
    const parts = { lead: text.slice(from, start), text: text.slice(start, to) };
    from = to;
    return { start, end, code, words, exported: /^(?:export|pub) /.test(code), ...parts, ...meaningOf(path, code) };
  });
}

function wordsIn({ kind, text }: Token, path: string): string[] {
  if (kind === 'word') return [text];
  // Python's f-strings hold code.
  return kind === 'string' && languageOf(path) === 'python' ? (text.match(/(?<=\{)\w+/g) ?? []) : [];
}

function meaningOf(path: string, code: string): Pick<Statement, 'kind' | 'names'> {
  if (languageOf(path) === 'text') return { kind: 'other', names: [] };
  const start = code.slice(0, 1000);
  if (IMPORT.test(start)) {
    const bound = start.replace(/^from .*? import /, '').match(/(?<![\w$])[\w$]+(?= [,}=)]| from |$)/g);
    return { kind: 'import', names: start.startsWith('package') ? [] : (bound ?? []) };
  }
  if (EXPORT_LIST.test(start)) return { kind: 'export', names: [] };
  const head = start.replace(/^(?:@.*? (?=(?:async )?def |class )|(?:# \[.*?\] )+|template <.*?> )/, '');
  if (languageOf(path) === 'cpp') {
    const [, name, after] = /^(?:# define (?=\w)|\w[\w :<>,*&]*? )(\w+) (?:([(={[;])|\d)/.exec(head) ?? [];
    return name
      ? { kind: after === '(' || after === '{' ? 'function' : 'variable', names: [name] }
      : { kind: 'other', names: [] };
  }
  const [, declared, variable, pattern] = KEYWORD.exec(head) ?? [];
  if (declared) return { kind: 'function', names: [declared] };
  if (variable)
    return {
      kind: isScript(path) && /^[^=]*= (?:function |(?:\w+|\([^)]*\)[^=]*) => )/.test(head) ? 'function' : 'variable',
      names: [variable],
    };
  const assigned = languageOf(path) === 'python' ? /^(?!try )(\w+(?: , \w+)*) [=:] /.exec(head)?.[1] : undefined;
  const names = (pattern ?? assigned)?.match(/[\w$]+/g);
  return names ? { kind: 'variable', names } : { kind: 'other', names: [] };
}

export function namesIn(statements: Statement[]): Set<string> {
  return new Set(statements.flatMap(({ names }) => names));
}

export function definesAny({ kind, names }: Statement, wanted: Set<string>): boolean {
  return kind !== 'import' && names.some((name) => wanted.has(name));
}

export function textOf(statements: Statement[]): string {
  return statements.map(({ lead, text }) => lead + (text.endsWith('\n') ? text : `${text}\n`)).join('');
}
