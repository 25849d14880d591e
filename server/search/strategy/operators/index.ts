import type { Operator, Part } from '../types.ts';
import { merge, persona, transfer } from './blocks.ts';
import { draft, refine } from './drafting.ts';
import { exploit, explore, plan } from './ideas.ts';
import { instructed } from './instructed.ts';
import { mutations } from './mutations.ts';
import { rerun, simplify, tune } from './polish.ts';
import { reflect } from './reflect.ts';
import { regress } from './regress.ts';
import { research } from './research.ts';
import { retry } from './retry.ts';
import { expand, rethink } from './thoughts.ts';

export const operators: Record<string, Part<Operator>> = {
  draft,
  refine,
  edit: instructed('edit', 'edit'),
  rewrite: instructed('rewrite', 'rewrite'),
  crossover: instructed('crossover', 'rewrite', 2),
  succeed: instructed('succeed', 'rewrite', 2),
  remedy: instructed('remedy', 'rewrite'),
  compose: instructed('compose', 'rewrite', 2),
  plan,
  explore,
  exploit,
  expand,
  rethink,
  research,
  retry,
  reflect,
  persona,
  transfer,
  merge,
  ...mutations,
  regress,
  rerun,
  tune,
  simplify,
};
