import type { Scopes, Variable } from './scope.ts';
import { above, calleeOf, childOf, childrenOf, isFunction, operatorOf, type Place } from './tree.ts';

const ARITHMETIC = /^(?:[-*/%&|^~]|\*\*|<<|>>>?)=?$|^(?:\+\+|--)$/;
export const COMPARISON = /^(?:[<>]=?|[!=]==?)$/;

/** The annotation of a variable, or of a function's result, where it is `number` or `number[]`. */
function annotationOf(place: Place | undefined): 'number' | 'number[]' | undefined {
  const node = place?.node;
  const annotation =
    node?.type === 'Identifier' ? node.typeAnnotation : node && 'returnType' in node && node.returnType;
  const type = annotation ? annotation.typeAnnotation : undefined;
  if (type?.type === 'TSNumberKeyword') return 'number';
  return type?.type === 'TSArrayType' && type.elementType.type === 'TSNumberKeyword' ? 'number[]' : undefined;
}

/** The function whose result a place is. */
export function returnedBy(place: Place): Place | undefined {
  const { parent, key } = place;
  const isBody = parent && isFunction(parent) && key === 'body' && place.node.type !== 'BlockStatement';
  return isBody || parent?.node.type === 'ReturnStatement' ? above(place, isFunction) : undefined;
}

/** The variable that a place is stored in: by a declaration, by an assignment, or as an argument. */
export function storedIn(place: Place, scopes: Scopes): Variable | undefined {
  const { parent, key } = place;
  if (!parent) return undefined;
  if (key === 'init') return scopes.of(childOf(parent, 'id'));
  if (key === 'right' && parent.node.type.startsWith('Assignment')) return scopes.of(childOf(parent, 'left'));
  const callee = key === 'arguments' ? scopes.functionOf(parent) : undefined;
  const parameter = callee && childrenOf(callee, 'params')[childrenOf(parent, key).indexOf(place)];
  return parameter && scopes.of(childOf(parameter, 'left') ?? parameter);
}

/**
 * The places and variables that hold numbers, and the functions that return one. Plain JavaScript says nothing of its
 * types, so what is done with a value counts as much as where it comes from.
 */
export function numbersOf(places: Place[], scopes: Scopes): Set<Place | Variable> {
  const numbers = new Set<Place | Variable>();
  const results = new Set<Place>();
  const has = (item: Place | Variable | undefined): boolean => item !== undefined && numbers.has(item);
  const returnsNumber = (callee: Place | undefined): boolean =>
    callee !== undefined && (results.has(callee) || annotationOf(callee) === 'number');

  const byOrigin = (place: Place): boolean => {
    const { node } = place;
    switch (node.type) {
      case 'Literal':
        return typeof node.value === 'number';
      case 'Identifier':
        return has(scopes.of(place)) || annotationOf(place) === 'number';
      case 'BinaryExpression':
      case 'UnaryExpression':
        return ARITHMETIC.test(node.operator) || (node.operator === '+' && place.children.every(has));
      case 'ConditionalExpression':
        return childrenOf(place, 'consequent', 'alternate').every(has);
      case 'TSNonNullExpression':
        return place.children.every(has);
      case 'CallExpression':
        return calleeOf(place).startsWith('Math.') || returnsNumber(scopes.functionOf(place));
      case 'MemberExpression':
        if (node.computed) return annotationOf(scopes.of(childOf(place, 'object'))?.declaration) === 'number[]';
        return node.property.name === 'length';
      default:
        return false;
    }
  };

  const byUse = (place: Place): boolean => {
    const { parent, key, node } = place;
    if (!parent || node.type === 'SpreadElement' || (node.type === 'Literal' && !byOrigin(place))) return false;
    const operator = operatorOf(parent);
    if (ARITHMETIC.test(operator)) return true;
    if (/^[<>]=?$/.test(operator)) return parent.children.some(has);
    if (operator === '+' || key === 'consequent' || key === 'alternate') return has(parent);
    if (key === 'arguments' && calleeOf(parent).startsWith('Math.')) return true;
    return has(storedIn(place, scopes)) || annotationOf(returnedBy(place)) === 'number';
  };

  const bottomUp = places.toReversed();
  for (let known = -1; known < numbers.size;) {
    known = numbers.size;
    for (const place of bottomUp) {
      if (numbers.has(place) || !(byOrigin(place) || byUse(place))) continue;
      const stored = place.key === 'init' ? storedIn(place, scopes) : undefined;
      for (const item of [place, scopes.of(place), stored]) if (item) numbers.add(item);
      const owner = returnedBy(place);
      if (owner) results.add(owner);
    }
  }
  return numbers;
}
