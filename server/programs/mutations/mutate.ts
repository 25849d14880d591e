import type { Random } from '../../random.ts';
import type { Program } from '../program.ts';
import { type Edit, edited, ideaOf } from './code.ts';
import { type Constant, constantsOf, setting } from './constants.ts';
import { returnedBy } from './numbers.ts';
import { RESHAPERS } from './reshape.ts';
import { type Site, sitesOf } from './survey.ts';
import { above, isLoop, type Place } from './tree.ts';

export const MUTATIONS = ['constant', 'grow', 'swap', 'prune', 'condition', 'graft'] as const;
export type Mutation = (typeof MUTATIONS)[number];

export interface Child {
  program: Program;
  /** What was changed, in a line. */
  idea: string;
}

const ATTEMPTS = 24;

function nudged(constant: Constant, random: Random): Edit {
  const { value, whole } = constant;
  const step = random.pick([0.03, 0.1, 0.3, 1]) * random.normal();
  // What is written as an integer may have to stay one for reasons that only the evaluator knows.
  if (whole || (Number.isInteger(value) && random.chance(0.4))) {
    const stride = Math.sign(step) * Math.ceil(Math.abs(value * Math.expm1(step)) || 1);
    return setting({ ...constant, whole: true }, value + stride, 0);
  }
  return setting(constant, value === 0 ? step : value * Math.exp(step), 3);
}

/** What a function returns, or a branch of that, with or without its sign. */
function isResult(place: Place): boolean {
  const { parent, key } = place;
  const passesOn = ['consequent', 'alternate'].includes(key) || parent?.node.type === 'UnaryExpression';
  return parent && passesOn ? isResult(parent) : returnedBy(place) !== undefined;
}

/** Whole results come before their parts. A loop with no counter often ends only because of what its body does. */
function appealOf({ place, kind }: Site): number {
  const risky = above(place, (at) => isLoop(at) && !(at.node.type === 'ForStatement' && at.node.update));
  return (risky ? 0.1 : 1) * (kind === 'statement' || isResult(place) ? 4 : 1);
}

/**
 * Makes one small random change in the evolve blocks, or none if there is no site for it. `graft` takes its code from
 * `donor`, and failing that from the parent itself.
 */
export function mutate(
  kind: Mutation,
  parent: Program,
  random: Random,
  { donor = parent, enforceBlocks }: { donor?: Program; enforceBlocks?: boolean } = {},
): Child | undefined {
  const propose = proposer(kind, parent, donor, random, enforceBlocks);
  for (let attempt = 0; propose && attempt < ATTEMPTS; attempt++) {
    const edit = propose();
    if (edit && edit.text !== parent.files[edit.path]?.slice(edit.start, edit.end))
      return { program: edited(parent, [edit]), idea: ideaOf(parent, edit) };
  }
  return undefined;
}

function proposer(
  kind: Mutation,
  parent: Program,
  donor: Program,
  random: Random,
  enforceBlocks: boolean | undefined,
): (() => Edit | undefined) | undefined {
  if (kind === 'constant') {
    const constants = constantsOf(parent, enforceBlocks);
    if (constants.length === 0) return undefined;
    return () =>
      nudged(
        random.weighted(constants, ({ steers, value }) => (steers || value === 0 ? 0.25 : 1)),
        random,
      );
  }
  const { suits, change } = RESHAPERS[kind];
  const sites = sitesOf(parent, enforceBlocks).filter(suits);
  if (sites.length === 0) return undefined;
  const donated = kind === 'graft' ? sitesOf(donor, enforceBlocks) : [];
  return () => change(random.weighted(sites, appealOf), random, donated);
}
