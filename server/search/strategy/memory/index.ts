import type { Memory, Part } from '../types.ts';
import { advice } from './advice.ts';
import { best } from './best.ts';
import { critic } from './critic.ts';
import { diagnoses } from './diagnoses.ts';
import { failures } from './failures.ts';
import { lessons } from './lessons.ts';
import { reflections } from './reflections.ts';
import { scratchpad } from './scratchpad.ts';
import { siblings } from './siblings.ts';
import { stagnation } from './stagnation.ts';
import { summaries } from './summaries.ts';

export const memories: Record<string, Part<Memory>> = {
  best,
  failures,
  siblings,
  summaries,
  diagnoses,
  critic,
  reflections,
  scratchpad,
  advice,
  lessons,
  stagnation,
};
