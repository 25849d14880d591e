import { type Node, parseSync, visitorKeys } from 'oxc-parser';

/** A node with its surroundings. Parentheses are no places of their own: `start` and `end` take them in. */
export interface Place {
  node: Node;
  start: number;
  end: number;
  parent: Place | undefined;
  /** The field of the parent that holds the node. */
  key: string;
  children: Place[];
}

/** Every place of a file outside its types, parents first. A file that does not parse has none. */
export function placesOf(path: string, text: string): Place[] {
  const { program, errors } = parseSync(path, text);
  const places: Place[] = [];
  const visit = (outer: Node, parent: Place | undefined, key: string): void => {
    let node = outer;
    while (node.type === 'ParenthesizedExpression') node = node.expression;
    if (node.type.startsWith('TS') && !('expression' in node && node.type.endsWith('Expression'))) return;
    const place: Place = { node, start: outer.start, end: outer.end, parent, key, children: [] };
    places.push(place);
    parent?.children.push(place);
    const fields = node as unknown as Record<string, Node | (Node | null)[] | null | undefined>;
    for (const field of visitorKeys[node.type] ?? []) {
      const value = fields[field];
      for (const child of Array.isArray(value) ? value : [value]) if (child) visit(child, place, field);
    }
  };
  if (errors.length === 0) visit(program, undefined, '');
  return places;
}

export function childOf(place: Place, key: string): Place | undefined {
  return place.children.find((child) => child.key === key);
}

export function childrenOf(place: Place, ...keys: string[]): Place[] {
  return place.children.filter((child) => keys.includes(child.key));
}

/** The place and all that is below it. */
export function within(place: Place): Place[] {
  return [place, ...place.children.flatMap(within)];
}

/** The nearest place above that passes the test. */
export function above(place: Place, test: (place: Place) => boolean): Place | undefined {
  let at = place.parent;
  while (at && !test(at)) at = at.parent;
  return at;
}

export function isFunction({ node }: Place): boolean {
  return ['FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression'].includes(node.type);
}

export function isLoop({ node }: Place): boolean {
  return ['ForStatement', 'WhileStatement', 'DoWhileStatement'].includes(node.type);
}

export function operatorOf({ node }: Place): string {
  return 'operator' in node ? String(node.operator) : '';
}

/** `f` for a call of `f`, `Math.min` for a call of that, and `.slice` for a method of anything else. */
export function calleeOf({ node }: Place): string {
  if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return '';
  const { callee } = node;
  if (callee.type === 'Identifier') return callee.name;
  if (callee.type !== 'MemberExpression' || callee.computed) return '';
  const ofMath = callee.object.type === 'Identifier' && callee.object.name === 'Math';
  return `${ofMath ? 'Math' : ''}.${callee.property.name}`;
}

/** The name of the variable that the place stands for. Names of properties and labels are none. */
export function nameOf({ node, parent, key }: Place): string | undefined {
  if (node.type !== 'Identifier' || key === 'label') return undefined;
  const computed = parent && 'computed' in parent.node && parent.node.computed;
  return (key === 'property' || key === 'key') && !computed ? undefined : node.name;
}
