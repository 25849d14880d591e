import type { Strategy } from '../settings.ts';

export const shinka: Strategy = {
  description:
    'Edits, rewrites and crossovers of little-used parents, with near-duplicates rejected and a scratchpad (ShinkaEvolve).',
  settings: {
    islands: 2,
    allocation: { kind: 'ring', migrateEvery: 20 },
    selection: { kind: 'weighted' },
    operators: { edit: { weight: 6 }, rewrite: { weight: 3 }, crossover: { weight: 1 } },
    memory: { scratchpad: {} },
    gates: { novelty: {} },
  },
};
