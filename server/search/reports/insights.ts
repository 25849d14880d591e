import type { Manifest } from '../../problems/manifest.ts';
import { causeOf, gainOf, isScored, type Candidate, type Scored } from '../history/candidate.ts';
import { cellOf, covers, objectivesOf } from '../strategy/features.ts';
import type { History } from '../history/history.ts';
import type { Population } from '../history/population.ts';

/** Past this many kinds of error, a new kind takes the place of the rarest. */
const KINDS_OF_ERROR = 200;

export interface Yield {
  candidates: number;
  usable: number;
  scored: number;
  improved: number;
  champions: number;
}

export const NO_YIELD: Yield = { candidates: 0, usable: 0, scored: 0, improved: 0, champions: 0 };

/** Sums a search up for people. It reads only the outcomes that are new since it was last asked. */
export class Tally {
  readonly operators = new Map<string, Yield>();
  readonly models = new Map<string, Yield>();
  readonly islands = new Map<number, number>();
  readonly errors = new Map<string, { count: number; message: string; example: Candidate }>();
  readonly grid = new Map<string, { cell: number[]; elite: Scored }>();
  /** The Pareto front. Of candidates that are equal in every objective, the first stands for all. */
  front: { member: Scored; values: number[] }[] = [];
  #counted = 0;

  constructor(
    private readonly population: Population,
    private readonly manifest: Manifest,
  ) {}

  current(): this {
    for (const candidate of this.population.settled.slice(this.#counted)) {
      addYield(this.operators, candidate.operator, candidate);
      if (candidate.model !== null) addYield(this.models, candidate.model, candidate);
      this.islands.set(candidate.island, (this.islands.get(candidate.island) ?? 0) + 1);
      if (!isScored(candidate)) this.#addError(candidate);
      else if (!candidate.excluded) this.#place(candidate);
    }
    this.#counted = this.population.settled.length;
    return this;
  }

  #addError(candidate: Candidate): void {
    const kind = `${candidate.status} ${causeOf(candidate)}`;
    if (!this.errors.has(kind) && this.errors.size >= KINDS_OF_ERROR) {
      const [rarest] = [...this.errors].reduce((least, next) => (next[1].count < least[1].count ? next : least));
      this.errors.delete(rarest);
    }
    const [line = ''] = (candidate.error ?? '').split('\n', 1);
    const { count, message } = this.errors.get(kind) ?? { count: 0, message: line };
    // A count of several messages must not quote just one of them.
    this.errors.set(kind, {
      count: count + 1,
      message: message === line ? line : causeOf(candidate),
      example: candidate,
    });
  }

  #place(candidate: Scored): void {
    const cell = cellOf(candidate, this.manifest.features);
    if (cell?.length && candidate.fitness > (this.grid.get(cell.join())?.elite.fitness ?? -Infinity)) {
      this.grid.set(cell.join(), { cell, elite: candidate });
    }
    const values = objectivesOf(candidate, this.manifest.objectives);
    if (this.front.some((other) => covers(other.values, values))) return;
    this.front = [...this.front.filter((other) => !covers(values, other.values)), { member: candidate, values }];
  }
}

const tallies = new WeakMap<History, Tally>();

/** Kept with the history, since a page asks again and again. */
export function tallyOf(history: History, manifest: Manifest): Tally {
  if (!tallies.has(history)) history.once('rewritten', () => tallies.delete(history));
  const tally = tallies.get(history) ?? new Tally(history.population, manifest);
  tallies.set(history, tally);
  return tally.current();
}

function addYield(yields: Map<string, Yield>, name: string, candidate: Candidate): void {
  const sum = yields.get(name) ?? { ...NO_YIELD };
  sum.candidates += 1;
  sum.usable += Number(candidate.program !== null);
  sum.scored += Number(isScored(candidate));
  sum.improved += Number(gainOf(candidate) > 0);
  sum.champions += Number(candidate.champion);
  yields.set(name, sum);
}
