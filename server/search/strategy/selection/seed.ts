import { isGiven, type Scored } from '../../history/candidate.ts';
import { part, type Selection } from '../types.ts';

/** Always a program that a person gave: no child builds on another. */
export const seed = part({
  settings: {},
  create(): Selection {
    const seeds: Scored[] = [];
    return {
      add(member) {
        if (isGiven(member)) seeds.push(member);
      },
      select: (parents, random) => ({ parents: random.sample(seeds, parents), inspirations: [] }),
    };
  },
});
