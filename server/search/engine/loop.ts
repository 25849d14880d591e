import { syntaxFault } from '../../programs/syntax.ts';
import { allFinished, Halted, unlessHalted } from '../halted.ts';
import { isGiven, type Child } from '../history/candidate.ts';
import type { History } from '../history/history.ts';
import { EVALUATOR_FAULT } from '../history/notes.ts';
import type { Strategy } from '../strategy/strategy.ts';
import type { Champion } from './champion.ts';
import type { Step } from './step.ts';
import type { Evaluations } from './evaluate.ts';

const UNPAID = 'The search ended before its evaluator had all its answers.';

/**
 * The one loop that serves every strategy. The strategy has allocated the step and selected its parents; then:
 *
 *     build prompt -> propose -> gate -> evaluate -> record -> remember
 *
 * Many steps are in flight at once. Their outcomes are recorded in whatever order they arrive.
 */
export class Loop {
  constructor(
    private readonly history: History,
    private readonly strategy: Strategy,
    private readonly evaluations: Evaluations,
    private readonly champion: Champion,
    private readonly isNoisy: boolean,
    private readonly isEnding: () => boolean,
  ) {}

  async propose(step: Step): Promise<void> {
    await unlessHalted(step.propose());
  }

  /** A restart takes up here, with the children that were pending. */
  async score(step: Step): Promise<void> {
    // A reply is stored before it is scored: it was paid for, and scoring is what crashes.
    if (step.assignment.operator.usesModel) await this.history.commit();
    const passed = await this.#gate(step);
    await allFinished(passed.map((child) => this.#evaluate(child)));
    if (step.candidates.some(isGiven)) return;
    await allFinished(this.strategy.memories.map((memory) => unlessHalted(memory.remember?.(step))));
  }

  async #gate(step: Step): Promise<Child[]> {
    const stop = ({ candidate }: Child, status: 'error' | 'duplicate' | 'screened', error?: string): boolean => {
      if (error !== undefined) this.history.settle(candidate, { status, error });
      return error !== undefined;
    };
    const { seed } = this.strategy.search.problem;
    const sound = step.children.filter(
      (child) =>
        !stop(child, 'error', syntaxFault(child.program, seed)) && !stop(child, 'duplicate', this.#duplicate(child)),
    );
    // Those that a person gave are not screened, and those that have a score have been.
    const exempt = sound.filter(
      ({ candidate: each }) => isGiven(each) || each.evaluation || each.stageScores.length > 0,
    );
    let passed = sound.filter((child) => !exempt.includes(child));
    for (const gate of this.strategy.gates) {
      // A gate that runs out of budget stops nobody: these children are paid for.
      const reasons = (passed.length > 0 && (await unlessHalted(gate.screen(passed, step)))) || [];
      passed = passed.filter((child, index) => !stop(child, 'screened', reasons[index]));
    }
    return [...exempt, ...passed];
  }

  #duplicate({ candidate }: Child): string | undefined {
    const first = this.history.population.firstWith(candidate.fingerprint ?? '') ?? candidate;
    // On a noisy problem, injecting a program again is how a person asks for another duel.
    const isRematch = this.isNoisy && candidate.operator === 'inject' && first !== this.history.population.best;
    return first === candidate || isRematch ? undefined : `The same program as candidate ${first.number}.`;
  }

  async #evaluate(child: Child): Promise<void> {
    const { candidate } = child;
    const result = await this.evaluations.cascade(child).catch((error: unknown) => {
      // Its evaluator wanted answers. After a pause it will get them, and a seed must wait in any case.
      if (error instanceof Halted && !isGiven(candidate) && this.isEnding()) return { screened: UNPAID };
      throw error;
    });
    if ('screened' in result) return this.history.settle(candidate, { status: 'screened', error: result.screened });
    if (result.score !== null) return this.champion.contest(child, { ...result, score: result.score });
    if (result.blame === 'evaluator')
      this.history.note({ kind: EVALUATOR_FAULT, candidate: candidate.number, text: '' });
    this.history.settle(candidate, { status: result.status, error: result.error });
  }
}
