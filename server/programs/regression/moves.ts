/** Random changes to a formula's shape. New numbers start on the scale of the data, so that a fit can take them on. */
import type { Random } from '../../random.ts';
import {
  type Call,
  constant,
  copyOf,
  type Factor,
  isPlain,
  PLAIN,
  product,
  type Sum,
  sumsIn,
  type Term,
  termsIn,
  tidy,
} from './formula.ts';
import { type Column, evaluate } from './values.ts';

/** Added to a round number, this has it fitted. */
export const NUDGE = 1e-3;

/** Enough rows to tell a scale by. */
const GLIMPSE = 9;

const POWERS = [1, 1, 1, 1, 1, -1, -1, -1, 2, 2, -2, 0.5];
const BRACKET_POWERS = [1, 1, 1, -1, -1, -1, 0.5, -0.5, 2, 1 + NUDGE, -1 + NUDGE];
const USUAL_CALLS: Call[] = [
  'exp',
  'exp',
  'exp',
  'exp',
  'exp',
  'log',
  'log',
  'sin',
  'sin',
  'cos',
  'cos',
  'tanh',
  'abs',
];

export class Moves {
  readonly #glimpse: Column[];
  readonly #variables: number[];
  /** Only these can take any power. */
  readonly #positive: number[];

  constructor(
    columns: Column[],
    private readonly random: Random,
  ) {
    const step = Math.ceil(columns[0]!.length / GLIMPSE);
    this.#glimpse = columns.map((column) => column.filter((_, row) => row % step === 0));
    this.#variables = [...columns.keys()];
    this.#positive = this.#variables.filter((index) => columns[index]!.every((value) => value > 0));
  }

