import type { Strategy } from '../settings.ts';

export const alphaevolve: Strategy = {
  description: 'Edits on islands of MAP-Elites grids, with inspirations and advice that evolves (AlphaEvolve).',
  settings: {
    islands: 3,
    allocation: { kind: 'ring', migrateEvery: 30 },
    selection: { kind: 'cells', top: 1, diverse: 2 },
    operators: { edit: {} },
    memory: { advice: {} },
  },
};
