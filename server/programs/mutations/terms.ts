import type { Random } from '../../random.ts';
import { atom, binary, type Code, codeAt, math, negated } from './code.ts';
import type { Site } from './survey.ts';
import { above, calleeOf, isFunction, nameOf, type Place, within } from './tree.ts';

const INERT =
  /^(?:Identifier|Literal|(?:Binary|Logical|Unary|Conditional|Member|Call|TSNonNull)Expression|(?:If|Return|Block)Statement)$/;

/** Whether the code at `source`, which may be in another program, can run at `target` and change nothing there. */
export function canMove(source: Site, target: Site): boolean {
  const { scopes, numbers } = target.file;
  const visible = new Map(scopes.visibleAt(target.place).map((variable) => [variable.name, variable]));
  return within(source.place).every((place) => {
    if (!INERT.test(place.node.type)) return false;
    if (place.node.type === 'CallExpression') return calleeOf(place).startsWith('Math.');
    const name = nameOf(place);
    if (name === undefined) return true;
    const [there, here] = [source.file.scopes.of(place), visible.get(name)];
    if (!there) return !scopes.find(name, target.place);
    return here !== undefined && numbers.has(here) === source.file.numbers.has(there);
  });
}

/** Makes up small expressions from what is in scope at a site. */
export class Terms {
  readonly #random: Random;
  readonly #values: { code: Code; weight: number }[];

  constructor(site: Site, random: Random) {
    const { file, place } = site;
    const home = (at: Place): Place | undefined => above(at, isFunction);
    const variables = file.scopes
      .visibleAt(place)
      .filter((variable) => file.numbers.has(variable))
      .map(({ name, declaration }) => ({ code: atom(name), weight: home(declaration) === home(place) ? 3 : 1 }));
    const fields = file.sites
      .filter((other) => other.kind === 'number' && /^(?:Member|TSNonNull)/.test(other.place.node.type))
      .filter((other) => home(other.place) === home(place))
      .slice(0, 16)
      .filter((other) => canMove(other, site))
      .map((other) => ({ code: codeAt(file, other.place), weight: 1 }));
    this.#random = random;
    this.#values = [...variables, ...fields];
  }

  /** One of the forms, in proportion to the number before it. */
  among<Made>(...forms: [weight: number, make: () => Made][]): Made {
    return this.#random.weighted(forms, ([weight]) => weight)[1]();
  }

  /** Nothing is known of the scale that the program works on, so this spreads over several. */
  constant(): Code {
    return this.#number(10 ** (3.5 * this.#random.next() - 1.5));
  }

  factor(): Code {
    return this.#number(Math.exp(1.2 * this.#random.normal() - 0.5));
  }

  variable(other?: Code): Code {
    const values = this.#values.filter(({ code }) => code.text !== other?.text);
    return values.length === 0 ? this.constant() : this.#random.weighted(values, ({ weight }) => weight).code;
  }

  term(): Code {
    const first = this.variable();
    const second = (): Code => this.variable(first);
    return this.among(
      [3, () => first],
      [2, () => this.constant()],
      [3, () => binary(this.factor(), '*', first)],
      [3, () => binary(first, this.#random.pick(['+', '-', '*', '/']), second())],
      [1, () => binary(this.constant(), '/', binary(first, '+', this.constant()))],
      [1, () => math('abs', binary(first, '-', this.#level(first)))],
    );
  }

  signedTerm(): Code {
    const value = this.among([2, () => this.constant()], [1, () => this.variable()]);
    return this.among([2, () => value], [2, () => negated(value)], [1, () => this.term()]);
  }

  test(): Code {
    const value = this.variable();
    const compare = (operator: string): Code => binary(value, operator, this.#level(value));
    return this.among(
      [6, () => compare(this.#random.pick(['<', '>']))],
      [2, () => binary(compare('>'), '&&', compare('<'))],
      [1, () => binary(value, '===', this.variable(value))],
    );
  }

  /** Something to hold a value against. A share of another value needs no guess at the scale. */
  #level(value: Code): Code {
    return this.among([1, () => this.constant()], [1, () => binary(this.factor(), '*', this.variable(value))]);
  }

  #number(value: number): Code {
    return atom(String(Number(value.toPrecision(2))));
  }
}
