/**
 * Draft, refine, concentrate. Each draft starts a chain of refinements, and each call goes where the expected gain over
 * the best is highest: to one of the chains, or to another draft.
 *
 * The constants were chosen on the tuning landscapes of test/bench/landscapes.ts.
 */
import { z } from 'zod';
import { beats, gainOf, isGiven, isScored, type Candidate, type Scored } from '../../history/candidate.ts';
import { shareUsed } from '../../request.ts';
import { attemptBehind } from '../operators/repair.ts';
import { part, type Allocation, type Plan, type SearchContext } from '../types.ts';
import { joinOwnIsland } from './turns.ts';

/** A chain's earlier calls count for less, as its easy gains run out. */
const DECAY = 0.93;
/** A new chain is expected to gain what the others did in their first calls, and that counts as this many of its own. */
const PRIOR = { firstCalls: 6, weight: 2.5 };
/** Until chains have shown it, a call is taken to gain this share of the spread of the drafts. */
const GUESS = { share: 0.3, weight: 4, decay: 0.965 };
/** A call in flight counts as this many that failed: of children of one parent, only the best moves the chain on. */
const CROWDING = 2.5;
/** The most calls that a chain is given to catch up. */
const HORIZON = 40;
/** A draft's chance of a gain, and how much further than a chain it can come from behind. */
const DRAFT = { chance: 0.55, reach: 2 };
/** A mate has at least this share of the leader's gain over the seed. */
const MATE_SHARE = 0.8;

interface Chain {
  head: Scored;
  calls: number;
  callsSinceGain: number;
  /** Decayed sums. */
  recent: { gain: number; calls: number };
}

/** The scores of the drafts, as far as a median needs them. */
class Drafts {
  count = 0;
  /** Best first. Past a few hundred, further ones say nothing new about the spread. */
  readonly #fitnesses: number[] = [];

  get top(): number | undefined {
    return this.#fitnesses[0];
  }

