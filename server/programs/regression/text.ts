/** Formulas as JavaScript, and back. */
import { atom, binary, type Code, math, negated } from '../mutations/code.ts';
import { calleeOf, childOf, childrenOf, operatorOf, type Place } from '../mutations/tree.ts';
import { CALLS, constant, type Factor, isUnit, product, type Sum, type Term } from './formula.ts';

function numberText(value: number): Code {
  const isPlain = value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e6);
  return atom(isPlain ? String(value) : value.toExponential().replace('+', ''));
}

/** `names` has the code for each variable. */
export function written(formula: Sum, names: string[]): Code {
  function factorText({ base, call, power }: Factor): Code {
    const inner = typeof base === 'number' ? atom(names[base]!) : written(base, names);
    const whole = call ? math(call, inner) : inner;
    const size = Math.abs(power);
    return size === 1 ? whole : size === 0.5 ? math('sqrt', whole) : binary(whole, '**', numberText(size));
  }

  function termText({ coefficient, factors }: Term): Code {
    const productOf = (parts: Code[]): Code => parts.reduce((left, right) => binary(left, '*', right));
    const [above, below] = [1, -1].map((sign) => factors.filter(({ power }) => sign * power > 0).map(factorText)) as [
      Code[],
      Code[],
    ];
    if (!isUnit(coefficient) || above.length === 0) above.unshift(numberText(coefficient));
    else if (coefficient < 0) above[0] = negated(above[0]!);
    return below.length === 0 ? productOf(above) : binary(productOf(above), '/', productOf(below));
  }

  const [first = constant(0), ...rest] = formula.toSorted(
    (a, b) => Math.sign(b.coefficient) - Math.sign(a.coefficient),
  );
  return rest.reduce(
    (sum, { coefficient, factors }) =>
      binary(sum, coefficient < 0 ? '-' : '+', termText({ coefficient: Math.abs(coefficient), factors })),
    termText(first),
  );
}

const raised = (base: Sum, power: number): Factor => ({ base, power });
const minus = (sum: Sum): Sum => [{ coefficient: -1, factors: [raised(sum, 1)] }];

function power(base: Sum, exponent: Sum): Sum {
  const [only, ...others] = exponent;
  if (only?.factors.length === 0 && others.length === 0) return [product(raised(base, only.coefficient))];
  return [product({ base: [product({ base, call: 'log', power: 1 }, raised(exponent, 1))], call: 'exp', power: 1 })];
}

/** Undefined for code that is more than arithmetic. `leaf` says what a name or a member stands for. */
export function read(place: Place, leaf: (place: Place) => Sum | undefined): Sum | undefined {
  const { node } = place;
  if (node.type === 'Literal') return typeof node.value === 'number' ? [constant(node.value)] : undefined;
  if (node.type === 'TSNonNullExpression') return read(childOf(place, 'expression')!, leaf);
  const operation = calleeOf(place) || operatorOf(place);
  if (!operation) return leaf(place);
  const operands = childrenOf(place, 'left', 'right', 'argument', 'arguments').map((each) => read(each, leaf));
  const [a, b] = operands;
  if (!a || operands.includes(undefined)) return undefined;
  const call = CALLS.find((name) => operation === `Math.${name}`);
  if (call) return [product({ base: a, call, power: 1 })];
  if (operation === 'Math.sqrt') return [product(raised(a, 0.5))];
  if (!b) return operation === '-' ? a.map((term) => ({ ...term, coefficient: -term.coefficient })) : undefined;
  if (operation === '+' || operation === '-') return [...a, ...(operation === '+' ? b : minus(b))];
  if (operation === '*' || operation === '/') return [product(raised(a, 1), raised(b, operation === '*' ? 1 : -1))];
  return operation === '**' || operation === 'Math.pow' ? power(a, b) : undefined;
}
