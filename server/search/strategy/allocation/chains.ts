import { z } from 'zod';
import { isGiven, isScored, type Candidate, type Scored } from '../../history/candidate.ts';
import type { Island } from '../island.ts';
import { part, type Allocation } from '../types.ts';
import type { Population } from '../../history/population.ts';
import { bestFitness, waits } from './turns.ts';

interface Chain {
  island: Island;
  /** Steps that have had an outcome. */
  steps: number;
  /** The latest of them. */
  batch: { step: number; outcomes: number; winner?: Scored };
  /** Steps that have given it a member. */
  links: number;
}

/** A repair comes after its step's batch, and is no part of it. */
function isSample({ operator, excluded }: Candidate): boolean {
  return operator !== 'repair' && !excluded;
}

/** Counts the samples of a step. They are all admitted before any is scored, so a restart counts the same. */
function batchSizes({ candidates }: Population): (step: number) => number {
  const sizes: number[] = [];
  let counted = 0;
  return (step) => {
    for (const candidate of candidates.slice(counted).filter(isSample))
      sizes[candidate.step] = (sizes[candidate.step] ?? 0) + 1;
    counted = candidates.length;
    return sizes[step] ?? 0;
  };
}

/** Each island is a chain that takes one step at a time. The chain that has taken fewest goes next. */
export const chains = part({
  settings: {
    /** The length of a chain; 0 leaves it to the budget. */
    steps: z.int().min(0).default(0),
    /** Which children of a step join the chain. The best joins even if it is worse than its parents. */
    keep: z.enum(['best', 'all']).default('best'),
    /** After this many steps with a scored child, a chain shrinks to its best member; 0 for never. */
    shrinkEvery: z.int().min(0).default(0),
    /** Once the chains average this many such steps, the weaker ones close; 0 for never. */
    pruneAt: z.int().min(0).default(0),
    /** The share of the chains that pruning leaves open. */
    survivors: z.number().gt(0).max(1).default(0.5),
  },
  create({ steps, keep, shrinkEvery, pruneAt, survivors }, search): Allocation {
    const all = search.islands.map((island): Chain => ({
      island,
      steps: 0,
      batch: { step: 0, outcomes: 0 },
      links: 0,
    }));
    const sizeOf = batchSizes(search.population);
    let links = 0;

    function link(chain: Chain, winner: Scored): void {
      const { island } = chain;
      island.join(winner);
      chain.links += 1;
      links += 1;
      if (shrinkEvery > 0 && chain.links % shrinkEvery === 0 && !island.closed) island.reset([island.best ?? winner]);
      if (links !== pruneAt * all.length) return;
      const ranked = search.islands.toSorted((a, b) => bestFitness(b) - bestFitness(a));
      for (const weaker of ranked.slice(Math.ceil(survivors * all.length))) weaker.closed = true;
    }

    return {
      next() {
        const free = all.filter((chain) => !chain.island.closed && !waits(chain.island, search));
        const [shortest] = free.sort((a, b) => a.steps - b.steps);
        return shortest && (steps === 0 || shortest.steps < steps) ? { island: shortest.island } : undefined;
      },
      observe(candidate) {
        const chain = all[candidate.island];
        if (!chain || isGiven(candidate)) return;
        if (chain.batch.step !== candidate.step) {
          chain.batch = { step: candidate.step, outcomes: 0 };
          chain.steps += 1;
        }
        const { batch, island } = chain;
        const leads = isScored(candidate) && candidate.fitness > (batch.winner?.fitness ?? -Infinity);
        if (leads) batch.winner = candidate;
        if (isScored(candidate) && keep === 'all') island.join(candidate);
        if (isSample(candidate)) {
          batch.outcomes += 1;
          if (batch.winner && batch.outcomes === sizeOf(batch.step)) link(chain, batch.winner);
        } else if (leads) island.join(candidate);
      },
    };
  },
});
