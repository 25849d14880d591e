import type { Direction } from '../problems/manifest.ts';
import type { CandidateRow } from '../store/schema.ts';

/** A stored row, and what follows from the rows round it. */
export interface Candidate extends CandidateRow {
  children: number;
  /** Generations since a seed, along first parents. */
  depth: number;
  /** The fitness to beat: that of its best parent, or of the nearest scored ancestor. */
  baseline: number | null;
}

export type Scored = Candidate & { fitness: number; score: number };

export function isScored(candidate: Candidate): candidate is Scored {
  return candidate.status === 'scored';
}

/** Handed to the search by a person. It uses none of the budget, skips screening and joins every island. */
export function isGiven(candidate: Pick<CandidateRow, 'operator'>): boolean {
  return candidate.operator === 'seed' || candidate.operator === 'inject';
}

/** How much fitter it is than its parents; zero where that is unknown. */
export function gainOf({ fitness, baseline }: Candidate): number {
  return fitness === null || baseline === null ? 0 : fitness - baseline;
}

/** Turns a score into a value where higher is better, and back again. */
export function signed(score: number, direction: Direction): number {
  return direction === 'maximize' ? score : -score;
}

export function fittestFirst(a: Scored, b: Scored): number {
  return b.fitness - a.fitness;
}

/** The first line of its error with the numbers taken out, so that failures of one kind can be counted together. */
export function causeOf({ error }: Pick<CandidateRow, 'error'>): string {
  const [line = ''] = (error ?? '').split('\n', 1);
  return line.replace(/(?<![a-z])-?\d+(\.\d+)?(e[+-]?\d+)?/gi, '#').slice(0, 240);
}
