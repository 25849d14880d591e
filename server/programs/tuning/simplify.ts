import { editableSpans, type Span } from '../blocks.ts';
import { type Edit, edited } from '../mutations/code.ts';
import type { Child } from '../mutations/mutate.ts';
import { reductionsOf } from '../mutations/reductions.ts';
import { sitesIn } from '../mutations/survey.ts';
import { languageOf, type Program } from '../program.ts';
import { isScript } from '../syntax.ts';
import { type Measure, Trials, type TuningOptions } from './trials.ts';

/** A line of code, the deeper lines below it, and the bracket that closes them. Comments are left alone. */
const STATEMENT =
  /^(?=(?<text>(?<indent>[ \t]*)[a-z_].*\n(?:\s*?^\k<indent>[ \t]+\S.*\n)*(?:\k<indent>[)\]}].*\n)?))/gim;

/** With no syntax tree to go by, the layout tells where statements are. */
function statementsIn(path: string, text: string, spans: Span[]): Edit[] {
  if (languageOf(path) === 'text') return [];
  return spans.flatMap((span) =>
    [...text.slice(span.start, span.end).matchAll(STATEMENT)]
      .map(({ index, groups }) => ({ start: span.start + index, lines: groups?.text ?? '' }))
      .filter(({ lines }) => !/^\s*return\b|EVOLVE-BLOCK-/.test(lines))
      .map(({ start, lines }) => ({ path, start, end: start + lines.length, text: '' })),
  );
}

const gainOf = ({ start, end, text }: Edit): number => end - start - text.length;

function inWords({ path, start, end, text }: Edit, { files }: Program): string {
  const quote = (code: string): string =>
    `\`${code
      .trim()
      .replace(/\s+/g, ' ')
      .replace(/(?<=^.{80}).+/u, '…')}\``;
  const before = quote(files[path]?.slice(start, end) ?? '');
  return text.trim() ? `${before} becomes ${quote(text)}` : before;
}

/** Largest first. */
function cutsOf(program: Program, enforceBlocks: boolean | undefined): Edit[] {
  return Object.entries(editableSpans(program, enforceBlocks))
    .flatMap(([path, spans]) => {
      const text = program.files[path] ?? '';
      return isScript(path) ? sitesIn(path, text, spans).flatMap(reductionsOf) : statementsIn(path, text, spans);
    })
    .filter((cut) => gainOf(cut) > 0)
    .sort((a, b) => gainOf(b) - gainOf(a));
}

/** Removes code from the evolve blocks for as long as the fitness does not fall. Undefined if nothing can go. */
export async function simplify(program: Program, measure: Measure, options: TuningOptions): Promise<Child | undefined> {
  const trials = new Trials(program, measure, options);
  const refused = new Set<string>();
  let [current, fitness, removed] = [program, options.fitness, 0];
  let cuts = cutsOf(current, options.enforceBlocks);
  const gains: string[] = [];

  // Offsets shift with every cut, so a cut that was refused is known again by its line and its text.
  const keyOf = ({ path, start, end, text }: Edit): string => {
    const source = current.files[path] ?? '';
    return JSON.stringify([path, source.slice(source.lastIndexOf('\n', start) + 1, end), text]);
  };

  for (let cut = cuts.shift(); cut && !trials.spent; cut = cuts.shift()) {
    const shorter = edited(current, [cut]);
    const measured = await trials.one(shorter);
    if (measured >= fitness && measured > -Infinity) {
      if (measured > fitness) gains.push(inWords(cut, current));
      [current, fitness, removed] = [shorter, measured, removed + gainOf(cut)];
      const all = cutsOf(current, options.enforceBlocks);
      cuts = [...all.filter((next) => !refused.has(keyOf(next))), ...all.filter((next) => refused.has(keyOf(next)))];
    } else refused.add(keyOf(cut));
  }
  if (removed === 0) return undefined;
  const idea =
    gains.length > 0
      ? `Remove code that made the score worse: ${gains.slice(0, 3).join('; ')}${gains.length > 3 ? '; and more' : ''}`
      : `Remove ${removed} characters that the score does not need`;
  return { program: current, idea };
}
