import type { Strategy } from '../settings.ts';

export const executionGuided: Strategy = {
  description: 'Ideas first, each then applied to the seed. Shifts from new ideas to refining those that worked.',
  settings: {
    samples: 5,
    allocation: { kind: 'epochs' },
    selection: { kind: 'seed' },
    operators: { explore: {}, exploit: { weight: 0 } },
    repairs: 1,
  },
};
