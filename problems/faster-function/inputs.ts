/** All that the evaluator knows of this particular function. */

export const NAME = 'clashes';

export type Args = [bookings: [start: number, end: number][]];

/** Known answers. The model sees one only after it has failed it. */
// prettier-ignore
export const TESTS: { args: Args; answer: unknown }[] = [
  { args: [[]], answer: [] },
  { args: [[[3, 4]]], answer: [0] },
  { args: [[[0, 5], [5, 9]]], answer: [0, 0] },
  { args: [[[2, 6], [2, 6], [2, 6]]], answer: [2, 2, 2] },
  { args: [[[9, 10], [-20, 100], [-7, -3]]], answer: [1, 2, 1] },
  { args: [[[2 ** 40, 2 ** 40 + 2], [0, 2], [2 ** 40 + 1, 2 ** 41]]], answer: [1, 0, 1] },
];

/** A random input that grows with `size`, from 0 up. Narrow ranges make ties, where most faults hide. */
export function smallInput(random: () => number, size: number): Args {
  const range = [4, 30, 1e4, 2 ** 45][Math.floor(random() * 4)]!;
  return [bookings(random, size, range, range / 2)];
}

/**
 * Inputs to time, which should look like real use. The first gives the score, and should take the original some
 * milliseconds. The others must not get slower: what is fastest on large inputs is often slow on small ones.
 */
export const WORKLOADS: Record<string, (random: () => number) => Args> = {
  large: (random) => [bookings(random, 1400 + Math.floor(random() * 200), 1e9, 1e7)],
  medium: (random) => [bookings(random, 100 + Math.floor(random() * 50), 1e9, 1e8)],
  small: (random) => [bookings(random, 3 + Math.floor(random() * 8), 1e9, 3e8)],
};

/** Whether the function must work on these arguments. A failing input is shrunk only to ones that pass this. */
export function isAllowed([list]: Args): boolean {
  return list.every((booking) => booking.length === 2 && booking[0] < booking[1]);
}

function bookings(random: () => number, count: number, range: number, longest: number): Args[0] {
  return Array.from({ length: count }, () => {
    const start = Math.floor((random() - 0.5) * range);
    return [start, start + 1 + Math.floor(random() * longest)];
  });
}
