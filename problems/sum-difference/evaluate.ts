import type { Context, Verdict } from 'ramify/evaluator';

interface Program {
  construct(): unknown;
}

interface Params {
  maxSize: number;
  maxMagnitude: number;
}

/** Repeats are allowed, but a list longer than this is refused unread. */
const LONGEST_LIST = 100_000;

export function evaluate(program: Program, { params: { maxSize, maxMagnitude } }: Context<Program, Params>): Verdict {
  const answer = program.construct() as number[];
  const wanted = `construct() must return an array of 2 to ${maxSize} distinct integers`;
  if (!Array.isArray(answer) && !ArrayBuffer.isView(answer)) return { invalid: `${wanted}, not ${typeof answer}.` };
  if (!(answer.length <= LONGEST_LIST)) return { invalid: `${wanted}, not ${answer.length}.` };
  const malformed = [...answer].findIndex((value) => !Number.isInteger(value) || Math.abs(value) > maxMagnitude);
  if (malformed >= 0) return { invalid: `Element ${malformed} is not an integer within ${maxMagnitude} of 0.` };
  const set = [...new Set(answer)].sort((a, b) => a - b);
  if (set.length < 2 || set.length > maxSize) return { invalid: `${wanted}, not ${set.length}.` };

  const size = set.length;
  const sums = new Set(set.flatMap((a) => set.map((b) => a + b)));
  const differences = new Set(set.flatMap((a) => set.map((b) => a - b)));
  const span = set.at(-1)! - set[0]!;
  const missing = (found: Set<number>): number => 2 * span + 1 - found.size;
  return {
    score: Math.log(sums.size / size) / Math.log(differences.size / size),
    metrics: { log2Size: Math.log2(size), sums: sums.size, differences: differences.size, density: size / (span + 1) },
    feedback:
      `|A| = ${size}, |A+A| = ${sums.size} and |A-A| = ${differences.size}. A runs from ${set[0]} to ${set.at(-1)}. ` +
      `Sums missing within that reach: ${missing(sums)}. Differences missing: ${missing(differences)}.`,
    picture: draw({ A: set, 'A+A': [...sums], 'A-A': [...differences] }),
    artifact: set,
  };
}

/** Each set as a bar code, stretched to the full width. */
function draw(sets: Record<string, number[]>): string {
  const rows = Object.entries(sets).map(([name, values], row) => {
    const least = values.reduce((a, b) => Math.min(a, b));
    const span = values.reduce((a, b) => Math.max(a, b)) - least;
    const columns = new Set(values.map((value) => 2 * Math.round((240 * (value - least)) / span)));
    const bars = [...columns].map((x) => `M${x} 0v30`).join('');
    return `<g transform="translate(0 ${26 + 60 * row})"><text y="-8">${name} (${values.length})</text>
<path d="${bars}" stroke="#1d4ed8" stroke-width="2"/></g>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-10 0 500 190" font-family="sans-serif" font-size="13">
<rect x="-10" width="500" height="190" fill="#f8fafc"/>${rows.join('')}</svg>`;
}
