import type { Strategy } from '../settings.ts';
import { alphaevolve } from './alphaevolve.ts';
import { bestOfN } from './best-of-n.ts';
import { cse } from './cse.ts';
import { deepevolve } from './deepevolve.ts';
import { standard } from './default.ts';
import { executionGuided } from './execution-guided.ts';
import { funsearch } from './funsearch.ts';
import { guidedEvolution } from './guided-evolution.ts';
import { modelFree } from './model-free.ts';
import { reflexion } from './reflexion.ts';
import { shinka } from './shinka.ts';
import { simpletes } from './simpletes.ts';
import { treeSearch } from './tree-search.ts';

export const strategies: Record<string, Strategy> = {
  default: standard,
  'best-of-n': bestOfN,
  'model-free': modelFree,
  alphaevolve,
  funsearch,
  shinka,
  simpletes,
  cse,
  deepevolve,
  'guided-evolution': guidedEvolution,
  'execution-guided': executionGuided,
  reflexion,
  'tree-search': treeSearch,
};
