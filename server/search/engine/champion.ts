import { Slots } from '../../../worker/slots.ts';
import { hashOf } from '../../hash.ts';
import type { Manifest } from '../../problems/manifest.ts';
import { beats, fittestFirst, isScored, signed, type Candidate, type Child } from '../history/candidate.ts';
import type { History } from '../history/history.ts';
import type { Challenger, Duels, Ruling } from './duel.ts';
import type { Evaluations } from './evaluate.ts';

type Waiting = Challenger & { record(ruling: Ruling): void };

/** Decides which candidate is the best, and has each new best scored on the held-out split. */
export class Champion {
  readonly #turn = new Slots(1);
  readonly #waiting: Waiting[] = [];

  constructor(
    private readonly history: History,
    private readonly manifest: Manifest,
    private readonly evaluations: Evaluations,
    /** Present for a noisy problem. */
    private readonly duels: Duels | undefined,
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
    if (!this.duels) record({ merit: fitness, champion: this.#challenges(candidate, fitness) });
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
    this.history.revise(barred, { excluded: true, merit: null });
    await this.#elect();
  }

  /** Undoes `exclude`. On a noisy problem only those that were measured again return to the leaderboard. */
  async include(freed: Candidate[]): Promise<void> {
    for (const candidate of freed.filter(isScored)) {
      if (!this.duels || candidate.champion) this.history.update(candidate, { merit: this.#signed(candidate.score) });
    }
    this.history.revise(freed, { excluded: false });
    await this.#elect();
  }

  async #elect(): Promise<void> {
    const { population } = this.history;
    const [heir] = population.settled
      .filter(isScored)
      .filter(({ merit }) => merit !== null)
      .sort(fittestFirst);
    if (heir && beats(heir.fitness, population.best?.fitness)) this.history.revise([heir], { champion: true });
    if (population.best?.testScore === null) await this.#test(population.best);
  }

  #challenges({ excluded, operator, length, number }: Candidate, fitness: number): boolean {
    const { best } = this.history.population;
    if (excluded || !best || best.number === number) return !excluded && !best;
    // A simplified program wins a tie, so that the download is the readable one. A noisy tie proves nothing.
    if (!this.duels)
      return (
        beats(fitness, best.fitness) || (operator === 'simplify' && fitness >= best.fitness && length < best.length)
      );
    // The best's own first score may have been lucky. Its interval is not.
    const bar = Math.max(...(best.interval ?? [best.score]).map((end) => this.#signed(end)));
    return operator === 'inject' || number === 0 || beats(fitness, Math.min(best.fitness, bar));
  }

  /** One duel at a time, the highest first score first: if that wins, the others may need none. */
  async #queue(challenger: Waiting): Promise<void> {
    const fitnessOf = ({ first }: Challenger): number => this.#signed(first.score);
    this.#waiting.push(challenger);
    await this.#turn.hold({}, async () => {
      while (this.#waiting.includes(challenger)) {
        const [next = challenger] = this.#waiting.sort((a, b) => fitnessOf(b) - fitnessOf(a));
        try {
          const isStillDue = this.#challenges(next.candidate, fitnessOf(next));
          const { isUnconfirmed, ...ruling } = (isStillDue && (await this.duels?.rule(next))) || {};
          next.record(ruling);
          this.#noteLeader(next.candidate, isUnconfirmed);
        } finally {
          this.#waiting.splice(this.#waiting.indexOf(next), 1);
        }
      }
    });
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
    if (!this.manifest.heldOut || !isScored(candidate)) return;
    const score = await this.evaluations.repeat(await this.#childOf(candidate), { split: 'test' });
    this.history.setTestScore(candidate, score);
  }

  async #childOf(candidate: Candidate): Promise<Child> {
    return { candidate, program: await this.history.programOf(candidate) };
  }

  #signed(score: number): number {
    return signed(score, this.manifest.direction);
  }
}
