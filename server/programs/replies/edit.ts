import { editableSpans, hasBlocks } from '../blocks.ts';
import { lex, lineAt } from '../lexer.ts';
import { languageOf, type Program, sourcesOf, withFile } from '../program.ts';
import { isFenceLine, quotedLines } from './fence.ts';
import type { Scope } from './frame.ts';
import { isBlank, isMarker, isPlaceholder, withoutMarkers } from './lines.ts';
import { type Change, closestLines, type Match, matchesOf } from './match.ts';
import { importsIn, newPathIn, onlyPath, pathIn } from './paths.ts';
import type { Edit } from './notations.ts';
import { usualPath } from './rewrite.ts';
import { splice } from './splice.ts';
import { outline } from './outline.ts';
import { quote, Unusable } from './unusable.ts';

const MOST_EDITS = 100;
const MOST_DIVIDERS = 12;

interface Place extends Match {
  path: string;
}

/** Applies every edit in turn, or throws `Unusable`. */
export function applyEdits(edits: Edit[], parent: Program, scope: Scope): Program {
  // Small models repeat themselves.
  const distinct = [
    ...new Map(edits.map((edit) => [JSON.stringify([pathIn(edit.labels, parent), edit.lines]), edit])).values(),
  ];
  if (distinct.length > MOST_EDITS) throw new Unusable('tooLong', `Send at most ${MOST_EDITS} SEARCH/REPLACE blocks.`);
  const imports = scope.enforceBlocks && hasBlocks(parent) ? [] : importsIn(edits.flatMap(({ lines }) => lines));
  const draft = new Draft(parent, scope);
  for (const [index, edit] of distinct.entries()) {
    const [first = ''] = edit.lines;
    const inside = onlyPath(first) === first.trim() ? pathIn([first], parent) : undefined;
    const added = edit.dividers[0] === 0 ? newPathIn(edit.labels, draft.program, imports, scope) : undefined;
    draft.path = inside ?? added ?? pathIn(edit.labels, draft.program) ?? draft.path;
    const dividers = edit.dividers.slice(0, MOST_DIVIDERS).map((at) => at - (inside ? 1 : 0));
    draft.apply(edit.lines.slice(inside ? 1 : 0), dividers, `block ${index + 1} of ${distinct.length}`, edit.unclosed);
  }
  if (sourcesOf(draft.program).every(([path, text]) => text === parent.files[path])) {
    throw new Unusable('unchanged', 'Make REPLACE differ from SEARCH.');
  }
  return draft.program;
}

/** A program part of the way through a reply's edits. */
class Draft {
  /** The file that the reply named last. */
  path: string | undefined;
  program: Program;
  readonly #scope: Scope;

  constructor(program: Program, scope: Scope) {
    this.program = program;
    this.#scope = scope;
  }

