import type { Job, Result, ScoreOptions } from '../../../worker/job.ts';
import type { Asking } from '../../problems/ask/asking.ts';
import { Halted } from '../halted.ts';
import type { History } from '../history/history.ts';
import { EVALUATOR } from '../history/usage.ts';
import type { ModelCalls, Signals } from './model-calls.ts';

/** Scores a search's jobs, and puts its evaluator's questions to the model as calls of that search. */
export class EvaluatorQuestions {
  constructor(
    private readonly asking: Asking,
    private readonly history: History,
    private readonly calls: ModelCalls,
    /** Those of the present stretch between a start and a pause. */
    private readonly signals: () => Signals,
  ) {}

  /** Rejects with `Halted` where an answer is lacking, and the search does not run or cannot pay. */
  async score(job: Job, options?: ScoreOptions): Promise<Result> {
    const signals = this.signals();
    const scorer = this.asking.paying(async (model, prompt) => {
      if (this.history.row.status !== 'running') throw new Halted();
      const { call, reply } = await this.calls.ask({ ...signals, model, prompt, operator: EVALUATOR, purpose: 'ask' });
      return { reply, usage: call };
    });
    try {
      return await scorer.score(job, options);
    } catch (error) {
      // A resume that came meanwhile saw the candidate in good hands, and left it alone.
      if (error instanceof Halted && this.signals().withdraw !== signals.withdraw) return this.score(job, options);
      throw error;
    }
  }
}
