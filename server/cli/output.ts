/** Results go to standard output, and everything else to standard error, so that `--json` can be piped. */
import type { Checked, ComparisonPreview, Direction, Preview, Search } from '../api/types.ts';
import { printable, printableJson } from '../terminal.ts';

/** A line of a report, or nothing. */
export type Line = string | false | null | undefined;

export function say(text: string): void {
  console.error(printable(text));
}

export function report(options: { json?: boolean }, value: unknown, lines: Line[]): void {
  console.log(
    options.json
      ? printableJson(JSON.stringify(value, null, 2))
      : printable(lines.filter((line) => typeof line === 'string').join('\n')),
  );
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

const NOISY_DIGITS = 5;

function hasWidth(interval?: [number, number] | null): interval is [number, number] {
  return interval ? interval[0] < interval[1] : false;
}

export function scoreText(score: number | null | undefined, interval?: [number, number] | null): string {
  if (score === null || score === undefined) return 'none';
  if (!hasWidth(interval)) return String(Number(score.toPrecision(10)));
  // A skewed interval is shown by its longer side.
  const margin = Math.max(interval[1] - score, score - interval[0]);
  return `${Number(score.toPrecision(NOISY_DIGITS))} ± ${Number(margin.toPrecision(2))}`;
}

export function betterText(direction: Direction): string {
  return `${direction === 'maximize' ? 'higher' : 'lower'} is better`;
}

/** A best's scores beside the seed's, with a warning where the held-out ones disagree. */
export function bestLines({ best, seedScore, seedTestScore, direction, unit, gap }: Search): Line[] {
  const score = [scoreText(best?.score, best?.interval), best && unit].filter(Boolean).join(' ');
  // Beside a best that is rounded, further digits would pass for a difference.
  const beside = (other: number | null): string =>
    scoreText(other !== null && hasWidth(best?.interval) ? Number(other.toPrecision(NOISY_DIGITS)) : other);
  return [
    `Best: ${score} (the seed has ${beside(seedScore)}; ${betterText(direction)})`,
    best &&
      (best.testScore ?? seedTestScore) !== null &&
      `Held out: ${beside(best.testScore)} (the seed has ${beside(seedTestScore)})`,
    gap?.widening && `warning: ${gap.message}`,
  ];
}

export function dollars(usd: number | null): string {
  return usd === null ? 'price unknown' : `$${usd.toFixed(usd < 1 ? 4 : 2)}`;
}

export function estimateLines({ calls, tokens, usd, basis, warnings }: Preview | ComparisonPreview): Line[] {
  return [
    calls === null && 'The budget sets no bound on calls.',
    calls !== null &&
      calls > 0 &&
      `Estimate: ${plural(calls, 'call')}, ${tokens ?? 'unknown'} tokens, ${dollars(usd)}.`,
    basis,
    ...warnings.map((warning) => `warning: ${warning}`),
  ];
}

/** Rows as lines, with their columns aligned. */
export function table(rows: string[][]): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join('  ')
      .trimEnd(),
  );
}

/** What reading and checking a problem had to say. */
export function remarks({ notes, check }: Checked): string[] {
  return [
    ...notes.map((note) => `note: ${note}`),
    ...(check?.findings ?? []).map(({ level, message }) => `${level}: ${message}`),
  ];
}
