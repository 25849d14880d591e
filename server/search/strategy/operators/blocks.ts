/** Operators that have the model rewrite one evolve block, and leave the rest of the program alone. */
import { z } from 'zod';
import { gainOf, isScored, type Candidate } from '../../history/candidate.ts';
import { part, type Operator, type StepContext } from '../types.ts';
import { itemsOf } from '../../prompt/answers.ts';
import { editableBlocks, quoted, type Piece } from '../../prompt/sections.ts';
import type { View } from '../../prompt/templates.ts';
import { Elite } from '../selection/elite.ts';

/** Markers divide a program even where they freeze nothing. */
async function blocksIn(candidate: Candidate, step: StepContext): Promise<Piece[]> {
  return editableBlocks(await step.programOf(candidate));
}

/** A random block in which two programs differ, as each has it. */
async function difference(first: Candidate, second: Candidate, step: StepContext): Promise<[Piece, Piece] | undefined> {
  const [own, others] = [await blocksIn(first, step), await blocksIn(second, step)];
  const pairs = own.flatMap((piece): [Piece, Piece][] => {
    const other = others.find(({ path, index }) => path === piece.path && index === piece.index);
    return other && other.text !== piece.text ? [[piece, other]] : [];
  });
  return step.random.sample(pairs, 1)[0];
}

/** Asks for a new version of the target, or of a random block. */
async function rewriteBlock(
  step: StepContext,
  template: string,
  view: View,
  options: { target?: Piece; temperature?: number },
): Promise<void> {
  const { path, index } = options.target ?? step.random.pick(await blocksIn(step.parent, step));
  await step.write({
    instruction: step.render(template, view),
    form: 'rewrite',
    block: { path, index },
    temperature: options.temperature,
  });
}

/** A random block, changed with a random intent in a random voice. */
export const persona = part({
  settings: {
    /** The share of the prompts that have no persona. */
    plain: z.number().min(0).max(1).default(0.25),
    /** Each call draws its temperature between these. */
    coolest: z.number().min(0).max(2).default(0.02),
    warmest: z.number().min(0).max(2).default(0.35),
  },
  usesModel: true,
  create: ({ plain, coolest, warmest }): Operator => ({
    parents: 1,
    propose(step) {
      const oneOf = (list: string): string | undefined =>
        step.random.sample(itemsOf(step.render(list), Infinity), 1)[0];
      const view = { persona: step.random.chance(plain) ? undefined : oneOf('personas'), intent: oneOf('intents') };
      return rewriteBlock(step, 'persona', view, { temperature: coolest + step.random.next() * (warmest - coolest) });
    },
  }),
});

/** Evolution of Thought: shows how a block changed from the seed to an elite, and asks for the same principle elsewhere. */
export const transfer = part({
  settings: { elites: z.int().min(1).max(100).default(10) },
  usesModel: true,
  create({ elites }, { population }): Operator {
    const improved = new Elite(elites);
    return {
      parents: 1,
      ready: () => improved.members.length > 0,
      observe(candidate) {
        const beatsSeed = isScored(candidate) && candidate.fitness > (population.get(0).fitness ?? -Infinity);
        if (beatsSeed && gainOf(candidate) > 0) improved.add(candidate);
      },
      async propose(step) {
        const [elite = step.parent] = step.random.sample(improved.members, 1);
        const [before, after] = (await difference(population.get(0), elite, step)) ?? [];
        await rewriteBlock(step, 'transfer', { before: quoted(before), after: quoted(after) }, {});
      },
    };
  },
});

/** Merges the two parents' versions of one block in which they differ. */
export const merge = part({
  settings: {},
  usesModel: true,
  create: (): Operator => ({
    parents: 2,
    async propose(step) {
      const [target] = (await difference(step.parent, step.parents[1] ?? step.parent, step)) ?? [];
      await rewriteBlock(step, 'merge', { differs: target !== undefined }, { target });
    },
  }),
});
