import type { Part, Selection } from '../parts.ts';
import { ranked } from './ranked.ts';
import { seed } from './seed.ts';

export const selections: Record<string, Part<Selection>> = { ranked, seed };
