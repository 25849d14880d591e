/** Symbolic regression on the evaluator's examples. A fit here takes far less time than an evaluation, so it tries many. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { z } from 'zod';
import type { Example } from '../../../../worker/evaluator.ts';
import { Refusal } from '../../../errors.ts';
import { fingerprint } from '../../../programs/fingerprint.ts';
import type { Program } from '../../../programs/program.ts';
import { Evolution } from '../../../programs/regression/evolve.ts';
import { Sample, shortened } from '../../../programs/regression/fit.ts';
import { Subject, valueIn, type Variable, variablesOf } from '../../../programs/regression/subject.ts';
import { isGiven, type Candidate } from '../../history/candidate.ts';
import { part, type Operator } from '../types.ts';

/** Shapes are compared on this many examples. Only the numbers of the child are fitted to all. */
const SEARCHED_ROWS = 200;

/** The share of steps that start from nothing, since a parent may be a good approximation of the wrong shape. */
const AFRESH = 0.4;

/** It shares the server's thread, and so pauses after this many children. */
const BATCH = 5;

function sampleOf(examples: Example[], variables: Variable[]): Sample {
  const columns = variables.map((variable) => examples.map((example) => valueIn(example, variable)));
  return new Sample(
    columns,
    examples.map(({ answer }) => answer),
  );
}

const NEEDS =
  'The operator "regress" needs "regress: NAME" in problem.yaml, a function of that name in an evolve block with a ' +
  'plain name for each argument, and up to 1,000 "examples" of numbers from the evaluator.';

export const regress = part({
  settings: {
    /** Formulas that one step tries. */
    fits: z.int().min(1).max(1_000_000).default(2000),
  },
  create({ fits }, { problem: { manifest, seed }, population, notes }): Operator {
    // The model goes first, as it does before any polishing.
    const isDue = (best: Candidate | undefined): best is Candidate =>
      best !== undefined && !isGiven(best) && best.operator !== 'regress' && !notes.about(best, 'regress');
    return {
      parents: 1,
      ready: () => manifest.regress !== undefined,
      due: ({ best }) => isDue(best),
      async propose(step) {
        const { random, parent, withdraw } = step;
        const { best } = step.island;
        const examples = (await step.resultOf(population.get(0)))?.examples ?? [];
        const variables = examples[0] ? variablesOf(examples[0]) : [];
        const subjectIn = (program: Program): Subject | undefined =>
          Subject.in(program, manifest.regress ?? '', variables, manifest.enforceBlocks);
        const subject = subjectIn(await step.programOf(parent)) ?? subjectIn(seed);
        if (!subject || variables.length === 0) throw new Refusal(NEEDS);

        const current = subject.formula((await step.resultOf(parent))?.fitted);
        const start = parent.model === null && random.chance(AFRESH) ? undefined : current;
        const some = sampleOf(random.sample(examples, SEARCHED_ROWS), variables);
        const evolution = new Evolution(current ? some.weighedFor(current) : some, start, random);
        for (let count = 1; evolution.fits < fits && !withdraw.aborted; count++) {
          evolution.step();
          if (count % BATCH === 0) await nextTurn();
        }
        if (isDue(best) && !withdraw.aborted) step.note({ kind: 'regress', candidate: best.number, text: '' });

        // Once the best is known, smaller ones fill in the front of error against size.
        const all = sampleOf(examples, variables);
        const [leader, ...smaller] = evolution.front.toReversed();
        const choices = [leader ?? [], random.sample(smaller, smaller.length)].flat();
        for (const choice of choices) {
          const weighed = all.weighedFor(choice.formula);
          weighed.fit(choice.formula, 100);
          const { program, code } = subject.returning(shortened(choice.formula, weighed));
          if (choice === choices.at(-1) || !population.firstWith(fingerprint(program)))
            return step.offer(program, `Fit \`${code}\``);
        }
      },
    };
  },
});
