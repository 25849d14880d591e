/** Symbolic regression on the evaluator's examples. A fit here takes far less time than an evaluation, so it tries many. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { z } from 'zod';
import type { Example } from '../../../../worker/evaluator.ts';
import { Slots } from '../../../../worker/slots.ts';
import { Refusal } from '../../../errors.ts';
import { fingerprint } from '../../../programs/fingerprint.ts';
import type { Program } from '../../../programs/program.ts';
import { Evolution } from '../../../programs/regression/evolve.ts';
import { Sample, shortened } from '../../../programs/regression/fit.ts';
import { Subject, valueIn, type Variable, variablesOf } from '../../../programs/regression/subject.ts';
import { isGiven, type Candidate } from '../../history/candidate.ts';
import { part, type Operator, type StepContext } from '../types.ts';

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
  create({ fits }, { problem: { manifest, seed }, population, notes, row }): Operator {
    // The model goes first, as it does before any polishing.
    const isDue = (best: Candidate | undefined): best is Candidate =>
      best !== undefined && !isGiven(best) && best.operator !== 'regress' && !notes.about(best, 'regress');

    async function fit(step: StepContext): Promise<void> {
      const { random, parent, withdraw } = step;
      const { best } = step.island;
      const examples = (await step.resultOf(population.get(0)))?.examples ?? [];
      const variables = examples[0] ? variablesOf(examples[0]) : [];
      const subjectIn = (program: Program): Subject | undefined =>
        Subject.in(program, manifest.regress ?? '', variables, manifest.enforceBlocks);
      const subject = subjectIn(await step.programOf(parent)) ?? subjectIn(seed);
      if (!subject || variables.length === 0) throw new Refusal(NEEDS);

      const current = subject.formula((await step.resultOf(parent))?.fitted);
      const isAfresh = parent.model === null && random.chance(AFRESH);
      const some = sampleOf(random.sample(examples, SEARCHED_ROWS), variables);
      const sample = current ? some.weighedFor(current) : some;
      const evolution = new Evolution(sample, isAfresh ? undefined : current, random);
      for (let count = 1; evolution.fits < fits; count++) {
        if (withdraw.aborted || row.usage.seconds >= (row.budget.seconds ?? Infinity)) return;
        evolution.step();
        if (count % BATCH === 0) await nextTurn();
      }
      if (isDue(best)) step.note({ kind: 'regress', candidate: best.number, text: '' });

      // Where nothing beats the parent, smaller formulas fill in the front of error against size.
      const { front } = evolution;
      const toBeat = new Evolution(sample, current, random).front.at(-1)?.cost ?? Infinity;
      const choices = [...front.slice(-1).filter(({ cost }) => cost < toBeat), ...random.sample(front, front.length)];
      const all = sampleOf(examples, variables);
      for (const [index, { formula }] of choices.entries()) {
        const weighed = all.weighedFor(formula);
        weighed.fit(formula, 100);
        const { program, code } = subject.returning(shortened(formula, weighed));
        if (index === choices.length - 1 || !population.firstWith(fingerprint(program)))
          return step.offer(program, `Fit \`${code}\``);
      }
    }

    // Steps share one thread, so they lose nothing by taking turns, and each can start from what the last has found.
    const turn = new Slots(1);
    return {
      parents: 1,
      ready: () => manifest.regress !== undefined,
      due: ({ best }) => isDue(best),
      propose(step) {
        const { island } = step;
        const before = island.best;
        return turn.hold({ signal: step.withdraw }, () => {
          if (island.best && island.best !== before) step.parents = [island.best];
          return fit(step);
        });
      },
    };
  },
});
