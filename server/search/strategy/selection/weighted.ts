import { z } from 'zod';
import { median } from '../../../../worker/statistics.ts';
import { fittestFirst, type Scored } from '../../history/candidate.ts';
import { part, type Selection } from '../types.ts';
import { draw } from './draw.ts';
import { Elite } from './elite.ts';

/** sigmoid(λ · (fitness − median) / MAD) / (1 + children), where MAD is the median absolute deviation. */
export function parentWeights(members: Pick<Scored, 'fitness' | 'children'>[], steepness: number): number[] {
  const centre = median(members.map(({ fitness }) => fitness));
  const spread = median(members.map(({ fitness }) => Math.abs(fitness - centre))) || Number.MIN_VALUE;
  return members.map(
    ({ fitness, children }) => 1 / (1 + Math.exp((-steepness * (fitness - centre)) / spread)) / (1 + children),
  );
}

/** Parents from the better half of an archive, the less used the likelier. Beside them, the best and a random member. */
export const weighted = part({
  settings: {
    size: z.int().min(1).max(1000).default(40),
    steepness: z.number().min(0).default(10),
    /** Inspirations from the top of the archive. */
    top: z.int().min(0).max(8).default(1),
    /** Inspirations from anywhere in it. */
    diverse: z.int().min(0).max(8).default(1),
  },
  create({ size, steepness, top, diverse }): Selection {
    const archive = new Elite(size);
    return {
      add: (member) => archive.add(member),
      select(count, random) {
        const weights = parentWeights(archive.members, steepness);
        const parents = draw(archive.members, count, (_, index) => weights[index] ?? 0, random).sort(fittestFirst);
        const rest = archive.members.filter((member) => !parents.includes(member));
        return { parents, inspirations: [...random.sample(rest.slice(top), diverse), ...rest.slice(0, top)] };
      },
    };
  },
});
