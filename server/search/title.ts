import type { Result } from '../../worker/job.ts';
import { Slots } from '../../worker/slots.ts';
import { intervalOf, mean } from '../../worker/statistics.ts';
import { hashOf } from '../hash.ts';
import type { Problem } from '../problems/problem.ts';
import { Random } from '../random.ts';
import { isGiven, isScored, signed, type Scored } from './candidate.ts';
import type { Examiner } from './examiner.ts';
import { allFinished, unlessHalted } from './halted.ts';
import type { Ledger } from './ledger.ts';
import type { Child } from './parts.ts';
import type { Outcome, Recorder } from './recorder.ts';

const DUEL = { pairsPerRound: 4, rounds: 3 };
/** Looking after each round gives luck three chances. Widening the interval this much leaves it about 2.5% in all. */
const CAUTION = 1.3;
/** Measurements behind a champion's reported score. */
const CONFIRMATIONS = 8;

type ScoredOutcome = Outcome & { fitness: number };

function seedsFrom(random: Random, count: number): number[] {
  return Array.from({ length: count }, () => random.below(2 ** 31));
}

function summaryOf(scores: number[]): Partial<Outcome> {
  return scores.length < 2 ? {} : { score: mean(scores), interval: intervalOf(scores), measurements: scores.length };
}

/**
 * Decides which candidate is the best.
 *
 * On a noisy problem the first score only earns a duel with the holder, on fresh seeds that both are given. The winner's
 * reported score comes from further seeds that have decided nothing, so no amount of searching can inflate it.
 */
export class Title {
  readonly #turn = new Slots(1);

  constructor(
    private readonly problem: Problem,
    private readonly noisy: boolean,
    private readonly examiner: Examiner,
    private readonly recorder: Recorder,
    private readonly ledger: Ledger,
  ) {}

  /** Calls `record` with the outcome of a scored child, while nobody else can take the title. */
  async contest(child: Child, result: Result & { score: number }, record: (outcome: Outcome) => void): Promise<void> {
    const { score, interval, metrics, cases } = result;
    const fitness = signed(score, this.problem.manifest.direction);
    const signature = hashOf(JSON.stringify(Object.keys(cases).length > 0 ? cases : score));
    const merit = this.noisy ? null : fitness;
    const outcome = { status: 'scored', score, interval, measurements: 1, metrics, signature, fitness, merit } as const;
    const challenges = (): boolean => this.#challenges(child, fitness);
    // The seed is the yardstick for the held-out gap, even when another starting program beats it.
    const isYardstick = child.candidate.number === 0;
    if (!challenges() && !isYardstick) return record(outcome);
    await this.#turn.hold({}, async () => {
      if (!challenges()) return record(isYardstick ? { ...outcome, testScore: await this.#holdOut(child) } : outcome);
      const settled = this.noisy ? await this.#prove(child, outcome) : { ...outcome, champion: true };
      record(settled.champion ? { ...settled, testScore: await this.#holdOut(child) } : settled);
    });
  }

  /** After an exclusion, passes the title to the best candidate that is left. */
  passOn(): Promise<void> {
    return this.#turn.hold({}, async () => {
      const { population } = this.recorder;
      const holder = population.best;
      population.champions = population.champions.filter(({ excluded }) => !excluded);
      const believed = population.settled.filter(isScored).filter(({ merit }) => merit !== null);
      const heir = believed.reduce<Scored | undefined>(
        (best, next) => (best && best.fitness >= next.fitness ? best : next),
        undefined,
      );
      if (heir && !heir.champion) {
        population.champions.push(Object.assign(heir, { champion: true }));
        this.recorder.update(heir);
      }
      if (population.best === holder) return;
      this.recorder.announceBest();
      if (heir?.testScore !== null) return;
      heir.testScore = await this.#holdOut(await this.#childOf(heir));
      this.recorder.update(heir);
      this.recorder.announceBest();
    });
  }

  /** A simplified program wins a tie, so that the download is the readable one. A noisy tie proves nothing. */
  #challenges({ candidate: { excluded, operator, length } }: Child, fitness: number): boolean {
    const { best } = this.recorder.population;
    if (excluded || !best) return !excluded;
    const winsTie = operator === 'simplify' && !this.noisy && length < best.length;
    return fitness > best.fitness || (fitness === best.fitness && winsTie);
  }

  async #prove(child: Child, first: ScoredOutcome): Promise<Outcome> {
    const holder = this.recorder.population.best;
    const { wins, ...duelled } = holder ? await this.#duel(child, first.fitness, holder) : { wins: true };
    const outcome = { ...first, ...duelled };
    if (!wins) return outcome;
    // Every champion of a problem version gets the same seeds here, so that their scores can be ranked.
    const seeds = seedsFrom(new Random(this.problem.hash, 'confirm'), CONFIRMATIONS);
    const measured = await this.#afford(child, seeds.length, () =>
      allFinished(seeds.map((seed) => this.examiner.remeasure(child, { seed }))),
    );
    const scores = measured?.filter((score) => score !== null) ?? [];
    if (holder && scores.length < seeds.length) return outcome;
    const confirmed = { ...outcome, ...summaryOf(scores), champion: true };
    return { ...confirmed, merit: signed(confirmed.score ?? 0, this.problem.manifest.direction) };
  }

  async #duel(challenger: Child, fitness: number, holder: Scored): Promise<Partial<Outcome> & { wins: boolean }> {
    const defender = await this.#childOf(holder);
    const random = new Random(this.recorder.row.seed, 'duel', challenger.candidate.number);
    const scores: number[] = [];
    const leads: number[] = [];
    let wins = false;
    for (let round = 0; round < DUEL.rounds && !wins; round++) {
      const seeds = seedsFrom(random, DUEL.pairsPerRound);
      const play = (seed: number): Promise<(number | null)[]> =>
        allFinished(
          [challenger, defender].map((side) => this.examiner.remeasure(side, { seed }, challenger.candidate)),
        );
      const pairs = await this.#afford(challenger, 2 * seeds.length, () => allFinished(seeds.map(play)));
      if (!pairs) break;
      for (const [own = null, other = null] of pairs) {
        // A program that fails on some seeds is no champion, however well it does on others.
        if (own === null) return { wins: false, fitness: holder.fitness };
        scores.push(own);
        if (other !== null) leads.push(signed(own - other, this.problem.manifest.direction));
      }
      if (mean(leads) <= 0) break;
      wins = leads.length < 2 || mean(leads) > CAUTION * (intervalOf(leads)[1] - mean(leads));
    }
    // Luck is taken out of its fitness too, or it would still be everybody's parent.
    return {
      wins,
      ...summaryOf(scores),
      fitness: leads.length > 0 ? Math.min(fitness, holder.fitness + mean(leads)) : fitness,
    };
  }

  /** Undefined where the budget has no room for that many evaluations. */
  #afford<Value>({ candidate }: Child, evaluations: number, work: () => Promise<Value>): Promise<Value | undefined> {
    if (isGiven(candidate)) return work();
    return unlessHalted(this.ledger.withEvaluations(evaluations, work));
  }

  async #holdOut(child: Child): Promise<number | null> {
    return this.problem.manifest.heldOut ? this.examiner.remeasure(child, { split: 'test' }) : null;
  }

  async #childOf(candidate: Scored): Promise<Child> {
    return { candidate, program: await this.recorder.program(candidate.program ?? '') };
  }
}
