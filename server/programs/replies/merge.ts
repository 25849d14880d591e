import { definesAny, namesIn, type Statement } from './outline.ts';

const SHOWS_OFF =
  /^(?:console \. \w+ \(|print \(|assert |if __name__ |if \( require \. main |for .*(?:console \. log|print) \()/;

/** The names that must stay defined: exports, what the frame uses, and in a file without exports what nothing calls. */
export function entryNames(editable: Statement[], frame: Statement[]): Set<string> {
  const all = [...editable, ...frame];
  const outside = wordsOf([...frame, ...editable.filter(({ kind }) => kind === 'export')]);
  const hasExports = all.some(({ kind, exported }) => exported || kind === 'export');
  const called = wordsOf(all.filter(({ kind }) => kind !== 'other'));
  const isEntry = ({ kind, exported }: Statement, name: string): boolean =>
    exported || outside.has(name) || (!hasExports && kind === 'function' && !name.startsWith('_') && !called.has(name));
  const definitions = editable.filter(({ kind }) => kind !== 'import');
  return new Set(definitions.flatMap((statement) => statement.names.filter((name) => isEntry(statement, name))));
}

/** Drops the example calls that models put after the code, with the variables that only they use. */
export function withoutExamples(given: Statement[], old: Statement[]): Statement[] {
  const shows = ({ code }: Statement): boolean => SHOWS_OFF.test(code.slice(0, 500));
  const end = given.findLastIndex(({ kind, exported }) => exported || kind === 'function') + 1;
  const [code, rest] = [given.slice(0, end), given.slice(end)];
  if (end === 0 || old.some(shows) || !rest.some(shows)) return given;
  const used = new Set([...wordsOf(code), ...namesIn(old)]);
  const [defined, variables] = [namesIn(code), namesIn(given.filter(({ kind }) => kind === 'variable'))];
  const isSetUp = (statement: Statement): boolean =>
    statement.names.some((name) => used.has(name)) ||
    (statement.kind === 'other' && [...statement.words].some((word) => variables.has(word) && defined.has(word)));
  const last = rest.findLastIndex((statement) => !shows(statement) && isSetUp(statement));
  return [
    ...code,
    ...rest.filter((statement, index) => statement.kind === 'export' || (index <= last && !shows(statement))),
  ];
}

/** Drops a function that is quoted as it was and then defined anew, since a module cannot hold both. */
export function withoutQuotes(given: Statement[], old: Statement[]): Statement[] {
  const bare = ({ code }: Statement): string => code.replace(/^export /, '');
  const isFunction = (one: Statement): boolean => bare(one).startsWith('function ') && one.code.endsWith('}');
  const quotes = new Set(old.filter(isFunction).map(bare));
  const renewed = namesIn(given.filter((one) => isFunction(one) && !quotes.has(bare(one))));
  return given.filter((one) => !(quotes.has(bare(one)) && definesAny(one, renewed)));
}

export interface Surroundings {
  /** What the block held before. */
  old: Statement[];
  /** The rest of the file, which stays. */
  frame: Statement[];
  /** Definitions from elsewhere in the reply. */
  spare: Statement[];
}

/**
 * Makes new code for a block whole. Models leave out the helpers that they did not change, forget `export`, and put
 * new helpers and imports outside the block; whatever the code needs and lacks is brought back.
 */
export function completed(given: Statement[], { old, frame, spare }: Surroundings): Statement[] {
  const defined = namesIn([...given, ...frame]);
  const entries = entryNames(old, frame);
  const hasExportList = given.some(({ kind }) => kind === 'export');
  const isPartial = [...entries].some((name) => !defined.has(name));
  const givenCode = new Set(given.map(({ code }) => code));
  const kept = new Set(
    old.filter(({ kind, names, code }) => {
      if (kind === 'export') return !hasExportList && !given.some(({ exported }) => exported);
      return isPartial && names.length === 0 && !givenCode.has(code) && !/^["']/.test(code);
    }),
  );

  // An import that binds no name, such as `#include`, cannot be seen to be unused.
  const present = new Set([...given, ...frame, ...kept].map(({ code }) => code));
  for (const one of spare) if (one.kind === 'import' && one.names.length === 0 && !present.has(one.code)) kept.add(one);

  const sources = new Map([...old, ...spare].flatMap((statement) => statement.names.map((name) => [name, statement])));
  const wanted = new Set([...entries, ...wordsOf([...given, ...kept])]);
  for (const name of wanted) {
    const source = defined.has(name) ? undefined : sources.get(name);
    if (!source || kept.has(source)) continue;
    kept.add(source);
    for (const word of source.words) wanted.add(word);
  }

  const exports = new Map(
    old.flatMap(({ names, text }) => names.map((name) => [name, /^export (?:default )?/.exec(text)?.[0]])),
  );
  const code = given.map((statement) => {
    const keyword = statement.exported || hasExportList ? undefined : exports.get(statement.names[0] ?? '');
    return keyword ? { ...statement, text: keyword + statement.text } : statement;
  });
  const givenNames = namesIn(given);
  const place = Math.max(
    0,
    old.findIndex((statement) => definesAny(statement, givenNames)),
  );
  const isKept = (statement: Statement): boolean => kept.has(statement);
  return [...old.slice(0, place).filter(isKept), ...spare.filter(isKept), ...code, ...old.slice(place).filter(isKept)];
}

/** The words that statements use, apart from their own names. */
function wordsOf(statements: Statement[]): Set<string> {
  return new Set(statements.flatMap(({ words, names }) => [...words].filter((word) => !names.includes(word))));
}
