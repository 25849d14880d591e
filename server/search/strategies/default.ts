import type { Strategy } from '../settings.ts';
import { modelFree } from './model-free.ts';

export const standard: Strategy = {
  description:
    'Islands with migration. A model edits, rewrites and crosses the best programs, and shares the effort with ' +
    'model-free operators by yield. Without a model it is model-free.',
  settings: {
    islands: 2,
    allocation: { kind: 'ring', migrateEvery: 20 },
    selection: { kind: 'ranked', inspirations: 1, supplant: true },
    operators: {
      edit: { weight: 4 },
      rewrite: { weight: 2 },
      crossover: { weight: 3 },
      constant: { weight: 1 },
      grow: { weight: 0.5 },
      condition: { weight: 0.5 },
      tune: { weight: 1 },
      simplify: { weight: 0.3 },
    },
    memory: { siblings: {} },
    adaptive: true,
    modelShare: 0.6,
    repairs: 1,
  },
  withoutModel: modelFree.settings,
};
