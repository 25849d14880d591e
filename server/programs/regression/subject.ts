/** The function of a program whose formula is to be fitted. */
import type { Example } from '../../../worker/evaluator.ts';
import { edited } from '../mutations/code.ts';
import { type Site, sitesOf } from '../mutations/survey.ts';
import { childOf, childrenOf, isFunction, nameOf, type Place } from '../mutations/tree.ts';
import type { Program } from '../program.ts';
import { constant, product, type Sum } from './formula.ts';
import { read, written } from './text.ts';

/** A number in an example: an argument, or a member of one. */
export interface Variable {
  argument: number;
  key?: string;
}

export function variablesOf({ args }: Example): Variable[] {
  return args.flatMap((value, argument): Variable[] =>
    typeof value === 'number'
      ? [{ argument }]
      : Object.keys(value)
          .sort()
          .map((key) => ({ argument, key })),
  );
}

export function valueIn({ args }: Example, { argument, key }: Variable): number {
  const value = args[argument];
  return (typeof value === 'object' ? value[key ?? ''] : value) ?? NaN;
}

const IDENTIFIER = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u;

/** Locals that use each other twice double a formula with each line. */
const MOST_LEAVES = 200;

function isNamed({ place }: Site, name: string): boolean {
  const owner = place.key === 'init' ? place.parent : place;
  const id = owner && childOf(owner, 'id');
  return isFunction(place) && id !== undefined && nameOf(id) === name;
}

function keyOf({ node }: Place): string | number | undefined {
  if (node.type !== 'MemberExpression') return undefined;
  if (!node.computed) return node.property.name;
  return node.property.type === 'Literal' ? (node.property.value as string | number) : undefined;
}

export class Subject {
  readonly #body: Place;
  readonly #parameters: (string | undefined)[];

  /** Undefined unless the function is in an evolve block, with a plain name for each argument of the examples. */
  static in(program: Program, name: string, variables: Variable[], enforceBlocks?: boolean): Subject | undefined {
    const site = sitesOf(program, enforceBlocks).find((each) => isNamed(each, name));
    const subject = site && new Subject(program, site, variables);
    return variables.every(({ argument }) => subject && subject.#parameters[argument]) ? subject : undefined;
  }

  private constructor(
    private readonly program: Program,
    private readonly site: Site,
    private readonly variables: Variable[],
  ) {
    this.#body = childOf(site.place, 'body')!;
    this.#parameters = childrenOf(site.place, 'params').map(nameOf);
  }

  /** What it returns, if that is plain arithmetic. Elements of an array parameter stand for the `fitted` numbers. */
  formula(fitted: number[] = []): Sum | undefined {
    let leaves = 0;
    const leaf = (place: Place): Sum | undefined => {
      if (++leaves > MOST_LEAVES) return undefined;
      const [key, object] = [keyOf(place), childOf(place, 'object') ?? place];
      if (nameOf(object) === 'Math') return key === 'PI' || key === 'E' ? [constant(Math[key])] : undefined;
      const { declaration } = this.site.file.scopes.of(object) ?? {};
      if (declaration?.key !== 'params') {
        const value = key === undefined && declaration?.key === 'id' && childOf(declaration.parent!, 'init');
        return value ? read(value, leaf) : undefined;
      }
      const argument = this.#parameters.indexOf(nameOf(object));
      const base = this.variables.findIndex((each) => each.argument === argument && each.key === key);
      if (base >= 0) return [product({ base, power: 1 })];
      return typeof key === 'number' && key in fitted ? [constant(fitted[key]!)] : undefined;
    };
    if (this.#body.node.type !== 'BlockStatement') return read(this.#body, leaf);
    const last = this.#body.children.at(-1);
    const returned = last?.node.type === 'ReturnStatement' ? childOf(last, 'argument') : undefined;
    return returned && read(returned, leaf);
  }

  /** The program in which it returns this formula, and the formula's code. */
  returning(formula: Sum): { program: Program; code: string } {
    const names = this.variables.map(({ argument, key }) => {
      const member = key === undefined ? '' : IDENTIFIER.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
      return this.#parameters[argument]! + member;
    });
    const code = written(formula, names).text;
    const { start, end } = this.#body;
    const edit = { path: this.site.file.path, start, end, text: `{\n  return ${code};\n}` };
    return { program: edited(this.program, [edit]), code };
  }
}
