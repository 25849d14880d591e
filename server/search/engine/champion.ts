import type { Result } from '../../../worker/job.ts';
import { Slots } from '../../../worker/slots.ts';
import { mean } from '../../../worker/statistics.ts';
import { hashOf } from '../../hash.ts';
import { measurementOf, measuringSeeds, type Measurement } from '../../problems/noise.ts';
import type { Problem } from '../../problems/problem.ts';
import { programHash } from '../../programs/program.ts';
import { Random } from '../../random.ts';
import type { CandidateRow } from '../../store/schema.ts';
import { allFinished } from '../halted.ts';
import {
  beats,
  fittestFirst,
  isScored,
  signed,
  type Candidate,
  type Child,
  type Scored,
} from '../history/candidate.ts';
import type { History } from '../history/history.ts';
import type { BudgetTracker } from './budget.ts';
import { PLAIN_LEAD, ROUNDS, spreadOf, verdictOf } from './duel.ts';
import type { Evaluations } from './evaluate.ts';

/** Measuring one champion takes no more than this share of the evaluations that are left. */
const MEASURING_SHARE = 0.25;

/** Present for a noisy problem. */
export interface Noise {
  /** The problem's own seed as its check measured it, where it did. */
  seed: Measurement | undefined;
}

interface Challenger extends Child {
  /** Its evaluation on the shared train seed. */
  first: Result & { score: number };
  record(ruling: Ruling): void;
}

type Ruling = Partial<CandidateRow> & { isUnconfirmed?: boolean };

/**
 * Decides which candidate is the best.
 *
 * On a noisy problem the first score only earns a duel with the best, on fresh seeds that both are given. The winner is
 * then measured on the problem's fixed list of seeds, so a lucky first score is never the one that is reported.
 */
export class Champion {
  readonly #turn = new Slots(1);
  readonly #waiting: Challenger[] = [];

  constructor(
    private readonly history: History,
    private readonly problem: Problem,
    private readonly evaluations: Evaluations,
    private readonly budget: BudgetTracker,
    private readonly noise: Noise | undefined,
  ) {}