  /** A changed copy. */
  change(parent: Sum, donor: Sum): Sum {
    const { random } = this;
    const formula = parent.length > 0 ? copyOf(parent) : [constant(1)];
    const sum = random.pick(sumsIn(formula));
    const term = random.pick(sum);
    const factor = term.factors.length > 0 ? random.pick(term.factors) : undefined;
    const inner = typeof factor?.base === 'object' ? factor.base : undefined;
    const others = term.factors.filter((other) => other !== factor);
    const become = (factors: Factor[]): void => this.#refactor(term, factors);
    const donated = (): Term => copyOf([random.pick(termsIn(donor.length > 0 ? donor : formula))])[0]!;
    const onFactor = Number(factor !== undefined);
    this.#among(
      [2, () => become([...term.factors, ...this.#monomial()])],
      [2, () => become([...term.factors, ...this.#anyPowers()])],
      [2, () => become([...term.factors, this.#call()])],
      [3, () => become([...term.factors, this.#bracket([constant(1)], random.pick(BRACKET_POWERS))])],
      [3, () => sum.push(this.#beside(sum, this.#piece()))],
      [1, () => sum.push(this.#beside(sum, []))],
      [1, () => sum.push(this.#beside(sum, [...copyOf([term])[0]!.factors, ...this.#piece()]))],
      [0.5, () => sum.push(this.#beside(sum, donated().factors))],
      [0.5, () => become([...others, ...random.sample(donated().factors, 1)])],
      [0.5, () => (term.coefficient *= 1 + NUDGE)],
      [0.5, () => sum.splice(0, Infinity, this.#like(sum, [this.#wrapped([...sum])]))],
      [2 * Number(sum.length > 1), () => sum.splice(sum.indexOf(term), 1)],
      [Number(sum.length > 1), () => this.#group(sum, term)],
      [2 * onFactor, () => become(others)],
      [2 * onFactor, () => become([...others, ...this.#piece()])],
      [onFactor, () => become([...others, { ...factor!, power: random.pick([...POWERS, factor!.power + NUDGE]) }])],
      [2 * onFactor, () => become([...others, this.#bracket([product({ ...factor!, power: 1 })], factor!.power)])],
      [0.5 * onFactor, () => become([...others, this.#wrapped(inner ?? [product(factor!)])])],
      [3 * Number(inner && !factor?.call), () => this.#shift(term, factor!, inner!)],
      [Number(inner && !factor?.call && factor?.power === 1), () => this.#expand(sum, term, others, inner!)],
    );
    return tidy(formula);
  }

  #among<Made>(...forms: [weight: number, make: () => Made][]): Made {
    return this.random.weighted(forms, ([weight]) => weight || 0)[1]();
  }

  /** Its value in the row where its size is middling. */
  #typical(sum: Sum): number {
    const values = evaluate(sum, this.#glimpse).values.toSorted((a, b) => Math.abs(a) - Math.abs(b));
    return values[values.length >> 1] || values.at(-1) || 1;
  }

  #sized(factors: Factor[], value: number): Term {
    return { coefficient: value / this.#typical([product(...factors)]), factors };
  }

  #like(sum: Sum, factors: Factor[]): Term {
    return this.#sized(factors, this.#typical(sum));
  }

  #refactor(term: Term, factors: Factor[]): void {
    Object.assign(term, this.#like([term], factors));
  }

  /** A term to add to a sum: small enough to leave it much as it was. */
  #beside(sum: Sum, factors: Factor[]): Term {
    return this.#sized(factors, this.#typical(sum) * this.random.pick([0.1, -0.1, 0.3, -0.3, 1]));
  }

  #monomial(): Factor[] {
    const { random } = this;
    const chosen = random.sample(this.#variables, random.pick([1, 1, 1, 2, 2, 3]));
    // Laws are full of ratios and products, and of their squares.
    const shared = random.chance(0.3) ? random.pick([1, 2]) : undefined;
    return chosen.map((base) => ({ base, power: shared ? shared * random.pick([1, -1]) : random.pick(POWERS) }));
  }

  /** Leaves it to the fit to find which powers belong here. */
  #anyPowers(): Factor[] {
    return this.random.sample(this.#positive, this.random.pick([2, 4, 4, 6])).map((base) => ({ base, power: NUDGE }));
  }

  #powers(): Factor[] {
    return this.random.chance(0.3) ? [...this.#monomial(), ...this.#anyPowers()] : this.#monomial();
  }

  #call(): Factor {
    const { random } = this;
    const call = random.pick(USUAL_CALLS);
    const factors = call === 'exp' ? this.#powers() : random.chance(0.5) ? this.#monomial() : [this.#variable()];
    const sign = call === 'exp' && random.chance(0.7) ? -1 : 1;
    // Angles and ratios often need no coefficient.
    if (call !== 'exp' && random.chance(0.4)) return { base: [product(...factors)], call, power: 1 };
    const isWave = call === 'sin' || call === 'cos';
    const base = [this.#sized(factors, sign * Math.exp((isWave ? 1 : 0.7) * random.normal() + Number(isWave)))];
    return { base: call === 'abs' ? [...base, constant(-1 + NUDGE)] : base, call, power: 1 };
  }

  #variable(): Factor {
    return { base: this.random.pick(this.#variables), power: 1 };
  }

  #piece(): Factor[] {
    return this.#among(
      [5, () => this.#powers()],
      [2, () => [this.#call()]],
      [1, () => [...this.#monomial(), this.#call()]],
    );
  }

  #bracket(start: Sum, power: number): Factor {
    const isConstant = start[0]?.factors.length === 0;
    const factors = !isConstant && this.random.chance(0.3) ? [] : this.#piece();
    return { base: [...start, this.#beside(start, factors)], power };
  }

  #wrapped(base: Sum): Factor {
    const { random } = this;
    if (random.chance(0.6)) return { base, power: random.pick([0.5, 2, -1, 1 + NUDGE]) };
    return { base, call: random.pick(USUAL_CALLS), power: 1 };
  }

  /** Takes a factor of one of its terms out of a bracket, or puts one from outside in. The value stays. */
  #shift(term: Term, bracket: Factor, inner: Sum): void {
    const outside = term.factors.map((factor) => ({ ...factor, power: -factor.power / bracket.power }));
    const { factors } = this.random.pick([product(...outside), ...inner]);
    const variables = factors.filter(({ base }) => typeof base === 'number');
    for (const { base, power } of this.random.sample(variables, this.random.pick([1, 4]))) {
      for (const each of inner) each.factors.push({ base, power: -power });
      term.factors.push({ base, power: power * bracket.power });
    }
  }

  /** Puts the factors that a term shares with others in front of a bracket. The value stays. */
  #group(sum: Sum, term: Term): void {
    const has = ({ factors }: Term, { base }: Factor): boolean => factors.some((other) => other.base === base);
    const shared = term.factors.filter((factor) => sum.some((other) => other !== term && has(other, factor)));
    const common = this.random.sample(shared, this.random.pick([1, 4]));
    const inverse = common.map((factor) => ({ ...factor, power: -factor.power }));
    const members = sum.filter((other) => common.every((factor) => has(other, factor)));
    const base = members.map((each) => ({ ...each, factors: [...each.factors, ...inverse] }));
    sum.splice(0, Infinity, ...sum.filter((each) => !members.includes(each)), product(...common, { base, power: 1 }));
  }

  /** Multiplies a bracket out. The value stays. */
  #expand(sum: Sum, term: Term, others: Factor[], inner: Sum): void {
    const terms = inner.map(({ coefficient, factors }) => ({
      coefficient: coefficient * term.coefficient,
      factors: [...others, ...factors],
    }));
    sum.splice(sum.indexOf(term), 1, ...terms);
  }

  /** Copies in which fitted numbers are pinned to round ones: all powers, all of one term, and then each number. */
  *roundings(formula: Sum): Generator<Sum> {
    const nearest = (power: number): number =>
      Math.abs(power - Math.round(power)) < 0.35 ? Math.round(power) : Math.round(2 * power) / 2;
    const rounded = (pick: (term: number, factor: number) => boolean): Sum => {
      const copy = copyOf(formula);
      for (const [index, term] of [...termsIn(copy).entries()].reverse()) {
        const factors = term.factors.map((each, at) =>
          pick(index, at) ? { ...each, power: nearest(each.power) } : each,
        );
        if (factors.some(({ power }, at) => power !== term.factors[at]!.power)) this.#refactor(term, factors);
      }
      return tidy(copy);
    };
    const terms = termsIn(formula);
    const loose = terms.map(({ factors }) =>
      [...factors.keys()].filter((at) => !Number.isInteger(2 * factors[at]!.power)),
    );
    if (loose.filter((some) => some.length > 0).length > 1) yield rounded(() => true);
    for (const [index, some] of loose.entries()) {
      if (some.length > 1) yield rounded((term) => term === index);
      for (const at of some) yield rounded((term, factor) => term === index && factor === at);
    }
    for (const [index, { coefficient }] of terms.entries()) {
      const plain = PLAIN.find((each) => Math.abs(Math.abs(coefficient) / each - 1) < (each === 1 ? 0.2 : 0.04));
      if (!plain || isPlain(coefficient)) continue;
      const copy = copyOf(formula);
      termsIn(copy)[index]!.coefficient = plain * Math.sign(coefficient);
      yield tidy(copy);
    }
  }
}
