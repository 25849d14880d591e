import { z } from 'zod';
import { fittestFirst, isScored, type Scored } from '../../history/candidate.ts';
import { part, type Selection } from '../types.ts';
import { draw } from './draw.ts';
import { Elite } from './elite.ts';

const covers = (a: Scored, b: Scored): boolean => a.fitness >= b.fitness && a.length <= b.length;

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
    /**
     * The share of parents that are drawn evenly from those that no shorter program beats. A chance gain often comes with
     * clutter, among which a real one is harder to find.
     */
    parsimony: z.number().min(0).max(1).default(0),
  },
  create({ size, pressure, overuse, inspirations, supplant, distinct, parsimony }, { population }): Selection {
    const elite = new Elite(size);
    /** The front of fitness against length. The first member sets the least fitness that is of interest. */
    let front: Scored[] = [];
    let floor: number | undefined;
    const weightOf = ({ children }: Scored, index: number): number =>
      (index + 1) ** -pressure / (1 + overuse * children);
    return {
      add(member) {
        floor ??= member.fitness;
        if (parsimony > 0 && member.fitness >= floor && !front.some((other) => covers(other, member)))
          front = [...front.filter((other) => !covers(member, other)), member];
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
        if (parents === 1 && front.length > 0 && random.chance(parsimony))
          return { parents: [random.pick(front)], inspirations: draw(elite.members, inspirations, weightOf, random) };
        const drawn = draw(elite.members, parents + inspirations, weightOf, random);
        return { parents: drawn.slice(0, parents).sort(fittestFirst), inspirations: drawn.slice(parents) };
      },
    };
  },
});
