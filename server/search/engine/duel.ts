import type { Result } from '../../../worker/job.ts';
import { intervalOf, mean } from '../../../worker/statistics.ts';
import { measurementOf, measuringSeeds, type Measurement } from '../../problems/noise.ts';
import type { Problem } from '../../problems/problem.ts';
import { programHash } from '../../programs/program.ts';
import { Random } from '../../random.ts';
import type { CandidateRow } from '../../store/schema.ts';
import { allFinished } from '../halted.ts';
import { signed, type Child, type Scored } from '../history/candidate.ts';
import type { History } from '../history/history.ts';
import type { BudgetTracker } from './budget.ts';
import type { Evaluations } from './evaluate.ts';

/** Measuring one champion takes no more than this share of the evaluations that are left. */
const MEASURING_SHARE = 0.25;
/** Pairs of evaluations in each round. */
export const ROUNDS = [2, 2, 4, 4];
/** Looking after each round gives luck several chances. Widening the interval this much leaves it about 3% in all. */
const CAUTION = 1.4;
/** A lead of this many standard deviations of one evaluation is no luck. */
const PLAIN_LEAD = 5;

/** The standard deviation of one evaluation, as far as the interval of a mean tells it. */
function spreadOf({ interval, measurements }: Measurement): number | undefined {
  return interval && measurements > 1 ? ((interval[1] - interval[0]) * Math.sqrt(measurements)) / 4 : undefined;
}

/** `leads` are the challenger's, one for each pair; `spread` is that of the best. */
export function verdictOf(leads: number[], spread = Infinity): Verdict {
  if (mean(leads) <= 0) return 'lost';
  if (leads.length < 2) return 'open';
  // A best without spread, such as a repository's starting point, says nothing of the challenger's noise.
  const isPlain = spread > 0 && leads.every((lead) => lead > PLAIN_LEAD * spread);
  return isPlain || mean(leads) > CAUTION * (mean(leads) - intervalOf(leads)[0]) ? 'won' : 'open';
}

/** What is known of a noisy problem. */
export interface Noise {
  /** The problem's own seed as its check measured it, where it did. */
  seed: Measurement | undefined;
}

export interface Challenger extends Child {
  /** Its evaluation on the shared train seed. */
  first: Result & { score: number };
}

/** What to change in a challenger's row. It is unconfirmed if it led when the budget ran out. */
export type Ruling = Partial<CandidateRow> & { isUnconfirmed?: boolean };

type Verdict = 'won' | 'lost' | 'open';

/**
 * On a noisy problem a first score only earns a duel with the best, on fresh seeds that both are given. The winner is then
 * measured on the problem's fixed list of seeds, so a lucky first score is never the one that is reported.
 */
export class Duels {
  constructor(
    private readonly history: History,
    private readonly problem: Problem,
    private readonly evaluations: Evaluations,
    private readonly budget: BudgetTracker,
    private readonly noise: Noise,
  ) {}

  async rule(challenger: Challenger): Promise<Ruling> {
    const { best } = this.history.population;
    if (!best) return this.#crown(challenger, await this.#measure(challenger));
    const { verdict, scores, leads } = await this.#duel(challenger, best);
    const firstLead = this.#signed(challenger.first.score - best.score);
    const lead = leads.length > 0 ? mean(leads) : firstLead;
    const duelled = scores.length > 1 ? measurementOf(scores) : undefined;
    // The seed is everybody's yardstick, so it gets its full mean even when it loses.
    const figure = challenger.candidate.number === 0 && verdict !== 'won' ? await this.#measure(challenger) : duelled;
    // Luck is taken out of its fitness too, or it would still be everybody's parent.
    const lost = { ...figure, fitness: Math.min(this.#signed(challenger.first.score), best.fitness + lead) };
    if (verdict === 'unpaid' && lead <= PLAIN_LEAD * (spreadOf(best) ?? 0)) return { ...lost, isUnconfirmed: lead > 0 };
    if (verdict === 'lost' || verdict === 'open') return lost;
    const measured = await this.#measure(challenger, scores);
    if (!measured) return { ...lost, fitness: Math.min(lost.fitness, best.fitness) };
    // The two were measured on the same seeds, so the best score never falls.
    const gain = this.#signed(measured.score - best.score);
    return gain > 0 ? { ...this.#crown(challenger, measured), fitness: best.fitness + gain } : { ...lost, ...measured };
  }

  #crown({ first }: Challenger, measured: Measurement | undefined): Ruling {
    const isBelieved = measured !== undefined && measured.measurements > 1;
    return {
      ...(isBelieved && measured),
      champion: true,
      merit: this.#signed(isBelieved ? measured.score : first.score),
    };
  }

  async #duel(
    challenger: Challenger,
    best: Scored,
  ): Promise<{ verdict: Verdict | 'unpaid'; scores: number[]; leads: number[] }> {
    const defender = { candidate: best, program: await this.history.programOf(best) };
    const random = new Random(this.history.row.seed, 'duel', challenger.candidate.number);
    const [scores, leads]: [number[], number[]] = [[], []];
    for (const pairs of ROUNDS) {
      const seeds = Array.from({ length: pairs }, () => random.below(2 ** 31));
      const played = await this.#repeat(challenger, seeds, [challenger, defender]);
      for (const [own = null, other = null] of played) {
        // A program that fails on some seeds is no champion, however well it does on others.
        if (own === null) return { verdict: 'lost', scores, leads: [0] };
        scores.push(own);
        if (other !== null) leads.push(this.#signed(own - other));
      }
      // Where the best fails on every seed, the challenger has nothing left to prove.
      const verdict = scores.length > 1 && leads.length === 0 ? 'won' : verdictOf(leads, spreadOf(best));
      if (verdict !== 'open') return { verdict, scores, leads };
      if (played.length < pairs) return { verdict: 'unpaid', scores, leads };
    }
    return { verdict: 'open', scores, leads };
  }

  /** Undefined where it fails on a seed. Where the budget pays for less than a duel did, that duel's scores stand. */
  async #measure(challenger: Challenger, duelled: number[] = []): Promise<Measurement | undefined> {
    if (this.noise.seed && challenger.candidate.program === programHash(this.problem.seed)) return this.noise.seed;
    const seeds = measuringSeeds(this.problem, challenger.first);
    const scores = (await this.#repeat(challenger, seeds, [challenger], MEASURING_SHARE)).flat();
    if (!scores.every((score) => score !== null)) return undefined;
    if (scores.length === seeds.length) return measurementOf(scores);
    const all = [...duelled, ...scores];
    return measurementOf(all.length > 0 ? all : [challenger.first.score]);
  }

  /** Scores each side on as many of the seeds as the budget pays for. */
  async #repeat({ candidate }: Child, seeds: number[], sides: Child[], share = 1): Promise<(number | null)[][]> {
    const isFree = candidate.operator === 'inject';
    const reserved = this.budget.reserveRepeats(isFree ? 0 : seeds.length * sides.length, share);
    const paid = isFree ? seeds : seeds.slice(0, Math.floor(reserved.count / sides.length));
    const play = (seed: number): Promise<(number | null)[]> =>
      allFinished(sides.map((side) => this.evaluations.repeat(side, { seed }, candidate)));
    return allFinished(paid.map(play)).finally(() => reserved.release());
  }

  #signed(score: number): number {
    return signed(score, this.problem.manifest.direction);
  }
}
