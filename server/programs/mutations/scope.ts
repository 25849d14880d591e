import { above, childOf, childrenOf, isFunction, nameOf, type Place } from './tree.ts';

export interface Variable {
  name: string;
  declaration: Place;
  /** The offset from which it surely has a value. */
  ready: number;
  uses: Place[];
}

const BLOCKS = ['Program', 'BlockStatement', 'SwitchStatement', 'CatchClause', 'StaticBlock'];

function opensScope(place: Place): boolean {
  return isFunction(place) || BLOCKS.includes(place.node.type) || place.node.type.startsWith('For');
}

/** The names that a pattern such as `[a, { b = 1 }]` declares. */
function namesIn(pattern: Place): Place[] {
  if (pattern.node.type === 'Identifier') return [pattern];
  return childrenOf(pattern, 'elements', 'properties', 'value', 'left', 'argument').flatMap(namesIn);
}

/** Which variable each name of a file means. */
export class Scopes {
  readonly #declared = new Map<Place, Map<string, Variable>>();
  readonly #meanings = new Map<Place, Variable>();

  constructor(places: Place[]) {
    for (const place of places) this.#declareAt(place);
    for (const place of places) {
      const name = nameOf(place);
      const variable = name === undefined || this.#meanings.has(place) ? undefined : this.find(name, place);
      if (!variable) continue;
      this.#meanings.set(place, variable);
      variable.uses.push(place);
    }
  }

  /** The variable that a name declares or uses. */
  of(place: Place | undefined): Variable | undefined {
    return place && this.#meanings.get(place);
  }

  find(name: string, from: Place): Variable | undefined {
    const scope = above(from, (place) => this.#declared.get(place)?.has(name) ?? false);
    return scope && this.#declared.get(scope)?.get(name);
  }

  /** The variables that code at a place can read. */
  visibleAt(place: Place): Variable[] {
    const nearest = new Map<string, Variable>();
    for (let scope = place.parent; scope; scope = scope.parent)
      for (const [name, variable] of this.#declared.get(scope) ?? [])
        if (!nearest.has(name)) nearest.set(name, variable);
    return [...nearest.values()].filter(({ ready }) => ready <= place.start);
  }

  /** The function that a call runs, where the file has it. */
  functionOf(call: Place): Place | undefined {
    const declaration = this.of(childOf(call, 'callee'))?.declaration;
    const owner = declaration?.key === 'id' ? declaration.parent : undefined;
    return owner && [owner, ...childrenOf(owner, 'init')].find(isFunction);
  }

  #declareAt(place: Place): void {
    const { node, parent } = place;
    if (isFunction(place)) this.#declare(childrenOf(place, 'params'), place, childOf(place, 'body')?.start ?? Infinity);
    if (node.type === 'CatchClause') this.#declare(childrenOf(place, 'param'), place, Infinity);
    if (
      node.type === 'FunctionDeclaration' ||
      node.type === 'ClassDeclaration' ||
      parent?.node.type === 'ImportDeclaration'
    )
      this.#declare(childrenOf(place, 'id', 'local'), above(place, opensScope), 0);
    if (node.type === 'VariableDeclarator' && parent) {
      const loop = parent.key === 'left' ? parent.parent : undefined;
      const ready = node.init ? node.end : ((loop && childOf(loop, 'body')?.start) ?? Infinity);
      const hoisted = parent.node.type === 'VariableDeclaration' && parent.node.kind === 'var';
      const scope = above(place, hoisted ? (at) => isFunction(at) || !at.parent : opensScope);
      this.#declare(childrenOf(place, 'id'), scope, ready);
    }
  }

  #declare(patterns: Place[], scope: Place | undefined, ready: number): void {
    if (!scope) return;
    const variables = this.#declared.get(scope) ?? new Map<string, Variable>();
    this.#declared.set(scope, variables);
    for (const declaration of patterns.flatMap(namesIn)) {
      const name = nameOf(declaration) ?? '';
      const variable = variables.get(name) ?? { name, declaration, ready, uses: [] };
      variables.set(name, variable);
      this.#meanings.set(declaration, variable);
    }
  }
}
