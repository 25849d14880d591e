import type { Strategy } from '../settings.ts';

export const treeSearch: Strategy = {
  description:
    'A tree of strategies, searched by PUCT with a critic. Failed steps are thought through again (CodeTree, RethinkMCTS).',
  settings: {
    samples: 3,
    allocation: { kind: 'chains', keep: 'all' },
    selection: { kind: 'puct' },
    operators: { expand: { weight: 1 }, rethink: { weight: 3 } },
    memory: { critic: {} },
  },
};
