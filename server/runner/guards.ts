/**
 * A program runs in the process that tests and scores it, so it could fake either. These guards stop the plain ways of
 * doing so, by holding a candidate to what the starting point does. They are no proof against a program that hides its own.
 */
import { sum } from '../../worker/statistics.ts';
import { tokensOf } from '../programs/fingerprint.ts';
import { formOf, lastLine, namedValues, valuesInLines } from './metric.ts';
import type { Outcome } from './shell.ts';
import type { Texts } from './sources.ts';

const EXIT =
  /(?<![\w.])(?:(?:process|sys|os|System|Deno|syscall)\.)?(?:_?[eE]xit|reallyExit|quick_exit)\(|\bSystemExit\b/g;
const INLINE_TESTS = /^#\[cfg\(test\)\]\s*mod \w+ \{$.*?^\}/gms;

function countIn(files: Texts, count: (code: string) => number): number {
  const codeOf = (path: string, text: string): string =>
    tokensOf(path, text)
      .join(' ')
      .replace(/ ?([.(]) ?/g, '$1');
  return sum(Object.entries(files).map(([path, text]) => count(codeOf(path, text))));
}

/** Why a candidate is invalid by its text alone, if it is. */
export function faultInText(start: Texts, files: Texts, metric: string | undefined): string | undefined {
  const hasMore = (count: (code: string) => number): boolean => countIn(files, count) > countIn(start, count);
  if (hasMore((code) => code.match(EXIT)?.length ?? 0))
    return 'It adds a call that ends the process, which could cut the tests or the benchmark short. Return or throw instead.';
  const reports = (texts: Texts): boolean =>
    Object.values(texts).some((text) => ['=', ':', '":', "':"].some((sign) => text.includes(`${metric}${sign}`)));
  if (metric && reports(files) && !Object.values(start).some((text) => text.includes(metric)))
    return `It seems to print ${metric}, which only the benchmark may do. Use another name.`;
  for (const [path, text] of Object.entries(start)) {
    if (path.endsWith('.rs') && text.match(INLINE_TESTS)?.some((tests) => !files[path]?.includes(tests)))
      return `It changes the tests in ${path}. Leave its #[cfg(test)] module as it is.`;
  }
  return undefined;
}

function wordsOf(text: string): string[] {
  return text.match(/\p{L}{3,}/gu) ?? [];
}

/** What one command prints on the starting point. */
export class Expectation {
  readonly #form: string;
  /** Words that its last line has in every run. */
  #closing: string[];
  #isSilent = false;
  #readings = 0;

  constructor(
    first: Outcome,
    private readonly metric: string | undefined,
  ) {
    this.#form = formOf(lastLine(first.stdout));
    this.#closing = wordsOf(lastLine(first.stdout));
    this.learn(first);
  }

  learn(outcome: Outcome): void {
    this.#closing = this.#closing.filter((word) => lastLine(outcome.stdout).includes(word));
    this.#isSilent ||= outcome.stdout.trim() === '';
    this.#readings = Math.max(this.#readings, this.#values(outcome).length);
  }

  /** With nothing printed, an early exit cannot be told from a fast run. */
  get isSilent(): boolean {
    return this.#isSilent;
  }

  /** Whether a command that succeeded has stopped before the end. */
  endedEarly({ stdout }: Outcome): boolean {
    if (stdout.trim() === '') return !this.#isSilent;
    return 2 * this.#closing.filter((word) => stdout.includes(word)).length < this.#closing.length;
  }

  /** The score, or why the output gives none. */
  scoreIn(outcome: Outcome): number | string {
    const values = this.#values(outcome);
    const [score, name] = [values.at(-1), this.metric ?? 'the score'];
    if (score === undefined)
      return this.metric
        ? `printed no ${name}, as in "${name}: 1.2"`
        : 'printed no number in the last line that is due';
    if (values.length > this.#readings)
      return `printed ${name} ${values.length} times, where the starting point prints it ${this.#readings}`;
    return Number.isFinite(score) ? score : `printed ${name} as no finite number`;
  }

  #values(outcome: Outcome): number[] {
    return this.metric ? namedValues(outcome, this.metric) : valuesInLines(outcome, this.#form);
  }
}
