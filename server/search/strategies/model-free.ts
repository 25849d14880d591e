import type { Strategy } from '../settings.ts';

export const modelFree: Strategy = {
  description: 'Changes to the syntax tree and tuning of constants, on islands. Uses no model, so it costs nothing.',
  settings: {
    islands: 8,
    // Migration spreads the first lucky shape everywhere. Resets keep several alive, and found better programs.
    allocation: { kind: 'ring', resetEvery: 500 },
    selection: { kind: 'ranked', overuse: 0.02, distinct: true },
    operators: {
      constant: { weight: 3 },
      grow: { weight: 3 },
      swap: { weight: 2 },
      prune: { weight: 1 },
      condition: { weight: 2 },
      graft: { weight: 1 },
      tune: { weight: 0.1 },
      simplify: { weight: 0.1 },
    },
  },
};
