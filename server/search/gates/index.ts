import type { Gate, Part } from '../parts.ts';

export const gates: Record<string, Part<Gate>> = {};
