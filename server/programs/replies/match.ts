import { distance } from 'fastest-levenshtein';
import { indentOf, isBlank, marginOf, shift } from './lines.ts';

export interface Change {
  search: string[];
  replace: string[];
}

/** The lines from `from` up to `to` give way to `lines()`. */
export interface Match {
  from: number;
  to: number;
  lines(): string[];
}

/** More matches than this are not told apart, which keeps the work on repetitive text linear. */
const MOST_MATCHES = 100;

/** The places where a change fits, by ever looser rules. No rule overlooks anything but white space. */
export function* matchesOf(source: string[], change: Change, indentMatters: boolean): Generator<Match[]> {
  const { search, replace } = change;
  yield runsOf(source, search).map((from) => ({ from, to: from + search.length, lines: () => replace }));
  const loose = looseMatches(source, change);
  yield loose.filter(({ even }) => even);
  if (!indentMatters) yield loose;
  yield partMatches(source, change);
}

/** Ignores blank lines and the space around each line. A match is even if all its lines are shifted alike. */
function looseMatches(source: string[], { search, replace }: Change): (Match & { even: boolean })[] {
  const filled = source.flatMap((line, index) => (isBlank(line) ? [] : [index]));
  const wanted = search.filter((line) => !isBlank(line));
  const trimmed = filled.map((index) => source[index]?.trim() ?? '');
  return runsOf(
    trimmed,
    wanted.map((line) => line.trim()),
  ).map((first) => {
    const [from, to] = [filled[first] ?? 0, (filled[first + wanted.length - 1] ?? 0) + 1];
    const found = source.slice(from, to);
    const offsets = found
      .filter((line) => !isBlank(line))
      .map((line, at) => indentOf(line).length - indentOf(wanted[at] ?? '').length);
    const lines = (): string[] => {
      const body = withoutBlankEdges(replace);
      // A model may misquote the margin in SEARCH and still give the right one in REPLACE.
      const margin = marginOf(body) === marginOf(found) && marginOf(search) === '' ? marginOf(body) : marginOf(search);
      return keepContext(found, shift(body, margin, marginOf(found)));
    };
    return { from, to, lines, even: new Set(offsets).size === 1 };
  });
}

/** SEARCH begins or ends inside a line, though never inside a name or a number. */
function partMatches(source: string[], { search, replace }: Change): Match[] {
  const [text, part] = [source.join('\n'), search.join('\n').trim()];
  const splitsWord = (at: number): boolean => /^(?:[\w$]{2}|\d\.|\.\d)$/.test(text.slice(Math.max(0, at - 1), at + 1));
  return offsetsOf(text, part)
    .filter((at) => !splitsWord(at) && !splitsWord(at + part.length))
    .map((at) => {
      const before = text.slice(0, at).split('\n');
      const [from, to] = [before.length - 1, before.length - 1 + part.split('\n').length];
      const after = text.slice(at + part.length).split('\n', 1)[0];
      return { from, to, lines: () => `${before.at(-1)}${replace.join('\n').trim()}${after}`.split('\n') };
    });
}

/** Lines that are only quoted keep the program's own white space, since they may be frozen. */
function keepContext(found: string[], lines: string[]): string[] {
  const commonStart = (a: string[], b: string[]): [number, number] => {
    let [i, j, common] = [0, 0, [0, 0] as [number, number]];
    while (i < a.length && j < b.length) {
      if (isBlank(a[i] ?? '')) i++;
      else if (isBlank(b[j] ?? '')) j++;
      else if (a[i++]?.trimEnd() === b[j++]?.trimEnd()) common = [i, j];
      else break;
    }
    return common;
  };
  const [head, newHead] = commonStart(found, lines);
  const [tail, newTail] = commonStart(found.slice(head).reverse(), lines.slice(newHead).reverse());
  return [
    ...found.slice(0, head),
    ...lines.slice(newHead, lines.length - newTail),
    ...found.slice(found.length - tail),
  ];
}

function withoutBlankEdges(lines: string[]): string[] {
  const isFilled = (line: string): boolean => !isBlank(line);
  return lines.slice(Math.max(0, lines.findIndex(isFilled)), lines.findLastIndex(isFilled) + 1);
}

/** Where `run` occurs in `items`, none of which holds a line break. */
export function runsOf(items: string[], run: string[]): number[] {
  const text = `\n${items.join('\n')}\n`;
  let [index, counted] = [0, 0];
  return offsetsOf(text, `\n${run.join('\n')}\n`).map((at) => {
    while (counted < at) counted += (items[index++]?.length ?? 0) + 1;
    return index;
  });
}

function offsetsOf(text: string, part: string): number[] {
  const offsets: number[] = [];
  for (let at = text.indexOf(part); at >= 0 && offsets.length < MOST_MATCHES; at = text.indexOf(part, at + 1)) {
    offsets.push(at);
  }
  return offsets;
}

/** The stretch of `source` that is most like `search`, with a likeness from 0 to 1. */
export function closestLines(source: string[], search: string[]): { from: number; lines: string[]; likeness: number } {
  const key = (line: string): string => line.trim().slice(0, 120);
  const wanted = withoutBlankEdges(search);
  const [keys, probes] = [source.slice(0, 5000).map(key), wanted.slice(0, 8).map(key)];
  const alike = (a: string, b = ''): number => (a === b ? 1 : 1 - distance(a, b) / Math.max(a.length, b.length));
  const scores = keys.map((_, from) => probes.reduce((sum, probe, at) => sum + alike(probe, keys[from + at]), 0));
  const best = Math.max(...scores);
  const from = scores.indexOf(best);
  return { from, lines: source.slice(from, from + Math.min(wanted.length + 1, 30)), likeness: best / probes.length };
}
