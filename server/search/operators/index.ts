import type { Operator, Part } from '../parts.ts';
import { instructed } from './instructed.ts';
import { modelFreeOperators } from './model-free.ts';

export const operators: Record<string, Part<Operator>> = {
  edit: instructed('edit', 'edit'),
  rewrite: instructed('rewrite', 'rewrite'),
  crossover: instructed('crossover', 'rewrite', 2),
  ...modelFreeOperators,
};
