import { isProse } from '../../../worker/prose.ts';
import { blocksOf, editableSpans, hasBlocks } from '../blocks.ts';
import { tokensOf } from '../fingerprint.ts';
import { languageOf, type Program, sourcesOf, withFile } from '../program.ts';
import { type Fence, NOT_CODE, quotedLines } from './fence.ts';
import type { File, Scope } from './frame.ts';
import { entryNames } from './merge.ts';
import { definesAny, namesIn, outline, type Statement } from './outline.ts';
import { importsIn, newPathIn, onlyPath, pathIn } from './paths.ts';
import { layoutOf, splice } from './splice.ts';
import { ambiguousFences, Unusable } from './unusable.ts';

/** Only the last fences of a reply are read. */
const MOST_FENCES = 24;

const PROSE_TAG = /^(?:|text|txt|plain|plaintext|markdown|md|prompt)$/;
const SHELL_TAG = /^(?:sh|bash|shell|console|output)$/;

interface Piece extends Pick<Fence, 'tag' | 'ambiguous'> {
  path: string;
  code: string;
  /** The reply itself says that this is its file. */
  named: boolean;
}

/** The file that a reply is about, unless it says otherwise. */
export function usualPath(parent: Program, { enforceBlocks, block }: Scope): string {
  const spans = editableSpans(parent, enforceBlocks);
  return block?.path ?? [parent.entry, ...Object.keys(spans)].find((path) => spans[path]?.length) ?? parent.entry;
}

/** The parent with the code of a reply's fences in it, or undefined if they hold none. Throws `Unusable`. */
export function applyRewrite(fences: Fence[], parent: Program, scope: Scope): Program | undefined {
  const spans = editableSpans(parent, scope.enforceBlocks);
  const open = Object.keys(spans).filter((path) => spans[path]?.length);
  const usual = usualPath(parent, scope);
  const imports = scope.enforceBlocks && hasBlocks(parent) ? [] : importsIn(fences.flatMap(({ lines }) => lines));
  const pieces = fences.slice(-MOST_FENCES).flatMap((fence) => pieceOf(fence, parent, usual, imports, scope) ?? []);
  if (pieces.length === 0) return undefined;

  const paths = [...new Set(pieces.map(({ path }) => path))].filter((path) => spans[path]?.length !== 0);
  if (paths.length === 0) throw new Unusable('frozen', `Only the evolve blocks of ${open.join(', ')} may change.`);

  const rewrites = paths.map((path) => {
    const file = { path, text: parent.files[path] ?? '' };
    const own = pieces.filter((piece) => piece.path === path);
    const codes = own.map(({ code }) => code);
    if (languageOf(path) === 'text') {
      const { code, named } = sole(file, own);
      return { file, chosen: [code], spare: [], placed: named || path === usual };
    }
    if (own.some(({ code, ambiguous }) => ambiguous && quotedLines(path, code.split('\n')).at(-1)))
      throw ambiguousFences();
    const { chosen, fits } = pieces.length === 1 ? { chosen: codes, fits: true } : choose(file, codes);
    const spare = codes.filter((code) => !chosen.includes(code)).flatMap((code) => definitionsIn(path, code));
    return { file, chosen, spare, placed: fits || own.some(({ named }) => named) };
  });
  // Beside code that has a place, code that has none is an example of its use.
  const wanted = rewrites.some(({ placed }) => placed) ? rewrites.filter(({ placed }) => placed) : rewrites;
  return wanted.reduce((program, { file: { path, text }, chosen, spare }) => {
    const rewritten = chosen.reduce((sofar, code) => splice({ path, text: sofar }, code, scope, spare), text);
    return withFile(program, path, rewritten);
  }, parent);
}

