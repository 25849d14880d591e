import type { Invalid } from 'ramify/evaluator';
import type { Pair } from './circuits.ts';

export interface Replay {
  swaps: Pair[];
  depth: number;
  /** Swaps that came after the last gate had run. */
  idle: number;
}

const SWAP_DEPTH = 3;

/** Checks a program's route by running it. Nothing is taken from the answer but the layout and the swaps. */
export function replay(gates: Pair[], distance: number[][], answer: unknown): Replay | Invalid {
  const sites = distance.length;
  const areSites = (value: unknown, count: number): value is number[] =>
    (Array.isArray(value) || ArrayBuffer.isView(value)) &&
    (value as unknown[]).length === count &&
    Array.from(value as number[]).every((site) => Number.isInteger(site) && site >= 0 && site < sites);

  const { layout, swaps } = (answer ?? {}) as Record<string, unknown>;
  if (!areSites(layout, sites) || new Set(layout).size < sites) {
    return {
      invalid: `route must return { layout, swaps }, where layout holds each site from 0 to ${sites - 1} once.`,
    };
  }
  if (!Array.isArray(swaps) || swaps.length > sites * gates.length) {
    return { invalid: `swaps must be an array of at most ${sites * gates.length} pairs of sites.` };
  }

  const siteOf = Array.from(layout);
  const busyUntil = siteOf.map(() => 0);
  // For each qubit, the gates that have yet to run, the next one last.
  const waiting = siteOf.map((_, qubit) => [...gates.keys()].filter((gate) => gates[gate]!.includes(qubit)).reverse());
  const occupy = (a: number, b: number, steps: number): void => {
    busyUntil[a] = busyUntil[b] = Math.max(busyUntil[a]!, busyUntil[b]!) + steps;
  };
  let left = gates.length;
  const runGates = (qubits: number[]): void => {
    // The list grows on the way: a gate that runs may free the next on either of its qubits.
    for (const qubit of qubits) {
      const gate = waiting[qubit]!.at(-1);
      if (gate === undefined) continue;
      const [a, b] = gates[gate]!;
      if (waiting[a]!.at(-1) !== waiting[b]!.at(-1) || distance[siteOf[a]!]![siteOf[b]!] !== 1) continue;
      waiting[a]!.pop();
      waiting[b]!.pop();
      occupy(a, b, 1);
      left -= 1;
      qubits.push(a, b);
    }
  };

  runGates([...siteOf.keys()]);
  const done: Pair[] = [];
  let idle = 0;
  for (const swap of swaps) {
    if (!areSites(swap, 2)) return { invalid: `swap ${done.length} is not a pair of sites from 0 to ${sites - 1}.` };
    const [s, t] = swap as Pair;
    if (distance[s]![t] !== 1)
      return { invalid: `swap ${done.length} is between the sites ${s} and ${t}, which are not neighbours.` };
    const [a, b] = [siteOf.indexOf(s), siteOf.indexOf(t)];
    [siteOf[a], siteOf[b]] = [t, s];
    if (left === 0) idle += 1;
    occupy(a, b, SWAP_DEPTH);
    runGates([a, b]);
    done.push([s, t]);
  }
  if (left === 0) return { swaps: done, depth: Math.max(...busyUntil), idle };

  const stuck = Math.min(...waiting.flat());
  const [a, b] = gates[stuck]!;
  return {
    invalid: `${left} of ${gates.length} gates never ran. The first is gate ${stuck}, whose qubits ${a} and ${b} end on the sites ${siteOf[a]} and ${siteOf[b]}.`,
  };
}
