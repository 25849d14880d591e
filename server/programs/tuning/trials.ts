import type { Random } from '../../random.ts';
import { type Program, programHash } from '../program.ts';

/** Gives a program's fitness: higher is better, and null is a failure. Throws an error named `Halted` to end the work. */
export type Measure = (program: Program) => Promise<number | null>;

export interface TuningOptions {
  /** The most calls of `measure`. */
  evaluations: number;
  random: Random;
  /** The fitness of the program to start from. */
  fitness: number;
  enforceBlocks?: boolean;
}

/** Measures each program once, within an allowance. What fails, or cannot be measured any more, gets -Infinity. */
export class Trials {
  readonly #measure: Measure;
  readonly #known = new Map<string, Promise<number>>();
  #left: number;

  constructor(start: Program, measure: Measure, { evaluations, fitness }: TuningOptions) {
    this.#measure = measure;
    this.#left = Math.floor(evaluations);
    this.#known.set(programHash(start), Promise.resolve(fitness));
  }

  get spent(): boolean {
    return this.#left <= 0;
  }

  /** Measures in parallel. Nothing is left running when it rejects. */
  async all(programs: Program[]): Promise<number[]> {
    const pending = programs.map((program) => this.one(program));
    await Promise.allSettled(pending);
    return Promise.all(pending);
  }

  one(program: Program): Promise<number> {
    const hash = programHash(program);
    const fitness = this.#known.get(hash) ?? this.#spend(program);
    this.#known.set(hash, fitness);
    return fitness;
  }

  async #spend(program: Program): Promise<number> {
    if (this.spent) return -Infinity;
    this.#left--;
    try {
      const fitness = await this.#measure(program);
      return fitness === null || Number.isNaN(fitness) ? -Infinity : fitness;
    } catch (error) {
      this.#left = 0;
      if (error instanceof Error && error.name === 'Halted') return -Infinity;
      throw error;
    }
  }
}
