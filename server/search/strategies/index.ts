import type { Strategy } from '../settings.ts';
import { bestOfN } from './best-of-n.ts';
import { standard } from './default.ts';
import { modelFree } from './model-free.ts';

export const strategies: Record<string, Strategy> = {
  default: standard,
  'best-of-n': bestOfN,
  'model-free': modelFree,
};
