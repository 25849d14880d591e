import { fingerprint } from '../../../programs/fingerprint.ts';
import { mutate, MUTATIONS, type Mutation } from '../../../programs/mutations/mutate.ts';
import { part, type Operator, type Part } from '../types.ts';

/** Trying again is far cheaper than a duplicate, which uses up a candidate. */
const TRIES = 8;

function mutation(kind: Mutation): Part<Operator> {
  return part({
    settings: {},
    create: (_, { problem, population }): Operator => ({
      parents: kind === 'graft' ? 2 : 1,
      async propose(step) {
        const [parent, donor] = await Promise.all(step.parents.map((each) => step.programOf(each)));
        const options = { donor, enforceBlocks: problem.manifest.enforceBlocks };
        for (let tries = 1; parent && step.samples > 0; tries++) {
          const child = mutate(kind, parent, step.random, options);
          if (!child) return;
          if (tries >= TRIES || !population.firstWith(fingerprint(child.program)))
            step.offer(child.program, child.idea);
        }
      },
    }),
  });
}

export const mutations: Record<string, Part<Operator>> = Object.fromEntries(
  MUTATIONS.map((kind) => [kind, mutation(kind)]),
);
