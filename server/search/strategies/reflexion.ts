import type { Strategy } from '../settings.ts';

export const reflexion: Strategy = {
  description:
    'One chain that reflects on each attempt before the next. For small budgets and rich feedback (Reflexion).',
  settings: {
    allocation: { kind: 'chains' },
    selection: { kind: 'ranked', size: 1 },
    operators: { retry: {} },
    memory: { reflections: {} },
  },
};
