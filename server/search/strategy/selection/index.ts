import type { Part, Selection } from '../types.ts';
import { cells } from './cells.ts';
import { clusters } from './clusters.ts';
import { pareto } from './pareto.ts';
import { puct } from './puct.ts';
import { ranked } from './ranked.ts';
import { rpucg } from './rpucg.ts';
import { seed } from './seed.ts';
import { weighted } from './weighted.ts';

export const selections: Record<string, Part<Selection>> = {
  ranked,
  seed,
  cells,
  clusters,
  weighted,
  pareto,
  rpucg,
  puct,
};
