import type { Random } from '../../random.ts';
import type { Candidate, Scored } from '../history/candidate.ts';

export interface Choice {
  /** The first is the one whose program is changed. There may be fewer than were asked for, or more. */
  parents: Candidate[];
  /** Shown to the model beside the parents. */
  inspirations: Candidate[];
}

/** Each island has its own. */
export interface Selection {
  add(member: Scored): void;
  select(parents: number, random: Random): Choice;
}

/** A subpopulation. Its selection decides which of them it keeps, and which become parents. */
export class Island {
  selection: Selection;
  best: Scored | undefined;
  /** Steps in flight. */
  busy = 0;
  /** Pruned: it gets no more steps. */
  closed = false;
  readonly #members = new Set<number>();

  constructor(
    readonly index: number,
    private readonly newSelection: () => Selection,
  ) {
    this.selection = newSelection();
  }

  /** How many have joined since it was last reset. */
  get size(): number {
    return this.#members.size;
  }

  has({ number }: Candidate): boolean {
    return this.#members.has(number);
  }

  join(candidate: Scored): void {
    if (candidate.excluded || this.#members.has(candidate.number)) return;
    this.#members.add(candidate.number);
    if (!this.best || candidate.fitness > this.best.fitness) this.best = candidate;
    this.selection.add(candidate);
  }

  /** Starts again from the founders. The children of steps in flight are still recorded. */
  reset(founders: Scored[]): void {
    this.#members.clear();
    this.best = undefined;
    this.closed = false;
    this.selection = this.newSelection();
    for (const founder of founders) this.join(founder);
  }
}
