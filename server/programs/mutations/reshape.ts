import type { Random } from '../../random.ts';
import {
  atom,
  binary,
  choice,
  type Code,
  codeAt,
  type Edit,
  insertingBefore,
  math,
  negated,
  replacing,
} from './code.ts';
import { isUnused, reductionsOf } from './reductions.ts';
import type { Site } from './survey.ts';
import { canMove, Terms } from './terms.ts';
import { calleeOf, childOf, childrenOf, isFunction, operatorOf, type Place, within } from './tree.ts';

interface Reshaper {
  suits(site: Site): boolean;
  change(site: Site, random: Random, donated: Site[]): Edit | undefined;
}

/** Together these bound how far a program can grow: characters in one formula, and early returns in one block. */
export const LIMITS = { formula: 100, returns: 10 };

const RELATIVES = [
  ['+', '-'],
  ['*', '/'],
  ['<', '>', '<=', '>='],
  ['===', '<=', '>='],
  ['&&', '||'],
  ['Math.min', 'Math.max'],
  ['Math.floor', 'Math.ceil', 'Math.round'],
  ['Math.sin', 'Math.cos'],
  ['Math.sqrt', 'Math.log1p', 'Math.cbrt'],
];

const isNumber = ({ kind }: Site): boolean => kind === 'number';
const isExpression = ({ kind }: Site): boolean => kind === 'number' || kind === 'test';

/** Refuses a change that makes a long formula longer. */
function rewriting(site: Site, code: Code): Edit | undefined {
  const edit = replacing(site, code);
  const gain = edit.text.length - (edit.end - edit.start);
  const continues = (place: Place): boolean =>
    /^(?:Binary|Logical|Unary|Conditional|Call|Member|TSNonNull)Expression$/.test(place.node.type);
  let formula = site.place;
  while (formula.parent && continues(formula.parent)) formula = formula.parent;
  return gain > 0 && formula.end - formula.start + gain > LIMITS.formula ? undefined : edit;
}

/** `return x`, or `if (test) return x`, where x is a number. */
function returnsNumber(site: Site): boolean {
  const { file, place } = site;
  const last = place.node.type === 'IfStatement' && !place.node.alternate ? childOf(place, 'consequent') : place;
  if (site.kind !== 'statement' || last?.node.type !== 'ReturnStatement') return false;
  return last.children.some((value) => file.numbers.has(value) && !file.demands.has(value));
}

function returningEarly(site: Site, statement: string): Edit | undefined {
  const siblings = site.place.parent?.children ?? [];
  const full = siblings.filter(({ node }) => node.type === 'IfStatement').length >= LIMITS.returns;
  const repeated = siblings.some((sibling) => codeAt(site.file, sibling).text === statement);
  return full || repeated ? undefined : insertingBefore(site, statement);
}

function grow(site: Site, random: Random): Edit | undefined {
  const [terms, old] = [new Terms(site, random), codeAt(site.file, site.place)];
  const isLiteral = site.place.node.type === 'Literal';
  const term = isLiteral ? binary(terms.factor(), '*', terms.variable()) : terms.term();
  const grown = terms.among(
    [10, () => binary(old, random.pick(['+', '-']), terms.multiple())],
    [2, () => binary(old, random.pick(['+', '-']), term)],
    [2, () => binary(old, random.pick(['*', '/']), terms.variable(old))],
    [3, () => math(random.pick(['min', 'max']), old, terms.signedTerm())],
    [isLiteral ? 0 : 1, () => binary(terms.factor(), '*', old)],
    [isLiteral ? 0 : 1, () => math('abs', binary(old, '-', term))],
    [isLiteral ? 0 : 0.5, () => binary(old, '**', atom('2'))],
    [isLiteral ? 0 : 0.5, () => math(random.pick(['sqrt', 'log1p']), math('abs', old))],
  );
  return rewriting(site, grown);
}

