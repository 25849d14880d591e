import { syntaxFault } from '../programs/syntax.ts';
import type { Candidate } from './candidate.ts';
import { allFinished, unlessHalted } from './halted.ts';
import { needsRepair, repair } from './operators/repair.ts';
import type { Child } from './parts.ts';
import type { Outcome } from './recorder.ts';
import { Step } from './step.ts';
import type { Workshop } from './workshop.ts';

/**
 * The one loop that serves every strategy:
 *
 *     allocate -> select parents -> build prompt -> propose -> gate -> evaluate -> record -> remember
 *
 * Many steps are in flight at once. Their outcomes are recorded in whatever order they arrive.
 */
export class Loop {
  /** Children that models are being asked for, and steps of model-free operators that have offered none yet. */
  readonly proposing = { model: 0, modelFree: 0 };
  /** Pending candidates that some step is seeing to. */
  readonly #attended = new Set<Step | Candidate>();
  #steps: number;

  constructor(private readonly workshop: Workshop) {
    this.#steps = workshop.recorder.population.candidates.reduce((last, { step }) => Math.max(last, step), 0);
  }

  /** Starts a step, unless every island is waiting for its own. */
  start(withdraw: AbortSignal): Promise<void> | undefined {
    const { breeder } = this.workshop;
    const random = breeder.world.random('step', this.#steps + 1);
    const assignment = breeder.assign(random);
    return assignment && this.#run(new Step(this.workshop, ++this.#steps, assignment, random, withdraw));
  }

  /** Scores pending candidates that no step is seeing to: seeds, and those that a crash or a fault left behind. */
  async finishPending(): Promise<void> {
    const { recorder } = this.workshop;
    const inSteps = new Set([...this.#attended].flatMap((each) => (each instanceof Step ? each.candidates : each)));
    const pending = recorder.population.candidates.filter(
      (candidate) => candidate.status === 'pending' && !inSteps.has(candidate),
    );
    await allFinished(
      pending.map((candidate) =>
        this.#attend(candidate, async () => {
          const child = { candidate, program: await recorder.program(candidate.program ?? '') };
          if (this.#passesFixedGates(child)) await this.#evaluate(child);
        }),
      ),
    );
  }

  async #run(step: Step): Promise<void> {
    const { breeder, watchdog, supervisor, recorder } = this.workshop;
    step.island.busy += 1;
    try {
      await this.#breed(step, breeder.settings.repairs);
      breeder.finish(step);
      await allFinished(breeder.memories.map((memory) => unlessHalted(memory.remember?.(step))));
    } finally {
      step.island.busy -= 1;
    }
    const trouble = step.candidates.length === 0 && !step.withdraw.aborted && watchdog.sawEmptyStep();
    if (trouble) supervisor.pause(trouble);
    await recorder.commit();
  }

  async #breed(step: Step, repairs: number): Promise<void> {
    await this.#attend(step, async () => {
      await this.#propose(step);
      const passed = await this.#gate(step);
      await allFinished(passed.map((child) => this.#evaluate(child)));
    });
    const failed = repairs > 0 && !step.withdraw.aborted ? step.candidates.filter(needsRepair) : [];
    await allFinished(failed.map((candidate) => this.#repair(step, candidate, repairs - 1)));
  }

  async #propose(step: Step): Promise<void> {
    const { ledger, recorder, supervisor } = this.workshop;
    const { operator } = step.assignment;
    const [kind, size] = operator.usesModel ? (['model', step.samples] as const) : (['modelFree', 1] as const);
    this.proposing[kind] += size;
    try {
      if (step.samples > 0) await unlessHalted(operator.propose(step));
    } finally {
      this.proposing[kind] -= size;
      ledger.releaseCandidates(step.samples);
      step.samples = 0;
      supervisor.wake();
    }
    // A reply is stored before it is scored: it was paid for, and scoring is what crashes.
    if (operator.usesModel) await recorder.commit();
  }

  async #gate(step: Step): Promise<Child[]> {
    let passed = step.children.filter((child) => this.#passesFixedGates(child));
    for (const gate of this.workshop.breeder.gates) {
      // A gate that runs out of budget stops nobody: these children are paid for.
      const reasons = (passed.length > 0 && (await unlessHalted(gate.screen(passed, step)))) || [];
      passed = passed.filter(({ candidate }, index) => this.#passes(candidate, 'screened', reasons[index]));
    }
    return passed;
  }

  #passesFixedGates({ candidate, program }: Child): boolean {
    const first = this.workshop.recorder.population.firstWith(candidate.fingerprint ?? '');
    return (
      this.#passes(candidate, 'error', syntaxFault(program)) &&
      this.#passes(
        candidate,
        'duplicate',
        first && first !== candidate ? `The same program as candidate ${first.number}.` : undefined,
      )
    );
  }

  #passes(candidate: Candidate, status: Outcome['status'], error: string | undefined): boolean {
    if (error !== undefined) this.workshop.settle(candidate, { status, error });
    return error === undefined;
  }

  async #evaluate(child: Child): Promise<void> {
    const { examiner, title } = this.workshop;
    const examination = await examiner.examine(child);
    if ('screened' in examination)
      return this.workshop.settle(child.candidate, { status: 'screened', error: examination.screened });
    const { result } = examination;
    const record = (outcome: Outcome): void => this.workshop.settle(child.candidate, outcome, result);
    if (result.score === null) record({ status: result.status, error: result.error });
    else await title.contest(child, { ...result, score: result.score }, record);
  }

  async #repair(step: Step, failed: Candidate, repairs: number): Promise<void> {
    const operator = { ...repair(step.replies.get(failed) ?? ''), name: 'repair', weight: 0, usesModel: true };
    const assignment = { ...step.assignment, operator, samples: 1, parents: [failed], inspirations: [] };
    const turn = new Step(this.workshop, step.number, assignment, step.random, step.withdraw);
    await this.#breed(turn, repairs);
    step.candidates.push(...turn.candidates);
  }

  async #attend(subject: Step | Candidate, work: () => Promise<void>): Promise<void> {
    this.#attended.add(subject);
    try {
      await work();
    } finally {
      this.#attended.delete(subject);
    }
  }
}
