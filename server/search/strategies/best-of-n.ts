import type { Strategy } from '../settings.ts';

export const bestOfN: Strategy = {
  description: 'Independent rewrites of the seed. The baseline that evolution has to beat.',
  settings: { selection: { kind: 'seed' }, operators: { rewrite: {} } },
};
