import type { Strategy } from '../settings.ts';

export const guidedEvolution: Strategy = {
  description: 'Changes one block at a time in varied voices, and selects on the Pareto front (Guided Evolution).',
  settings: {
    selection: { kind: 'pareto' },
    operators: { persona: { weight: 6 }, transfer: { weight: 2 }, merge: { weight: 3.5 } },
  },
};
