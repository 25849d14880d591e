/** Symbolic regression: a short evolution of formulas, which keeps the best of each size. */
import type { Random } from '../../random.ts';
import type { Sample } from './fit.ts';
import { constant, shapeOf, sizeOf, type Sum, tidy } from './formula.ts';
import { Moves, NUDGE } from './moves.ts';

export interface Fitted {
  formula: Sum;
  size: number;
  error: number;
  /** The logarithm of the error, with a charge for size. Lower is better. */
  cost: number;
}

const LARGEST = 45;
const ROUNDS = 25;
/** The share of parents that are the best so far. */
const TOP = 0.4;
/** The chance of one more change in the same child. */
const TWICE = 0.25;
/** A child that is worse than the front by this factor may yet join it, once its numbers are rounded. */
const SLACK = 1.05;

export class Evolution {
  /** How many formulas have been fitted. */
  fits = 0;
  readonly #bySize = new Map<number, Fitted>();
  readonly #tried = new Map<string, number>();
  readonly #moves: Moves;
  /** What one more part must take off the error, as a share. */
  readonly #charge: number;
  /** Each is larger than the one before, and costs less. */
  front: Fitted[] = [];

  constructor(
    private readonly sample: Sample,
    start: Sum | undefined,
    private readonly random: Random,
  ) {
    this.#moves = new Moves(sample.columns, random);
    this.#charge = Math.max(0.005, 1.5 / sample.targets.length);
    this.#keep(this.#fit([constant((1 + NUDGE) * (sample.targets.find(Boolean) ?? 1))]));
    if (start) this.#keep(this.#fit(tidy(start)));
  }

  /** Tries one child. */
  step(): void {
    const { random, front } = this;
    const pick = (): Sum =>
      (random.chance(TOP) ? front.at(-1)! : random.pick(random.chance(0.5) ? front : [...this.#bySize.values()]))
        .formula;
    let formula = this.#moves.change(pick(), pick());
    while (random.chance(TWICE)) formula = this.#moves.change(formula, pick());
    const [shape, { size, fitted }] = [shapeOf(formula), sizeOf(formula)];
    const tries = this.#tried.get(shape) ?? 0;
    this.#tried.set(shape, tries + 1);
    // A shape that has failed may only have had a poor start, but less likely so each time.
    if (size > LARGEST + 20 || !random.chance(1 / (1 + tries) ** 2)) return void (this.fits += 0.1);
    // Rounding may yet take this much off its size.
    const wanted = SLACK * this.#errorAt(size - 2 * fitted);
    let child = this.#fit(formula, wanted);
    for (let before; child !== before && child.error < wanted;) {
      this.#keep((before = child));
      child = this.#rounded(child);
    }
  }

  #errorAt(size: number): number {
    return (this.front.findLast((member) => member.size <= size) ?? this.front[0])?.error ?? Infinity;
  }

  #rounded(start: Fitted): Fitted {
    for (const formula of this.#moves.roundings(start.formula)) {
      const rounded = this.#fit(formula, start.error);
      this.#keep(rounded);
      if (rounded.cost < start.cost) return rounded;
    }
    return start;
  }

  #fit(unfitted: Sum, wanted = Infinity): Fitted {
    this.fits += 1;
    const error = this.sample.fit(unfitted, ROUNDS, wanted);
    const { size, fitted } = sizeOf(unfitted);
    const isDetermined = fitted <= Math.max(1, this.sample.targets.length / 3);
    const cost = isDetermined ? Math.log(error) + this.#charge * (size + 2 * fitted) : Infinity;
    return { formula: unfitted, size, error, cost };
  }

  #keep(child: Fitted): void {
    const rival = this.#bySize.get(child.size);
    if (child.size > LARGEST || child.cost >= (rival?.cost ?? Infinity)) return;
    this.#bySize.set(child.size, child);
    this.front = [];
    for (const member of [...this.#bySize.values()].sort((a, b) => a.size - b.size))
      if (member.cost < (this.front.at(-1)?.cost ?? Infinity)) this.front.push(member);
  }
}