function swap(site: Site, random: Random): Edit | undefined {
  const { file, place, kind } = site;
  const [terms, old] = [new Terms(site, random), codeAt(file, place)];
  const name = calleeOf(place) || operatorOf(place);
  const relatives = (RELATIVES.find((family) => family.includes(name)) ?? []).filter((other) => other !== name);
  const [left, right] = childrenOf(place, 'left', 'right').map((part) => codeAt(file, part));
  const forms: [number, () => Code][] = [[1, () => (kind === 'test' ? terms.test() : terms.term())]];
  if (place.node.type === 'Identifier') forms.push([3, () => terms.variable(old)]);
  if (kind === 'number' && !old.text.startsWith('-')) forms.push([0.3, () => negated(old)]);
  if (left && right && ['-', '/'].includes(name)) forms.push([1, () => binary(right, name, left)]);
  if (left && right && relatives.length > 0) forms.push([2, () => binary(left, random.pick(relatives), right)]);
  if (name.startsWith('Math.') && relatives.length > 0)
    forms.push([2, () => atom(old.text.replace(name, random.pick(relatives)))]);
  return rewriting(site, terms.among(...forms));
}

function condition(site: Site, random: Random): Edit | undefined {
  const terms = new Terms(site, random);
  const [test, old] = [terms.test(), codeAt(site.file, site.place)];
  if (site.kind === 'statement') return returningEarly(site, `if (${test.text}) return ${terms.signedTerm().text};`);
  if (site.kind === 'test') return rewriting(site, binary(old, random.pick(['&&', '||']), test));
  if (site.place.node.type === 'Identifier') return rewriting(site, terms.stepped(old));
  const branched = terms.among(
    [1, () => choice(test, terms.signedTerm(), old)],
    [1, () => binary(old, random.pick(['+', '-']), choice(test, terms.bonus(), atom('0')))],
  );
  return rewriting(site, branched);
}

function graft(site: Site, random: Random, donated: Site[]): Edit | undefined {
  const isGuard = (other: Site): boolean => returnsNumber(other) && other.place.node.type === 'IfStatement';
  const sources = donated.filter(site.kind === 'statement' ? isGuard : (other) => other.kind === site.kind);
  if (sources.length === 0) return undefined;
  // A lone name or number is something that `swap` can make up.
  const source = random.weighted(sources, ({ place }) => (place.children.length > 0 ? 1 : 0.1));
  if (!canMove(source, site)) return undefined;
  const [code, old] = [codeAt(source.file, source.place), codeAt(site.file, site.place)];
  if (site.kind === 'statement') return returningEarly(site, code.text.replace(/;?$/, ';'));
  return rewriting(site, random.chance(0.6) ? code : binary(old, site.kind === 'test' ? '&&' : '+', code));
}

/** The statements that a program can most often do without: those that only adjust a number, or cut a path short. */
function isAdjustment(site: Site): boolean {
  const { file, place } = site;
  if (place.node.type === 'ReturnStatement') return false;
  if (returnsNumber(site) || isUnused(site)) return true;
  return within(place).every((part) => {
    const { type } = part.node;
    if (type !== 'AssignmentExpression')
      return (
        !isFunction(part) &&
        !/^(?:Update|For|While|Do|Break|Return|Continue)/.test(type) &&
        (type !== 'CallExpression' || calleeOf(part).startsWith('Math.'))
      );
    return operatorOf(part) !== '=' && !part.children.some((side) => file.demands.has(side));
  });
}

/** The mutations that change the shape of the code, and so need a syntax tree. */
export const RESHAPERS = {
  grow: { suits: isNumber, change: grow },
  swap: { suits: isExpression, change: swap },
  prune: {
    suits: (site) => (site.kind !== 'statement' || isAdjustment(site)) && reductionsOf(site).length > 0,
    change: (site, random) => random.pick(reductionsOf(site)),
  },
  condition: {
    suits: (site) =>
      returnsNumber(site) || site.kind === 'test' || (isNumber(site) && site.place.node.type !== 'Literal'),
    change: condition,
  },
  graft: { suits: (site) => returnsNumber(site) || isExpression(site), change: graft },
} satisfies Record<string, Reshaper>;