  add(fitness: number): void {
    if (this.#fitnesses.length > 500 && fitness <= (this.top ?? fitness)) return;
    this.#fitnesses.push(fitness);
    this.#fitnesses.sort((a, b) => b - a);
  }

  /** The unit of all expectations. It comes from the drafts and not from the seed, which a strong model leaves far behind. */
  spread(seed: number): number {
    const [top = seed, middle = seed] = [this.top, this.#fitnesses[this.#fitnesses.length >> 1]];
    const least = (this.#fitnesses.length < 3 ? 0.1 : 1e-4) * Math.abs(top - seed);
    return Math.max(top - middle, least) || Math.abs(top) / 100 || 1;
  }
}

/** How many calls in a row a chain could still get. Those in flight together make less than one step each. */
function horizonOf({ row: { budget, usage, concurrency } }: SearchContext): number {
  const share = shareUsed(budget, usage);
  const callsLeft = share > 0 ? (usage.calls * (1 - share)) / share : Infinity;
  return Math.max(1, Math.min(HORIZON, callsLeft / (1 + (concurrency - 1) / 4)));
}

/** The logarithm of the gain over the best that a call is expected to bring, from `gap` behind it. */
function promiseOf(rate: number, gap: number, reach: number): number {
  return Math.log(rate) - gap / reach;
}

export const draftRefine = part({
  settings: {
    /** The opening drafts. A small budget gives them no more than a quarter. */
    drafts: z.int().min(0).max(1000).default(3),
    /** Past this many chains, the least promising is dropped. */
    chains: z.int().min(1).max(100).default(16),
    /** Every so many calls without a gain, the leading chain is crossed with a close one; 0 for never. */
    crossEvery: z.int().min(0).default(4),
  },
  create(settings, search): Allocation {
    const { population, inFlight, islands, row } = search;
    const [drafts, young] = [new Drafts(), { gain: 0, calls: 0 }];
    const chainOf = new WeakMap<Candidate, Chain>();
    const seeds: Scored[] = [];
    let chains: Chain[] = [];
    let attempts = 0;

    const seedFitness = (): number => seeds[0]?.fitness ?? 0;
    const leader = (): Chain => chains.reduce((best, chain) => (chain.head.fitness > best.head.fitness ? chain : best));

    function firstRate(): number {
      const weight = GUESS.weight * GUESS.decay ** young.calls;
      return (young.gain + weight * GUESS.share * drafts.spread(seedFitness())) / (young.calls + weight);
    }

    /** Most promising first. `busy` are the parents of the calls in flight. */
    function ranked(horizon: number, busy: (Candidate | undefined)[]): { chain: Chain; promise: number }[] {
      const [best, expected] = [leader().head.fitness, firstRate()];
      const rated = chains.map((chain) => {
        const prior = PRIOR.weight * DECAY ** chain.calls;
        const crowd = CROWDING * busy.filter((parent) => parent && chainOf.get(parent) === chain).length;
        const rate = Math.max(
          Number.MIN_VALUE,
          (chain.recent.gain + prior * expected) / (chain.recent.calls + prior + crowd),
        );
        return { chain, promise: promiseOf(rate, best - chain.head.fitness, rate * horizon) };
      });
      return rated.sort((a, b) => b.promise - a.promise || 0);
    }

    function draftPromise(horizon: number, drafting: number): number {
      const [best, spread] = [leader().head.fitness, drafts.spread(seedFitness())];
      const rate = (DRAFT.chance * spread) / (drafts.count + drafting + 1);
      return promiseOf(rate, best - (drafts.top ?? best), spread + DRAFT.reach * firstRate() * horizon);
    }

    function matesOf({ head, callsSinceGain }: Chain): Scored[] {
      const isTime = (callsSinceGain + 1) % settings.crossEvery === 0 && head === leader().head;
      if (!isTime || [...inFlight].some(({ operator }) => operator.name === 'crossover')) return [];
      const bar = seedFitness() + MATE_SHARE * (head.fitness - seedFitness());
      return chains.map((other) => other.head).filter((other) => other !== head && other.fitness >= bar);
    }

    function start(head: Scored): void {
      const chain = { head, calls: 0, callsSinceGain: 0, recent: { gain: 0, calls: 0 } };
      chainOf.set(head, chain);
      chains.push(chain);
    }

    function extend(chain: Chain, child: Candidate): void {
      chainOf.set(child, chain);
      if (child.model !== null) {
        const gain = Math.max(0, gainOf(child));
        chain.recent = { gain: DECAY * chain.recent.gain + gain, calls: DECAY * chain.recent.calls + 1 };
        chain.callsSinceGain = gain > 0 ? 0 : chain.callsSinceGain + 1;
        if (chain.calls++ < PRIOR.firstCalls) Object.assign(young, { gain: young.gain + gain, calls: young.calls + 1 });
      }
      // A tie moves the chain on, so that it can cross a plateau.
      if (!isScored(child) || beats(chain.head.fitness, child.fitness)) return;
      chain.head = child;
      if (!chains.includes(chain)) chains.push(chain);
    }

    function prune(): void {
      const best = leader();
      const isBeaten = ({ head }: Chain): boolean =>
        !beats(head.fitness, seedFitness()) && beats(best.head.fitness, seedFitness());
      chains = chains.filter((chain) => !isBeaten(chain));
      if (chains.length <= settings.chains) return;
      const last = ranked(HORIZON, []).findLast(({ chain }) => chain !== best);
      chains = chains.filter((chain) => chain !== last?.chain);
    }

    return {
      next(random): Plan | undefined {
        const [island] = islands;
        if (!island || chains.length === 0) return undefined;
        const calls = [...inFlight].filter(({ operator }) => operator.usesModel);
        const drafting = calls.filter(({ operator }) => operator.name === 'draft').length;
        const draft = { island, operator: 'draft', parents: random.sample(seeds, 1) };
        const { calls: callLimit = Infinity, candidates = Infinity, evaluations = Infinity } = row.budget;
        const opening = Math.min(settings.drafts, Math.ceil(Math.min(callLimit, candidates, evaluations) / 4));
        if (attempts + calls.length < opening) return draft;
        // Until a draft has a score there is nothing to go by. One that is being scored is worth the wait.
        if (drafts.top === undefined && drafting > 0) return population.pending.size > 0 ? undefined : draft;

        const horizon = horizonOf(search);
        const busy = calls.map(({ operator, parents }) => (operator.name === 'draft' ? undefined : parents[0]));
        const [first] = ranked(horizon, busy);
        if (!first || draftPromise(horizon, drafting) > first.promise) return draft;
        const mate = random.sample(matesOf(first.chain), 1);
        return { island, operator: mate.length > 0 ? 'crossover' : 'refine', parents: [first.chain.head, ...mate] };
      },

      observe(candidate) {
        joinOwnIsland(candidate, search);
        const attempt = attemptBehind(candidate, population);
        const [parent] = population.parentsOf(candidate);
        const chain = attempt.operator === 'draft' ? undefined : parent && chainOf.get(parent);
        attempts += Number(attempt === candidate && candidate.model !== null);
        drafts.count += Number(candidate.operator === 'draft');
        if (chain) extend(chain, candidate);
        else if (isScored(candidate)) {
          start(candidate);
          if (candidate.operator === 'seed') seeds.push(candidate);
          if (!isGiven(candidate)) drafts.add(candidate.fitness);
        }
        if (chains.length > 0) prune();
      },
    };
  },
});
