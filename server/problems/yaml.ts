import { type Document, isNode, Lexer, LineCounter, parseDocument, Parser } from 'yaml';
import { clean, clip, messageOf } from '../../worker/text.ts';
import { Refusal } from '../errors.ts';
import { megabytes, PROBLEM_LIMITS, tooLarge } from './limits.ts';

/** A YAML or JSON file, read. */
export interface Settings {
  /** Plain JSON data, but for numbers that are not finite. */
  value: unknown;
  /** `file:line` of a field, or of the nearest field round it that is there. */
  placeOf(path: readonly PropertyKey[]): string;
}

const { yamlAliases, yamlBytes, yamlDepth, yamlValues } = PROBLEM_LIMITS;
const MOVE_DATA = 'Put large data in a file under data/.';

const QUOTE = 'Put text that holds ": " or starts with a symbol in quotes, and line up the keys of a section.';

const FIXES: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Keep one of them.',
  MULTIPLE_DOCS: 'Keep one document: remove the line of three dashes.',
  BLOCK_AS_IMPLICIT_KEY: QUOTE,
  MULTILINE_IMPLICIT_KEY:
    'Write each setting as "key: value", with a space, and indent text that runs over several lines.',
  BAD_SCALAR_START: QUOTE,
  BAD_DQ_ESCAPE: 'Write a backslash twice, or use single quotes.',
};

/** Building a document recurses, and compares each key with the others; so its size is checked on its tokens first. */
function checkSize(file: string, text: string): void {
  const parser = new Parser();
  let values = 0;
  for (const token of new Lexer().lex(text)) {
    Array.from(parser.next(token));
    if (parser.stack.length > yamlDepth + 2) throw tooLarge(file, `${yamlDepth} levels of nesting`, 'Flatten it.');
    if (/^[-,:?]$/.test(token) && ++values > yamlValues) throw tooLarge(file, `${yamlValues} values`, MOVE_DATA);
  }
}

/** Aliases can nest a value deeper than its text does, or inside itself. */
function plain(file: string, value: unknown, depth = 0): unknown {
  if (typeof value === 'string') return clean(value);
  if (typeof value !== 'object' || value === null) return value;
  if (depth > yamlDepth) throw tooLarge(file, `${yamlDepth} levels of nesting`, 'Flatten it, and check its aliases.');
  if (Array.isArray(value)) return value.map((item) => plain(file, item, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [clean(key), plain(file, item, depth + 1)]));
}

function dataOf(file: string, document: Document): unknown {
  try {
    return document.toJS({ maxAliasCount: yamlAliases });
  } catch (error) {
    if (messageOf(error).startsWith('Excessive')) throw tooLarge(file, `${yamlAliases} aliases`, 'Use fewer.');
    throw new Refusal(`${file}: ${clip(messageOf(error), 200)}. Put text that starts with * in quotes.`);
  }
}

function offsetOf(document: Document, path: readonly PropertyKey[]): number | undefined {
  if (path.length === 0) return undefined;
  const node = document.getIn(path, true);
  return isNode(node) ? node.range?.[0] : offsetOf(document, path.slice(0, -1));
}

/** Undoes what pasting brings along: no-break spaces round keys, a code fence, comments in JSON. Lines keep their numbers. */
function asMeant(file: string, source: string): string {
  const text = source
    .replace(/^[ \u00A0]*(?:-[ \u00A0]|[\w"]+:\u00A0)?/gm, (start) => start.replaceAll('\u00A0', ' '))
    .replace(/^```\w*$/gm, '');
  return file.endsWith('.json') ? text.replace(/^[ \t]*\/\/.*/gm, '') : text;
}

/** Python's reader lets text in quotes go on at the left margin. */
function withQuotesIndented(text: string): string {
  return text.replace(/^( *)\w+: +"[^"\\]*(?:\\.[^"\\]*)*"/gms, (setting, indent: string) =>
    setting.replaceAll('\n', `\n ${indent.slice(0, 16)}`),
  );
}

/** Reads YAML, or JSON as the YAML that it also is. `lenient` takes what Python's reader takes, such as a key twice. */
export function readSettings(file: string, source: string, { lenient = false } = {}): Settings {
  if (Buffer.byteLength(source) > yamlBytes) throw tooLarge(file, megabytes(yamlBytes), MOVE_DATA);
  const meant = asMeant(file, source);
  const text = lenient ? withQuotesIndented(meant) : meant;
  checkSize(file, text);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    lineCounter,
    merge: true,
    prettyErrors: false,
    resolveKnownTags: false,
    stringKeys: true,
    uniqueKeys: !lenient,
    logLevel: 'error',
  });
  const at = (offset?: number): string => (offset === undefined ? file : `${file}:${lineCounter.linePos(offset).line}`);
  const [error] = document.errors;
  if (error) {
    const cause = error.code === 'MULTIPLE_DOCS' ? 'There is a second document' : clip(error.message, 200);
    const fix = FIXES[error.code] ?? 'Check the indentation, quotes, commas and brackets there and just above.';
    throw new Refusal(`${at(error.pos[0])}: ${cause}. ${fix}`);
  }
  return { value: plain(file, dataOf(file, document)), placeOf: (path) => at(offsetOf(document, path)) };
}
