import { structuredPatch, type StructuredPatchHunk } from 'diff';
import { type Program, sourcesOf } from './program.ts';

/** A diff takes time by the square of its size. Past this many changed lines, the file is replaced as a whole. */
const CHANGED_LINES = 2000;

export interface FileChange {
  path: string;
  kind: 'added' | 'removed' | 'changed';
  /** Its hunks, in the unified format. */
  lines: string[];
}

function hunksOf(before: string, after: string): StructuredPatchHunk[] {
  const diff = (from: string, to: string, maxEditLength = Infinity): StructuredPatchHunk[] | undefined =>
    structuredPatch('', '', from, to, '', '', { context: 3, maxEditLength })?.hunks;
  const whole = (text: string, sign: string): { count: number; lines: string[] } => {
    const lines = (text.match(/[^\n]*\n|[^\n]+/g) ?? []).map((line) => sign + line.replace(/\n$/, ''));
    return { count: lines.length, lines: /[^\n]$/.test(text) ? [...lines, '\\ No newline at end of file'] : lines };
  };
  const [old, fresh] = [whole(before, '-'), whole(after, '+')];
  return (
    diff(before, after, CHANGED_LINES) ?? [
      { oldStart: 1, oldLines: old.count, newStart: 1, newLines: fresh.count, lines: [...old.lines, ...fresh.lines] },
    ]
  );
}

export function changesBetween(before: Program, after: Program): FileChange[] {
  const [old, fresh] = [new Map(sourcesOf(before)), new Map(sourcesOf(after))];
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  return [...new Set([...old.keys(), ...fresh.keys()])]
    .filter((path) => old.get(path) !== fresh.get(path))
    .sort()
    .map((path) => ({
      path,
      kind: !old.has(path) ? 'added' : fresh.has(path) ? 'changed' : 'removed',
      lines: hunksOf(old.get(path) ?? '', fresh.get(path) ?? '').flatMap((hunk) => [
        `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
        ...hunk.lines,
      ]),
    }));
}

/** What `git apply` takes to make one program of the other. */
export function patchBetween(before: Program, after: Program): string {
  const lines = changesBetween(before, after).flatMap(({ path, kind, lines }) => {
    const [from, to] = [`a/${path}`, `b/${path}`].map((name) => (/[ "]/.test(name) ? JSON.stringify(name) : name));
    const mode = { added: ['new file mode 100644'], removed: ['deleted file mode 100644'], changed: [] }[kind];
    const names = [`--- ${kind === 'added' ? '/dev/null' : from}`, `+++ ${kind === 'removed' ? '/dev/null' : to}`];
    return [`diff --git ${from} ${to}`, ...mode, ...(lines.length > 0 ? names : []), ...lines];
  });
  return lines.map((line) => `${line}\n`).join('');
}
