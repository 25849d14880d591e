/** Operators that spend evaluations, and no call, on the best of an island: once for each such candidate. */
import { z } from 'zod';
import { fingerprint } from '../../../programs/fingerprint.ts';
import type { Child } from '../../../programs/mutations/mutate.ts';
import { sourcesOf } from '../../../programs/program.ts';
import { simplify as cut } from '../../../programs/tuning/simplify.ts';
import { tune as fit } from '../../../programs/tuning/tune.ts';
import { isGiven, isScored, type Scored } from '../../history/candidate.ts';
import type { Island } from '../island.ts';
import { part, type Operator, type Part, type SearchContext, type StepContext } from '../types.ts';

/** Trials are cheap if together they take no longer than this, or than a call does. */
const CHEAP_SECONDS = 20;
/** And if they take no more than this share of a budget of evaluations or seconds. */
const CHEAP_SHARE = 0.1;

interface Polish {
  suits(best: Scored): boolean;
  isWorthIt(best: Scored): boolean;
  improve(parent: Scored, step: StepContext): Promise<Child | undefined>;
}

function polishing(name: string, { notes, inFlight, population }: SearchContext, polish: Polish): Operator {
  const record = (): { misses?: number; dueAt?: number } => notes.latest(name, 1)[0]?.data ?? {};
  function ready({ best }: Island): boolean {
    if (!best || !polish.suits(best) || notes.about(best, name)) return false;
    return ![...inFlight].some(({ operator, island }) => operator.name === name && island.best === best);
  }
  return {
    parents: 1,
    ready,
    due: ({ best }) =>
      best !== undefined && population.champions.length >= (record().dueAt ?? 0) && polish.isWorthIt(best),
    async propose(step) {
      const parent = step.island.best ?? step.parent;
      if (!isScored(parent)) return;
      step.parents = [parent];
      const child = await polish.improve(parent, step);
      // Each time in a row that it finds nothing, it lets twice as many new bests go by.
      const misses = child ? 0 : (record().misses ?? 0) + 1;
      const data = { misses, dueAt: population.champions.length + 2 ** Math.min(misses, 10) / 2 - 1 };
      // Work that a pause or a restart cut short is done again.
      if (!step.withdraw.aborted) step.note({ kind: name, candidate: parent.number, text: '', data });
      if (child) step.offer(child.program, child.idea);
    },
  };
}

function byTrials(name: string, improve: typeof fit, usualEvaluations: number): Part<Operator> {
  return part({
    settings: { evaluations: z.int().min(1).max(100_000).default(usualEvaluations) },
    create({ evaluations }, search): Operator {
      const { manifest } = search.problem;
      return polishing(name, search, {
        suits: (best) => best.operator !== name,
        isWorthIt(best) {
          // The model goes first: it will soon leave a starting program behind.
          if (isGiven(best)) return false;
          const { seconds, call = 0, evaluation = seconds } = best.cost;
          const { evaluations: allowed = Infinity, seconds: time = Infinity } = search.row.budget;
          // A program that searches until its time is up has no constants whose effect one run can show.
          const isSearching = evaluation > manifest.limits.seconds / 2;
          const mostSeconds = Math.min(Math.max(CHEAP_SECONDS, call), CHEAP_SHARE * time);
          return (
            !isSearching &&
            !manifest.timed &&
            !manifest.ask &&
            evaluations * evaluation <= mostSeconds &&
            evaluations <= CHEAP_SHARE * allowed
          );
        },
        async improve(parent, step) {
          const options = {
            evaluations,
            random: step.random,
            fitness: parent.fitness,
            enforceBlocks: manifest.enforceBlocks,
          };
          return improve(await step.programOf(parent), (program) => step.measure(program), options);
        },
      });
    },
  });
}

export const tune = byTrials('tune', fit, 40);
export const simplify = byTrials('simplify', cut, 20);

/** Runs a program that uses a warm start again, on its own result. */
export const rerun = part({
  settings: {
    /** The most reruns in a row, however long they go on gaining. */
    repeats: z.int().min(1).max(1000).default(32),
  },
  create: ({ repeats }, search): Operator =>
    polishing('rerun', search, {
      suits: (best) => search.population.runsTo(best).length <= repeats,
      isWorthIt: () => true,
      async improve(parent, step) {
        const program = await step.programOf(parent);
        const usesWarmStart = sourcesOf(program).some(([, text]) => /warm_?start/i.test(text));
        const isNew = usesWarmStart && !search.population.firstWith(fingerprint(program));
        return isNew ? { program, idea: 'Run again, from its own result' } : undefined;
      },
    }),
});
