import { COMPARISON, returnedBy, storedIn } from './numbers.ts';
import type { Scopes, Variable } from './scope.ts';
import { calleeOf, childOf, isLoop, operatorOf, type Place } from './tree.ts';

/** The value ends up as an index, a length or a set of bits. */
export const WHOLE = 1;
/** The value decides when a loop ends. */
export const STEERS = 2;

const BITWISE = /^(?:[&|^~]|<<|>>>?)=?$/;
const ROUNDS = /^Math\.(?:floor|ceil|round|trunc)$/;
const TAKES_WHOLE = /Array$|^Math\.imul$|^\.(?:at|slice|subarray|repeat|toFixed|toString|padStart|charAt|charCodeAt)$/;
const PASSES_ON = /^(?:Binary|Logical|Unary|Update|Conditional|Array|Sequence|Assignment|TS\w+)Expression$/;

/** What the rest of the file demands of the value at each place, followed through variables, arguments and results. */
export function demandsOf(places: Place[], scopes: Scopes): Map<Place, number> {
  const onPlaces = new Map<Place, number>();
  /** For a function, what is demanded of its result. */
  const onNames = new Map<Variable | Place | undefined, number>();

  const demandOn = (place: Place): number => {
    const { parent, key } = place;
    if (!parent) return 0;
    const { node } = parent;
    const inherited = onPlaces.get(parent) ?? 0;
    const stored = (onNames.get(storedIn(place, scopes)) ?? 0) | (onNames.get(returnedBy(place)) ?? 0);
    if (isLoop(parent)) return key === 'test' || key === 'update' ? STEERS : 0;
    if (node.type === 'MemberExpression') return key === 'property' ? WHOLE : node.computed ? inherited : 0;
    if (node.type === 'Property') return node.key.type === 'Identifier' && node.key.name === 'length' ? WHOLE : 0;
    if (key === 'arguments') {
      const callee = calleeOf(parent);
      if (TAKES_WHOLE.test(callee)) return WHOLE;
      if (callee.startsWith('Math.')) return ROUNDS.test(callee) ? inherited & ~WHOLE : inherited;
    }
    if (key === 'test' || !PASSES_ON.test(node.type)) return stored;
    const operator = operatorOf(parent);
    if (BITWISE.test(operator) || (operator === '%' && key === 'right')) return inherited | WHOLE;
    return COMPARISON.test(operator) ? inherited & ~WHOLE : inherited | stored;
  };

  for (let changed = true; changed;) {
    changed = false;
    for (const place of places) {
      const demand = demandOn(place);
      if (demand === 0) continue;
      onPlaces.set(place, demand);
      const name = childOf(place, 'callee') ? scopes.functionOf(place) : scopes.of(place);
      const before = onNames.get(name) ?? 0;
      if (!name || (before | demand) === before) continue;
      onNames.set(name, before | demand);
      changed = true;
    }
  }
  return onPlaces;
}
