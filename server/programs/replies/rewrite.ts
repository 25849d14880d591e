import { blocksOf, editableSpans, hasBlocks } from '../blocks.ts';
import { tokensOf } from '../fingerprint.ts';
import { languageOf, type Program, sourcesOf, withFile } from '../program.ts';
import { entryNames } from './merge.ts';
import { definesAny, namesIn, outline } from './outline.ts';
import { importsIn, newPathIn, onlyPath, pathIn } from './paths.ts';
import type { Fence } from './scan.ts';
import { type File, layoutOf, type Scope, splice } from './splice.ts';
import { Unusable } from './unusable.ts';

/** Only the last fences of a reply are read. */
const MOST_FENCES = 24;

const NOT_CODE = /^(?:sh|bash|shell|console|json|yaml|text|txt|plaintext|output|markdown|md|math|latex|diff)$/;

/** The parent with the code of a reply's fences in it, or undefined if they hold none. Throws `Unusable`. */
export function applyRewrite(fences: Fence[], parent: Program, scope: Scope): Program | undefined {
  const spans = editableSpans(parent, scope.enforceBlocks);
  const isOpen = (path: string): boolean => spans[path]?.length !== 0;
  const imports = scope.enforceBlocks && hasBlocks(parent) ? [] : importsIn(fences.flatMap(({ lines }) => lines));
  const names = new Map(
    sourcesOf(parent).map(([path, text]) => [
      path,
      namesIn(outline(path, text).filter(({ kind }) => kind !== 'import')),
    ]),
  );
  const usual = scope.block?.path ?? [parent.entry, ...names.keys()].find(isOpen) ?? parent.entry;

  const byPath = new Map<string, string[]>();
  for (const { lines, labels, tag } of fences.slice(-MOST_FENCES)) {
    const [first = ''] = lines;
    const code = `${lines.slice(onlyPath(first) === first.trim() && pathIn([first], parent) ? 1 : 0).join('\n')}\n`;
    const [info = '', above = ''] = labels;
    const named =
      pathIn([info, ...[above, first].filter(onlyPath)], parent) ?? newPathIn([above, first], parent, imports);
    const overlap = (path: string): number =>
      outline(path, code).filter((one) => definesAny(one, names.get(path) ?? new Set())).length;
    const guesses = [...new Set([pathIn(labels, parent) ?? usual, usual, ...names.keys()])];
    const overlaps = guesses.map(overlap);
    const path = named ?? guesses[overlaps.indexOf(Math.max(...overlaps))] ?? usual;
    const isCode = !NOT_CODE.test(tag) || languageOf(path) === 'text' || overlap(path) > 0 || blocksOf(code).length > 0;
    if (isCode) byPath.set(path, [...(byPath.get(path) ?? []), code]);
  }
  if (byPath.size === 0) return undefined;
  if (![...byPath.keys()].some(isOpen)) {
    throw new Unusable(
      'frozen',
      `Only the evolve blocks of ${Object.keys(spans).filter(isOpen).join(', ')} may change.`,
    );
  }

  let program = parent;
  const rewrites = [...byPath]
    .filter(([path]) => isOpen(path))
    .map(([path, codes]) => ({ path, codes, ...choose({ path, text: parent.files[path] ?? '' }, codes) }));
  // Beside code that has a place, code that has none is an example of its use.
  const placed = rewrites.filter(
    ({ path, sure }) =>
      sure || !names.has(path) || fences.some(({ labels }) => labels.slice(0, 2).map(onlyPath).includes(path)),
  );
  for (const { path, codes, chosen } of placed.length > 0 ? placed : rewrites) {
    const spare = codes.filter((code) => !chosen.includes(code)).flatMap((code) => withoutUses(path, code));
    const text = chosen.reduce((text, code) => splice({ path, text }, code, scope, spare), parent.files[path] ?? '');
    program = withFile(program, path, text);
  }
  return program;
}

/**
 * Which of the fences for one file are its new code: the last that defines all its entry points, or else each that
 * defines part of it, or else the last that looks like code. One that only quotes the parent counts last.
 */
function choose(file: File, codes: string[]): { chosen: string[]; sure: boolean } {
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
  return { chosen: top === 3 ? best : best.slice(-1), sure: top > 1 };
}

function withoutUses(path: string, code: string): ReturnType<typeof outline> {
  const statements = outline(path, code);
  const isExample = statements.some(({ kind }) => kind === 'other');
  return statements.filter(({ kind }) => kind === 'function' || !isExample);
}
