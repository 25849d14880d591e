import type { Gate, Part } from '../types.ts';
import { minibatch } from './minibatch.ts';
import { novelty } from './novelty.ts';
import { predict } from './predict.ts';

export const gates: Record<string, Part<Gate>> = { minibatch, novelty, predict };