  /** Gives a scored child its outcome, and a new best its held-out score. */
  async contest(child: Child, first: Challenger['first']): Promise<void> {
    const { candidate } = child;
    const { score, interval, metrics, cases } = first;
    const fitness = this.#signed(score);
    const signature = hashOf(JSON.stringify(Object.keys(cases).length > 0 ? cases : score));
    const outcome = { status: 'scored', score, interval, measurements: 1, metrics, signature, fitness } as const;
    const record = (ruling: Ruling): void =>
      this.history.settle(candidate, { ...outcome, ...ruling, status: 'scored' });
    if (!this.noise) record({ merit: fitness, champion: this.#challenges(candidate, fitness) });
    else if (this.#challenges(candidate, fitness)) await this.#queue({ ...child, first, record });
    else record({});
    // The seed is the yardstick for the held-out gap, even when another starting program beats it.
    if (candidate.champion || candidate.number === 0) await this.#test(candidate);
  }

  /** Does what a restart, or a budget that has since been raised, left undone. */
  async catchUp(): Promise<void> {
    const { population, row } = this.history;
    const leader = row.best?.leader && population.get(row.best.leader.number);
    const first = leader && (await this.history.resultOf(leader));
    if (leader && typeof first?.score === 'number' && !leader.champion) {
      const record = (ruling: Ruling): void => this.history.revise([leader], ruling);
      await this.#queue({ ...(await this.#childOf(leader)), first: { ...first, score: first.score }, record });
    }
    if (row.best?.isUntested) await this.#test(population.get(row.best.number));
  }

  /** Bars candidates, and makes the best of the rest the champion. */
  async exclude(barred: Candidate[]): Promise<void> {
    const { population } = this.history;
    this.history.revise(barred, { excluded: true, merit: null });
    const [heir] = population.settled
      .filter(isScored)
      .filter(({ merit }) => merit !== null)
      .sort(fittestFirst);
    if (heir && beats(heir.fitness, population.best?.fitness)) this.history.revise([heir], { champion: true });
    if (population.best?.testScore === null) await this.#test(population.best);
  }

  #challenges({ excluded, operator, length, number }: Candidate, fitness: number): boolean {
    const { best } = this.history.population;
    if (excluded || !best) return !excluded;
    // A simplified program wins a tie, so that the download is the readable one. A noisy tie proves nothing.
    if (!this.noise)
      return (
        beats(fitness, best.fitness) || (operator === 'simplify' && fitness >= best.fitness && length < best.length)
      );
    // The best's own first score may have been lucky. Its interval is not.
    const bar = Math.max(...(best.interval ?? [best.score]).map((end) => this.#signed(end)));
    return operator === 'inject' || number === 0 || beats(fitness, Math.min(best.fitness, bar));
  }

  /** One duel at a time, the highest first score first: if that wins, the others may need none. */
  async #queue(challenger: Challenger): Promise<void> {
    const fitnessOf = ({ first }: Challenger): number => this.#signed(first.score);
    this.#waiting.push(challenger);
    await this.#turn.hold({}, async () => {
      while (this.#waiting.includes(challenger)) {
        const [next = challenger] = this.#waiting.sort((a, b) => fitnessOf(b) - fitnessOf(a));
        try {
          const { isUnconfirmed, ...ruling } = this.#challenges(next.candidate, fitnessOf(next))
            ? await this.#rule(next)
            : {};
          next.record(ruling);
          this.#noteLeader(next.candidate, isUnconfirmed);
        } finally {
          this.#waiting.splice(this.#waiting.indexOf(next), 1);
        }
      }
    });
  }

  async #rule(challenger: Challenger): Promise<Ruling> {
    const { best } = this.history.population;
    if (!best) return this.#crown(challenger, await this.#measure(challenger));
    const { verdict, scores, leads } = await this.#duel(challenger, best);
    const firstLead = this.#signed(challenger.first.score - best.score);
    const lead = leads.length > 0 ? mean(leads) : firstLead;
    const duelled = scores.length > 1 ? measurementOf(scores) : {};
    // Luck is taken out of its fitness too, or it would still be everybody's parent.
    const lost = { ...duelled, fitness: Math.min(this.#signed(challenger.first.score), best.fitness + lead) };
    if (verdict === 'unpaid' && lead <= PLAIN_LEAD * (spreadOf(best) ?? 0)) return { ...lost, isUnconfirmed: lead > 0 };
    if (verdict === 'lost' || verdict === 'open') return lost;
    const measured = await this.#measure(challenger, scores);
    if (!measured) return { ...lost, fitness: Math.min(lost.fitness, best.fitness) };
    // The two were measured on the same seeds, so the best score never falls.
    if (!beats(this.#signed(measured.score), this.#signed(best.score))) return { ...lost, ...measured };
    return { ...this.#crown(challenger, measured), fitness: best.fitness + lead };
  }

  #crown({ first }: Challenger, measured: Measurement | undefined): Ruling {
    const isBelieved = measured !== undefined && measured.measurements > 1;
    return {
      ...(isBelieved && measured),
      champion: true,
      merit: this.#signed(isBelieved ? measured.score : first.score),
    };
  }

  async #duel(challenger: Challenger, best: Scored): Promise<{ verdict: string; scores: number[]; leads: number[] }> {
    const defender = await this.#childOf(best);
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
    if (this.noise?.seed && challenger.candidate.program === programHash(this.problem.seed)) return this.noise.seed;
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

  /** Keeps the highest candidate in view that could not be confirmed, until it is settled either way. */
  #noteLeader({ number, score }: Candidate, isUnconfirmed = false): void {
    const { best } = this.history.row;
    if (!best || score === null) return;
    const { leader, ...standing } = best;
    const leads = isUnconfirmed && (!leader || this.#signed(score - leader.score) > 0);
    if (leads) this.history.set({ best: { ...standing, leader: { number, score } } });
    else if (leader?.number === number && !isUnconfirmed) this.history.set({ best: standing });
  }

  async #test(candidate: Candidate): Promise<void> {
    if (!this.problem.manifest.heldOut || !isScored(candidate)) return;
    const score = await this.evaluations.repeat(await this.#childOf(candidate), { split: 'test' });
    this.history.setTestScore(candidate, score);
  }

  async #childOf(candidate: Candidate): Promise<Child> {
    return { candidate, program: await this.history.programOf(candidate) };
  }

  #signed(score: number): number {
    return signed(score, this.problem.manifest.direction);
  }
}
