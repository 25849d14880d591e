import type { Program } from '../../../worker/job.ts';
import type { Direction } from '../../problems/manifest.ts';
import { ROUNDING } from '../../problems/measurements.ts';
import type { CandidateRow, SearchRow } from '../../store/schema.ts';
import { spentOf } from './usage.ts';

/** A stored row, and what follows from the rows round it. */
export interface Candidate extends CandidateRow {
  children: number;
  /** Generations since a seed, along first parents. */
  depth: number;
  /** The fitness to beat: that of its best parent, or of the nearest scored ancestor. */
  baseline: number | null;
}

export type Scored = Candidate & { fitness: number; score: number };

export interface Child {
  candidate: Candidate;
  program: Program;
}

/** The row of a candidate about which nothing is known yet. */
export function blankCandidate({ id: search, problem, usage }: SearchRow, number: number): CandidateRow {
  return {
    search,
    number,
    problem,
    step: 0,
    island: 0,
    operator: 'unknown',
    parents: [],
    inspirations: [],
    model: null,
    call: null,
    base: null,
    block: null,
    idea: null,
    program: null,
    fingerprint: null,
    length: 0,
    status: 'pending',
    error: null,
    sequence: null,
    evaluation: null,
    stageScores: [],
    score: null,
    interval: null,
    measurements: 0,
    testScore: null,
    fitness: null,
    merit: null,
    metrics: {},
    signature: null,
    champion: false,
    excluded: false,
    cost: { tokens: 0, usd: 0, seconds: 0 },
    spent: spentOf(usage),
    createdAt: new Date(),
  };
}

export function isScored(candidate: Candidate): candidate is Scored {
  return candidate.status === 'scored';
}

/** Handed to the search by a person. It uses none of the budget, skips screening and joins every island. */
export function isGiven(candidate: Pick<CandidateRow, 'operator'>): boolean {
  return candidate.operator === 'seed' || candidate.operator === 'inject';
}

/** Whether one fitness is higher than another by more than rounding. */
export function beats(fitness: number, other = -Infinity): boolean {
  return fitness - other > ROUNDING * Math.abs(fitness);
}

/** How much fitter it is than its parents; zero where that is unknown or within rounding. */
export function gainOf({ fitness, baseline }: Candidate): number {
  if (fitness === null || baseline === null) return 0;
  return beats(fitness, baseline) || beats(baseline, fitness) ? fitness - baseline : 0;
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
