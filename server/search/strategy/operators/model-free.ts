import { z } from 'zod';
import { fingerprint } from '../../../programs/fingerprint.ts';
import { mutate, MUTATIONS, type Mutation } from '../../../programs/mutations/mutate.ts';
import { simplify } from '../../../programs/tuning/simplify.ts';
import { tune } from '../../../programs/tuning/tune.ts';
import { isScored } from '../../history/candidate.ts';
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

/** An operator that spends evaluations on the best of an island, once for each such candidate. */
function polish(name: string, improve: typeof tune, usualEvaluations: number): Part<Operator> {
  return part({
    settings: { evaluations: z.int().min(1).max(100_000).default(usualEvaluations) },
    create: ({ evaluations }, { problem, notes, inFlight }): Operator => ({
      parents: 1,
      ready(island) {
        const { best } = island;
        const isUnderWay = [...inFlight].some((other) => other.operator.name === name && other.island.best === best);
        return best !== undefined && best.operator !== name && !notes.about(best, name) && !isUnderWay;
      },
      async propose(step) {
        const parent = step.island.best ?? step.parent;
        if (!isScored(parent)) return;
        step.parents = [parent];
        const options = {
          evaluations,
          random: step.random,
          fitness: parent.fitness,
          enforceBlocks: problem.manifest.enforceBlocks,
        };
        const child = await improve(await step.programOf(parent), (program) => step.measure(program), options);
        // Work that a pause or a restart cut short is done again.
        if (!step.withdraw.aborted) step.note({ kind: name, candidate: parent.number, text: '' });
        if (child) step.offer(child.program, child.idea);
      },
    }),
  });
}

export const modelFreeOperators: Record<string, Part<Operator>> = {
  ...Object.fromEntries(MUTATIONS.map((kind) => [kind, mutation(kind)])),
  tune: polish('tune', tune, 40),
  simplify: polish('simplify', simplify, 20),
};
