import type { Random } from '../../random.ts';
import { atom, binary, choice, type Code, codeAt, math, negated } from './code.ts';
import type { Variable } from './scope.ts';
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

const READ_HERE = 9;

/** Makes up small expressions from what is in scope at a site. */
export class Terms {
  readonly #random: Random;
  readonly #values: { code: Code; weight: number }[];

  constructor(site: Site, random: Random) {
    const { file, place } = site;
    const home = (at: Place): Place | undefined => above(at, isFunction);
    // What the code reads here is likeliest to matter here, and then the rest of its function.
    const weightOf = ({ declaration, uses }: Variable): number =>
      uses.some((use) => place.start <= use.start && use.end <= place.end)
        ? READ_HERE
        : home(declaration) === home(place)
          ? 3
          : 1;
    const variables = file.scopes
      .visibleAt(place)
      .filter((variable) => file.numbers.has(variable))
      .map((variable) => ({ code: atom(variable.name), weight: weightOf(variable) }));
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

  constant(): Code {
    return this.#number(this.#magnitude());
  }

  factor(): Code {
    return this.#number(this.#share());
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
      [1, () => math('abs', binary(first, '-', this.#levels(first)(1)))],
    );
  }

  /** A multiple of a value, and most likely of one that has had no say here yet. */
  multiple(): Code {
    if (this.#values.length === 0) return this.constant();
    const { code } = this.#random.weighted(this.#values, ({ weight }) => (weight === READ_HERE ? 2 : weight));
    return binary(this.#number(10 ** (0.6 * this.#random.normal())), '*', code);
  }

  /** The value, but a fixed one beyond some level. That is near the level, so only one scale has to be guessed. */
  stepped(value: Code): Code {
    const level = this.#magnitude();
    const fixed = this.#number(level * Math.exp(this.#random.normal()));
    return choice(binary(value, this.#random.pick(['<', '>']), this.#number(level)), fixed, value);
  }

  signedTerm(): Code {
    const value = this.among([3, () => this.constant()], [1, () => this.variable()], [1, () => this.term()]);
    return this.#random.chance(0.5) ? negated(value) : value;
  }

  /** Often large enough to outweigh the rest of a formula. */
  bonus(): Code {
    return this.among(
      [1, () => this.constant()],
      [1, () => this.#number(30 * this.#magnitude())],
      [1, () => this.variable()],
    );
  }

  test(): Code {
    const value = this.variable();
    const level = this.#levels(value);
    const compare = (operator: string, stretch = 1): Code => binary(value, operator, level(stretch));
    return this.among(
      [6, () => compare(this.#random.pick(['<', '>']))],
      [2, () => binary(compare('>'), '&&', compare('<', 1.3 + 4 * this.#random.next()))],
      [0.3, () => binary(value, '===', this.variable(value))],
    );
  }

  /** Something to hold a value against. A share of another value needs no guess at the scale. */
  #levels(value: Code): (stretch: number) => Code {
    const [magnitude, share, other] = [this.#magnitude(), this.#share(), this.variable(value)];
    if (this.#random.chance(0.5)) return (stretch) => this.#number(stretch * magnitude);
    return (stretch) => binary(this.#number(stretch * share), '*', other);
  }

  /** Nothing is known of the scale that the program works on, so this spreads over several. */
  #magnitude(): number {
    return 10 ** (0.6 + 0.8 * this.#random.normal());
  }

  #share(): number {
    return 10 ** (0.55 * this.#random.normal() - 0.45);
  }

  #number(value: number): Code {
    return atom(String(Number(value.toPrecision(2))));
  }
}
