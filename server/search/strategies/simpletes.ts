import type { Strategy } from '../settings.ts';

export const simpletes: Strategy = {
  description:
    "Parallel chains that each keep the best of several rewrites a step, and refine the parent's result (SimpleTES).",
  settings: {
    islands: 4,
    samples: 4,
    allocation: { kind: 'chains', shrinkEvery: 50, pruneAt: 25 },
    selection: { kind: 'rpucg' },
    operators: { rewrite: {} },
    memory: { summaries: {}, failures: {} },
    warmStart: true,
  },
};
