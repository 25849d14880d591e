import { z } from 'zod';
import { fittestFirst, isScored, type Scored } from '../../history/candidate.ts';
import { part, type Selection } from '../types.ts';
import { draw } from './draw.ts';
import { Elite } from './elite.ts';

/** Parents by rank, with a penalty for the children that they have had. Ranks make it blind to the scale of scores. */
export const ranked = part({
  settings: {
    size: z.int().min(1).max(1000).default(30),
    /** The weight of rank r is r to the minus this. */
    pressure: z.number().min(0).default(1.5),
    /** The weight is divided by 1 + this × children. */
    overuse: z.number().min(0).default(0.1),
    inspirations: z.int().min(0).max(16).default(0),
    /**
     * A child made without a model takes its parent's place if it is better, or as good and shorter, and is otherwise
     * dropped. Then a model is not paid to read or cross copies of one program.
     */
    supplant: z.boolean().default(false),
    /** Of programs that score alike in every case, only the shortest stays. Dead code then cannot pile up. */
    distinct: z.boolean().default(false),
  },
  create({ size, pressure, overuse, inspirations, supplant, distinct }, { population }): Selection {
    const elite = new Elite(size);
    const weightOf = ({ children }: Scored, index: number): number =>
      (index + 1) ** -pressure / (1 + overuse * children);
    return {
      add(member) {
        const [parent] = supplant && member.model === null ? population.parentsOf(member) : [];
        if (parent && isScored(parent)) {
          if ((member.fitness - parent.fitness || parent.length - member.length) <= 0) return;
          elite.remove(parent);
        }
        const twin = distinct ? elite.members.find(({ signature }) => signature === member.signature) : undefined;
        if (twin && twin.length < member.length) return;
        if (twin) elite.remove(twin);
        elite.add(member);
      },
      select(parents, random) {
        const drawn = draw(elite.members, parents + inspirations, weightOf, random);
        return { parents: drawn.slice(0, parents).sort(fittestFirst), inspirations: drawn.slice(parents) };
      },
    };
  },
});
