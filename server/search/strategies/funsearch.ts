import type { Strategy } from '../settings.ts';

export const funsearch: Strategy = {
  description: 'Many islands of programs clustered by behaviour. The worse half start again now and then (FunSearch).',
  settings: {
    islands: 10,
    samples: 4,
    allocation: { kind: 'ring', resetEvery: 200 },
    selection: { kind: 'clusters' },
    operators: { succeed: {} },
  },
};