  apply(lines: string[], dividers: number[], name: string, unclosed = false): void {
    // The program may have lines that look like dividers: take the longest SEARCH that it holds.
    const split = dividers.findLast(
      (at, index) => index > 0 && this.#places({ search: lines.slice(0, at), replace: [] }).length > 0,
    );
    const at = split ?? dividers[0] ?? 0;
    const end = this.#closer(lines, at, dividers);
    if (unclosed && end === undefined) throw new Unusable('malformed', `The last marker line of ${name} is missing.`);
    const change = withOwnMarkers(this.#unwrapped({ search: lines.slice(0, at), replace: lines.slice(at + 1, end) }));
    const parts = partsOf(change);
    if (change.search.every(isBlank)) this.#append(change.replace);
    else if (parts.length === 0 || this.#places(change).length > 0) this.#change(change, name);
    else for (const part of parts) this.#change(part, name);
  }

  #change(change: Change, name: string): void {
    const [place, ...others] = this.#places(change);
    if (!place) throw this.#missing(change, name);
    if (others.length > 0) {
      const where = [place, ...others].slice(0, 5).map(({ path, from }) => `${path}:${from + 1}`);
      const fix = `It is at ${where.join(', ')}. Add lines around it until it is unique. No block was applied.`;
      throw new Unusable('manyMatches', `The SEARCH text of ${name}:`, quote(change.search), fix);
    }
    const lines = this.#lines(place.path);
    const before = lines.slice(0, place.from);
    this.#write(place.path, [
      ...before,
      ...withoutStrayFences(place.path, before, place.lines()),
      ...lines.slice(place.to),
    ]);
  }

  /** An empty SEARCH adds to the end of the editable text, unless REPLACE defines anew what is there. */
  #append(given: string[]): void {
    const spans = editableSpans(this.program, this.#scope.enforceBlocks);
    const path = this.path ?? usualPath(this.program, this.#scope);
    const lines = withoutStrayFences(path, [], given);
    const text = this.program.files[path] ?? '';
    const known = new Set(outline(path, text).flatMap(({ names }) => names));
    const code = `${lines.join('\n')}\n`;
    if (outline(path, code).some(({ kind, names }) => kind === 'function' && names.some((name) => known.has(name)))) {
      this.program = withFile(this.program, path, splice({ path, text }, code, this.#scope));
      return;
    }
    const end = spans[path]?.at(this.#scope.block?.path === path ? this.#scope.block.index : -1)?.end ?? text.length;
    const head = text.slice(0, end).replace(/([^\n])$/, '$1\n');
    if (lines.length > 0) this.#write(path, `${head}${code}${text.slice(end)}`.split(/\r?\n/));
  }

  /** The matches of the strictest rule that has any: in the named file first, and in editable text first. */
  #places(change: Change): Place[] {
    const spans = editableSpans(this.program, this.#scope.enforceBlocks);
    let best: { rank: number; places: Place[] } = { rank: Infinity, places: [] };
    for (const [path, text] of sourcesOf(this.program)) {
      const blocks = (spans[path] ?? []).map(
        ({ start, end }) => [lineAt(text, start) - 1, lineAt(text, end) - Number(end < text.length)] as const,
      );
      let rule = 0;
      for (const matches of matchesOf(this.#lines(path), change, languageOf(path) === 'python')) {
        for (const match of matches) {
          const within = blocks.some(([from, to]) => match.from >= from && match.to <= to);
          const overlaps = blocks.some(([from, to]) => match.from < to && match.to > from);
          const rank = (path === this.path ? 0 : 100) + (overlaps ? 0 : 50) + 2 * rule + (within ? 0 : 1);
          if (rank < best.rank) best = { rank, places: [] };
          if (rank === best.rank) best.places.push({ ...match, path });
        }
        if (best.rank % 100 < 50 && best.places[0]?.path === path) break;
        rule += 1;
      }
    }
    return best.places;
  }

  #missing({ search, replace }: Change, name: string): Unusable {
    const heading = [`The SEARCH text of ${name}:`, quote(search)];
    // A line such as `}` is in any program, and says nothing of this edit.
    if (/\w/.test(replace.join('')) && this.#places({ search: replace, replace: [] }).length === 1) {
      return new Unusable('applied', ...heading, 'The program holds its REPLACE text instead. Make a new change.');
    }
    const [closest] = sourcesOf(this.program)
      .map(([path]) => ({ path, ...closestLines(this.#lines(path), search) }))
      .sort((a, b) => b.likeness - a.likeness);
    const hint =
      closest && closest.likeness > 0.4
        ? [`The closest lines, from ${closest.path}:${closest.from + 1}:`, quote(closest.lines)]
        : [];
    return new Unusable(
      'noMatch',
      ...heading,
      ...hint,
      'No block was applied. Send them all again, with SEARCH copied exactly.',
    );
  }

  /** A further divider closes the edit, unless it is part of a string, a comment or plain text. */
  #closer(lines: string[], split: number, dividers: number[]): number | undefined {
    const further = dividers.filter((at) => at > split);
    if (further.length === 0) return undefined;
    const path = this.path ?? this.program.entry;
    const isLast = (at: number): boolean => lines.slice(at + 1).every(isBlank);
    if (languageOf(path) === 'text' || dividers[0] !== split) return further.find(isLast);
    return further.find((at) => lex(path, lines.slice(split + 1, at + 1).join('\n')).at(-1)?.kind === 'symbol');
  }

  /** A fence round SEARCH that the program does not hold is decoration, and then so is one round REPLACE. */
  #unwrapped(change: Change): Change {
    if (!change.search.some(isFenceLine) || this.#places(change).length > 0) return change;
    const search = unwrapped(change.search);
    return search === change.search ? change : { search, replace: unwrapped(change.replace) };
  }

  #lines(path: string): string[] {
    return (this.program.files[path] ?? '').split(/\r?\n/);
  }

  #write(path: string, lines: string[]): void {
    this.program = withFile(this.program, path, lines.join(this.program.files[path]?.includes('\r\n') ? '\r\n' : '\n'));
  }
}

function unwrapped(lines: string[]): string[] {
  const [first, last] = [lines.findIndex((line) => !isBlank(line)), lines.findLastIndex((line) => !isBlank(line))];
  const isWrapped = first < last && isFenceLine(lines[first] ?? '') && isFenceLine(lines[last] ?? '');
  return isWrapped ? lines.slice(first + 1, last) : lines;
}

/** In a known language, a fence outside every string and comment cannot be meant as code. */
function withoutStrayFences(path: string, before: string[], lines: string[]): string[] {
  if (languageOf(path) === 'text' || !lines.some(isFenceLine)) return lines;
  const quoted = quotedLines(path, [...before, ...lines]).slice(before.length);
  return lines.filter((line, at) => quoted[at] || !isFenceLine(line));
}

/** Markers that only one side of an edit quotes are neither added nor removed. */
function withOwnMarkers({ search, replace }: Change): Change {
  if (search.some(isMarker) === replace.some(isMarker)) return { search, replace };
  const inner = withoutMarkers(search);
  return { search: inner.every(isBlank) ? search : inner, replace: withoutMarkers(replace) };
}

/** The changes between the `...` lines of an edit, where SEARCH and REPLACE have them in pairs. */
function partsOf({ search, replace }: Change): Change[] {
  const [before, after] = [search, replace].map((lines) => {
    const parts: string[][] = [[]];
    for (const line of lines) {
      if (isPlaceholder(line)) parts.push([]);
      else parts.at(-1)?.push(line);
    }
    return parts;
  }) as [string[][], string[][]];
  if (before.length === 1 || before.length !== after.length || before.length > MOST_DIVIDERS) return [];
  const parts = before.map((lines, index) => ({ search: lines, replace: after[index] ?? [] }));
  const changed = parts.filter((part) => part.search.join('\n') !== part.replace.join('\n'));
  return changed.some((part) => part.search.every(isBlank)) ? [] : changed;
}
