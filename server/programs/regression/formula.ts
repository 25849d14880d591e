/**
 * A formula as a sum of products of powers. Most ways to write one thing then look alike, and every term has a
 * coefficient for a fit to set.
 */
export type Sum = Term[];

export interface Term {
  coefficient: number;
  factors: Factor[];
}

export interface Factor {
  /** The index of a variable, or a bracket. */
  base: number | Sum;
  /** Applied to the bracket, before the power. */
  call?: Call;
  power: number;
}

export const CALLS = ['exp', 'log', 'sin', 'cos', 'tanh', 'abs'] as const;
export type Call = (typeof CALLS)[number];

export const PLAIN = [0.5, 1, 2, 3, 4];

export const isUnit = (coefficient: number): boolean => Math.abs(coefficient) === 1;

/** A fit leaves these as they are. So a number is pinned by rounding it, and freed by nudging it. */
export const isPlain = (coefficient: number): boolean => PLAIN.includes(Math.abs(coefficient));
export const isRound = (power: number): boolean => Number.isInteger(2 * power);

export const constant = (coefficient: number): Term => ({ coefficient, factors: [] });
export const product = (...factors: Factor[]): Term => ({ coefficient: 1, factors });

export function copyOf(sum: Sum): Sum {
  return sum.map(({ coefficient, factors }) => ({
    coefficient,
    factors: factors.map(({ base, call, power }) => ({
      base: typeof base === 'number' ? base : copyOf(base),
      call,
      power,
    })),
  }));
}

/** The sum itself, and every bracket in it. */
export function sumsIn(sum: Sum, found: Sum[] = []): Sum[] {
  found.push(sum);
  for (const { factors } of sum) for (const { base } of factors) if (typeof base !== 'number') sumsIn(base, found);
  return found;
}

export function termsIn(sum: Sum): Term[] {
  return ([] as Term[]).concat(...sumsIn(sum));
}

/** A piece of one of these can mimic almost any curve, so each counts as three operations. */
const PLIANT: (Call | undefined)[] = ['sin', 'cos', 'tanh'];

/** The variables, numbers and operations that it takes to write, and how many of the numbers are fitted. */
export function sizeOf(sum: Sum): { size: number; fitted: number } {
  let [size, fitted] = [0, 0];
  for (const each of sumsIn(sum)) {
    size += each.length - 1;
    for (const { coefficient, factors } of each) {
      const isWritten = !isUnit(coefficient) || factors.every(({ power }) => power < 0);
      size += factors.length - 1 + 2 * Number(isWritten);
      fitted += Number(!isPlain(coefficient));
      for (const { base, call, power } of factors) {
        size += Number(typeof base === 'number' || call !== undefined) + 2 * Number(PLIANT.includes(call));
        size += Math.abs(power) === 1 ? 0 : Math.abs(power) === 0.5 ? 1 : 2;
        fitted += Number(!isRound(power));
      }
    }
  }
  return { size, fitted };
}

function shapeOfFactor({ base, call = undefined, power }: Factor): string {
  return `${typeof base === 'number' ? base : `${call ?? ''}(${shapeOf(base)})`}^${isRound(power) ? power : 'c'}`;
}

/** The same for formulas that differ only in their fitted numbers. */
export function shapeOf(sum: Sum): string {
  const terms = sum.map(
    ({ coefficient, factors }) => (isPlain(coefficient) ? coefficient : 'c') + factors.map(shapeOfFactor).sort().join(),
  );
  return terms.sort().join('+');
}

const isBracket = (factor: Factor): factor is Factor & { base: Sum } =>
  typeof factor.base !== 'number' && factor.call === undefined;

const scaled = (sum: Sum, by: number): Sum => sum.map((term) => ({ ...term, coefficient: by * term.coefficient }));

function tidyTerm({ coefficient, factors }: Term): Term {
  const powers = new Map<number, number>();
  const [brackets, exponent]: [Factor[], Sum] = [[], []];
  const pending = [...factors];
  for (const { base, call, power } of pending) {
    if (power === 0) continue;
    if (typeof base === 'number') {
      powers.set(base, (powers.get(base) ?? 0) + power);
      continue;
    }
    const inner = tidy(base);
    const first = inner.find((term) => term.factors.length > 0);
    if (!first) {
      const value = inner[0]?.coefficient ?? 0;
      coefficient *= (call ? Math[call](value) : value) ** power;
    } else if (call === 'exp') exponent.push(...scaled(inner, power));
    else if (call) brackets.push({ base: inner, call, power });
    else if (inner.length === 1) {
      coefficient *= first.coefficient ** power;
      pending.push(...first.factors.map((factor) => ({ ...factor, power: factor.power * power })));
    } else {
      // One coefficient of a bracket can always move in front of it.
      const unit = inner.some((term) => isUnit(term.coefficient)) ? 1 : Math.abs(first.coefficient);
      coefficient *= unit ** power;
      brackets.push({ base: inner.map((term) => ({ ...term, coefficient: term.coefficient / unit })), power });
    }
  }
  for (const term of exponent) if (term.factors.length === 0) coefficient *= Math.exp(term.coefficient);
  const varying = tidy(exponent.filter((term) => term.factors.length > 0));
  const variables = [...powers].filter(([, power]) => power !== 0).sort(([a], [b]) => a - b);
  const exponential = varying.length > 0 ? [{ base: varying, call: 'exp' as const, power: 1 }] : [];
  return {
    coefficient,
    factors: [...variables.map(([base, power]) => ({ base, power })), ...brackets, ...exponential],
  };
}

/** A copy with like terms and factors merged, constants folded, and no bracket that is not needed. */
export function tidy(sum: Sum): Sum {
  const merged = new Map<string | Term, Term>();
  for (const whole of sum.map(tidyTerm)) {
    const [only, ...others] = whole.factors;
    const isLone = only && others.length === 0 && isBracket(only) && only.power === 1;
    for (const term of isLone ? scaled(only.base, whole.coefficient) : [whole]) {
      const isMonomial = term.factors.every(({ base }) => typeof base === 'number');
      const key = isMonomial ? term.factors.map(({ base, power }) => `${base as number}^${power}`).join() : term;
      const like = merged.get(key);
      if (like) like.coefficient += term.coefficient;
      else merged.set(key, term);
    }
  }
  return [...merged.values()].filter(({ coefficient }) => coefficient !== 0);
}
