import type { Strategy } from '../settings.ts';

export const cse: Strategy = {
  description:
    'Planned starts, then mutation and crossover led by diagnoses, with lessons across searches (Controlled Self-Evolution).',
  settings: {
    allocation: { kind: 'alternating' },
    selection: { kind: 'ranked', pressure: 1, overuse: 0 },
    operators: { plan: { weight: 0 }, remedy: {}, compose: {} },
    memory: { diagnoses: {}, lessons: {} },
  },
};
