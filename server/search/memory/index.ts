import type { Memory, Part } from '../parts.ts';

export const memories: Record<string, Part<Memory>> = {};
