import { codeAt, type Edit, removing, replacing } from './code.ts';
import type { Site } from './survey.ts';
import { childrenOf, type Place, within } from './tree.ts';

/** The parts of an expression that could stand for all of it. */
function partsOf({ file, place, kind }: Site): Place[] {
  if (kind === 'test') return place.node.type === 'LogicalExpression' ? place.children : [];
  const parts = childrenOf(place, 'left', 'right', 'argument', 'arguments', 'consequent', 'alternate');
  return parts.filter((part) => file.numbers.has(part));
}

/** Whether a statement declares only names that nothing uses. */
export function isUnused({ file, place }: Site): boolean {
  if (!/^(?:Variable|Function|Class)Declaration$/.test(place.node.type)) return false;
  const names = [place, ...childrenOf(place, 'declarations')].flatMap((owner) =>
    childrenOf(owner, 'id').flatMap(within),
  );
  return names.every(
    (name) => file.scopes.of(name)?.uses.every((use) => use.start >= place.start && use.end <= place.end) ?? true,
  );
}

/** The ways to make a site smaller that leave a program which parses, and in which every name is still declared. */
export function reductionsOf(site: Site): Edit[] {
  const { file, place, kind } = site;
  if (kind === 'other') return [];
  if (kind !== 'statement') return partsOf(site).map((part) => replacing(site, codeAt(file, part)));
  const isOptional = /^(?:If|Expression|For\w*|While|DoWhile|Empty)Statement$/.test(place.node.type);
  return isOptional || isUnused(site) ? [removing(site)] : [];
}
