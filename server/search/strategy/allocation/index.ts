import type { Allocation, Part } from '../types.ts';
import { alternating } from './alternating.ts';
import { chains } from './chains.ts';
import { draftRefine } from './draft-refine.ts';
import { epochs } from './epochs.ts';
import { ring } from './ring.ts';

export const allocations: Record<string, Part<Allocation>> = {
  'draft-refine': draftRefine,
  ring,
  chains,
  alternating,
  epochs,
};
