import type { Allocation, Part } from '../parts.ts';
import { ring } from './ring.ts';

export const allocations: Record<string, Part<Allocation>> = { ring };
