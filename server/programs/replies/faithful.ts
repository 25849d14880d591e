import { codeTokens } from '../lexer.ts';
import { languageOf } from '../program.ts';
import { isScript } from '../syntax.ts';
import type { File } from './frame.ts';
import { withoutExamples } from './merge.ts';
import { definesAny, namesIn, outline, type Statement } from './outline.ts';

interface Placing extends File {
  /** The statements that lie wholly outside the blocks. */
  frozen: Statement[];
  /** Whether a block lies within a statement, so that nothing can move into it. */
  isNested: boolean;
}

/** Whether placing the statements of a rewrite by their names lost nothing that its blocks need, and added no fault. */
export function isFaithful({ path, text, frozen, isNested }: Placing, given: Statement[], child: string): boolean {
  const clashes = (source: string): boolean => importsClash(path, outline(path, source));
  if (given.some(({ kind }) => kind === 'import') && clashes(child) && !clashes(text)) return false;
  if (isScript(path) || languageOf(path) === 'python')
    return !isNested || !losesNewWord(path, text, withoutExamples(given, []), child);

  // In the other languages a statement may matter though nothing names it, so only a change to a frozen one may be lost.
  const statements = outline(path, child);
  const [written, kept, fixed] = [codesOf(given), codesOf(statements), codesOf(frozen)];
  const changed = namesIn(frozen.filter(({ kind, code }) => kind !== 'import' && !written.has(code)));
  const tokens = statements.map(({ code }) => code).join(' ');
  if (!given.every((one) => kept.has(one.code) || definesAny(one, changed) || tokens.includes(one.code))) return false;
  // Nor may one come back into a whole program.
  return !namesIn(given).has('main') || statements.every(({ code }) => written.has(code) || fixed.has(code));
}

const codesOf = (statements: Statement[]): Set<string> => new Set(statements.map(({ code }) => code));

/** The child uses a word that is new, and the rewrite has it in a place that was dropped too: an import or a helper. */
function losesNewWord(path: string, parent: string, given: Statement[], child: string): boolean {
  const countsIn = (text: string): Map<string, number> => {
    const counts = new Map<string, number>();
    for (const token of codeTokens(path, text))
      if (token.kind === 'word') counts.set(token.text, (counts.get(token.text) ?? 0) + 1);
    return counts;
  };
  const [known, written] = [countsIn(parent), countsIn(given.map(({ text }) => text).join('\n'))];
  return [...countsIn(child)].some(([word, count]) => !known.has(word) && count < (written.get(word) ?? 0));
}

/** Only C++ and Python may import a name twice, and Go takes imports only above all else. */
function importsClash(path: string, statements: Statement[]): boolean {
  const language = languageOf(path);
  if (language === 'cpp' || language === 'python') return false;
  const imports = statements.filter(({ kind }) => kind === 'import');
  if (language === 'go' && imports.at(-1) !== statements[imports.length - 1]) return true;
  const bound = imports.flatMap(({ names, code }) =>
    isScript(path) ? names : (code.match(/"[^"]*"|\b(?!self|_ )\w+(?= [,;}])/g) ?? []),
  );
  return new Set(bound).size < bound.length;
}
