/** A formula's values in all rows at once, and their derivatives by its fitted numbers. This is the hot path. */
import { type Call, type Factor, isPlain, isRound, type Sum, type Term } from './formula.ts';

export type Column = number[];

/** A number that a fit may set, with the derivative by it in each row. */
export interface Slope {
  slope: Column;
  /** Moves the number this far from where it was when the slope was taken. */
  move(step: number): void;
}

export interface Evaluated {
  values: Column;
  /** Reverse-mode differentiation: `outer` is the derivative of the result by these values. */
  differentiate(outer: Column, slopes: Slope[]): void;
}

const DERIVATIVES: Record<Call, (argument: number, value: number) => number> = {
  exp: (_, value) => value,
  log: (argument) => 1 / argument,
  sin: Math.cos,
  cos: (argument) => -Math.sin(argument),
  tanh: (_, value) => 1 - value * value,
  abs: Math.sign,
};

function multiplyBy(values: Column, base: Column, power: number): void {
  const { length } = values;
  if (power === 0) return;
  if (power === 1) for (let row = 0; row < length; row++) values[row]! *= base[row]!;
  else if (power === -1) for (let row = 0; row < length; row++) values[row]! /= base[row]!;
  else if (Math.abs(power) === 0.5)
    for (let row = 0; row < length; row++)
      values[row]! *= power > 0 ? Math.sqrt(base[row]!) : 1 / Math.sqrt(base[row]!);
  else if (isRound(power) && Math.abs(power) < 16) {
    multiplyBy(values, base, Math.sign(power));
    multiplyBy(values, base, power - Math.sign(power));
  } else for (let row = 0; row < length; row++) values[row]! *= Math.exp(power * Math.log(base[row]!));
}

function times(a: Column, b: Column): Column {
  const result = a.slice();
  multiplyBy(result, b, 1);
  return result;
}

function applying(call: Call, { values: inputs, differentiate }: Evaluated): Evaluated {
  const [apply, derive, values] = [Math[call], DERIVATIVES[call], inputs.slice()];
  for (let row = 0; row < values.length; row++) values[row] = apply(inputs[row]!);
  return {
    values,
    differentiate(outer, slopes) {
      const inner = outer.slice();
      for (let row = 0; row < inner.length; row++) inner[row]! *= derive(inputs[row]!, values[row]!);
      differentiate(inner, slopes);
    },
  };
}

function baseOf({ base, call }: Factor, columns: Column[]): Evaluated {
  if (typeof base === 'number') return { values: columns[base]!, differentiate: () => undefined };
  return call ? applying(call, evaluate(base, columns)) : evaluate(base, columns);
}

function evaluateTerm(term: Term, columns: Column[]): Evaluated {
  const { coefficient, factors } = term;
  const bases = factors.map((factor) => baseOf(factor, columns));
  const values = columns[0]!.slice().fill(coefficient);
  factors.forEach(({ power }, index) => multiplyBy(values, bases[index]!.values, power));
  function differentiate(outer: Column, slopes: Slope[]): void {
    const byLogarithm = times(outer, values);
    // A coefficient must change by orders of magnitude to make up for an exponent, so beside one it moves in logarithms.
    const isCurved = factors.some(({ call, power }) => call === 'exp' || !isRound(power));
    const move = (step: number): void => void (term.coefficient = coefficient * (isCurved ? Math.exp(step) : 1 + step));
    if (!isPlain(coefficient)) slopes.push({ slope: byLogarithm, move });
    factors.forEach((factor, index) => {
      const [{ power }, base] = [factor, bases[index]!];
      if (!isRound(power)) {
        const slope = byLogarithm.slice();
        for (let row = 0; row < slope.length; row++) slope[row] = slope[row]! * Math.log(base.values[row]!) || 0;
        slopes.push({ slope, move: (step) => void (factor.power = power + step) });
      }
      if (typeof factor.base === 'number') return;
      const inner = byLogarithm.slice();
      for (let row = 0; row < inner.length; row++) inner[row] = (inner[row]! * power) / base.values[row]! || 0;
      base.differentiate(inner, slopes);
    });
  }
  return { values, differentiate };
}

export function evaluate(sum: Sum, columns: Column[]): Evaluated {
  if (sum.length === 1) return evaluateTerm(sum[0]!, columns);
  const terms = sum.map((term) => evaluateTerm(term, columns));
  const values = columns[0]!.slice().fill(0);
  for (const term of terms) for (let row = 0; row < values.length; row++) values[row]! += term.values[row]!;
  return { values, differentiate: (outer, slopes) => terms.forEach((term) => term.differentiate(outer, slopes)) };
}