/** The code of a fence and its file: the one that it is labelled with, or else the one that has its definitions. */
function pieceOf(fence: Fence, parent: Program, usual: string, imports: string[], scope: Scope): Piece | undefined {
  const { lines, labels, tag, ambiguous } = fence;
  const [[first = ''], [info = '', above = '']] = [lines, labels];
  const startsWithPath = onlyPath(first) === first.trim() && pathIn([first], parent) !== undefined;
  const code = `${lines.slice(Number(startsWithPath)).join('\n')}\n`;
  const shared = (path: string): number => {
    const names = namesIn(outline(path, parent.files[path] ?? '').filter(({ kind }) => kind !== 'import'));
    return outline(path, code).filter((statement) => definesAny(statement, names)).length;
  };

  const known = pathIn([info, ...[above, first].filter(onlyPath)], parent);
  // A first line such as `#include <math.h>` or `console.log` only looks like a path.
  const named = scope.isEditable
    ? (newPathIn([above], parent, imports, scope) ?? known)
    : (known ?? newPathIn([above, first], parent, imports, scope));
  const guesses = named
    ? [named]
    : [...new Set([pathIn(labels, parent) ?? usual, usual, ...sourcesOf(parent).map(([path]) => path)])];
  const counts = guesses.length > 1 ? guesses.map(shared) : [0];
  const path = guesses[counts.indexOf(Math.max(...counts))] ?? usual;
  const isCode = !NOT_CODE.test(tag) || languageOf(path) === 'text' || blocksOf(code).length > 0 || shared(path) > 0;
  return isCode ? { path, code, tag, ambiguous, named: named !== undefined } : undefined;
}

/** Where no definitions tell a file's new text from an example, the reply itself must single out one fence. */
function sole({ path, text }: File, pieces: Piece[]): Piece {
  const isMarked = ({ code }: Piece): boolean => blocksOf(code).length > 0;
  const isExample = ({ tag }: Piece): boolean =>
    isProse(path) ? !PROSE_TAG.test(tag) : SHELL_TAG.test(tag) && !path.endsWith('sh');
  const signs: ((piece: Piece) => boolean)[] = [
    ({ code }) => code.trim() !== text.trim(),
    isMarked,
    ({ named }) => named,
    ({ tag }) => !isProse(path) && path.endsWith(`.${tag}`),
  ];
  const left = signs.reduce(
    (some, sign) => (some.some(sign) ? some.filter(sign) : some),
    pieces.filter((piece) => piece.named || isMarked(piece) || !isExample(piece)),
  );
  // Of several versions with markers, the earlier ones are drafts.
  const last = left.length === 1 || left.every(isMarked) ? left.at(-1) : undefined;
  if (!last || pieces.some(({ ambiguous }) => ambiguous)) throw ambiguousFences();
  return last;
}

/**
 * Which of the fences for one file are its new code: the last that defines all its entry points, or else each that
 * defines part of it, or else the last that looks like code. One that only quotes the parent counts last.
 */
function choose(file: File, codes: string[]): { chosen: string[]; fits: boolean } {
  const { blocks, frame } = layoutOf(file);
  const old = blocks.flatMap((block) => block.old);
  const hosts = namesIn(blocks.flatMap(({ host }) => host ?? []));
  const entries = [...entryNames(old, frame), ...hosts];
  const editable = new Set([...namesIn(old), ...hosts]);
  const tokens = (text: string): string => tokensOf(file.path, text).join(' ').replaceAll('export ', '').trim();
  const original = tokens(file.text);

  const ranked = codes.map((code) => {
    const statements = outline(file.path, code);
    const names = namesIn(statements.filter(({ kind }) => kind !== 'import'));
    const marked = blocksOf(code).length;
    const whole = marked === blocks.length || (entries.length > 0 && entries.every((name) => names.has(name)));
    const part = marked > 0 || statements.some((one) => definesAny(one, editable));
    const isUse = entries.some((name) => !names.has(name) && statements.some(({ words }) => words.has(name)));
    const rank = whole ? 4 : part ? 3 : isUse ? 0 : 1;
    return { code, rank: rank > 1 && original.includes(tokens(code)) ? 2 : rank };
  });
  const top = Math.max(...ranked.map(({ rank }) => rank));
  const best = ranked.filter(({ rank }) => rank === top).map(({ code }) => code);
  return { chosen: top === 3 ? best : best.slice(-1), fits: top > 1 };
}

/** The variables of a fence that also calls something belong to that example. */
function definitionsIn(path: string, code: string): Statement[] {
  const statements = outline(path, code);
  const isExample = statements.some(({ kind }) => kind === 'other');
  return statements.filter(({ kind }) => kind === 'function' || !isExample);
}
