import type { Strategy } from '../settings.ts';

export const deepevolve: Strategy = {
  description: 'Researches, writes a proposal with its sources, edits across files and debugs (DeepEvolve).',
  settings: {
    islands: 5,
    allocation: { kind: 'ring', migrateEvery: 25 },
    selection: { kind: 'cells', top: 2, diverse: 3 },
    operators: { research: {} },
    repairs: 5,
  },
};
