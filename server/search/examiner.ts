import { FULL_STAGE, type Job, type Program, type Result, type Scorer } from '../../worker/job.ts';
import { jobFor } from '../problems/job.ts';
import type { Manifest } from '../problems/manifest.ts';
import type { Problem } from '../problems/problem.ts';
import { isGiven, signed, type Candidate } from './candidate.ts';
import type { Ledger } from './ledger.ts';
import type { Child } from './parts.ts';
import type { Recorder } from './recorder.ts';

/** A top share is judged among this many of the latest programs, once there are a few to judge by. */
const WINDOW = { most: 100, least: 4 };

export type Examination = { result: Result } | { screened: string };

/** Has a search's programs scored, and records every evaluation. */
export class Examiner {
  /** For each screening stage, the latest scores in it. */
  readonly #recent: number[][];

  constructor(
    private readonly problem: Problem,
    readonly scorer: Scorer,
    private readonly recorder: Recorder,
    private readonly ledger: Ledger,
    /** Aborts when evaluations that have not started must wait for the next start of the server. */
    private readonly withdraw: AbortSignal,
    private readonly keepsArtifacts: boolean,
  ) {
    this.#recent = problem.manifest.stages.map((_, index) =>
      recorder.population.candidates.flatMap(({ stageScores }) => stageScores[index] ?? []).slice(-WINDOW.most),
    );
  }

  /** Takes a child through the cascade. After a restart it goes on from the last stage that was recorded. */
  async examine(child: Child): Promise<Examination> {
    const { candidate } = child;
    if (candidate.evaluation) return { result: await this.recorder.result(candidate.evaluation) };
    const stages = isGiven(candidate) ? [] : this.problem.manifest.stages;
    for (const [index, stage] of stages.entries()) {
      if (index < candidate.stageScores.length) continue;
      const { id, result } = await this.#run(child, { stage: stage.name });
      const screened = result.score !== null && this.#shortfall(result.score, stage, this.#recent[index] ?? []);
      if (result.score !== null) candidate.stageScores.push(result.score);
      if (result.score === null || screened) candidate.evaluation = id;
      this.recorder.update(candidate);
      if (screened) return { screened };
      if (result.score === null) return { result };
    }
    const { id, result } = await this.#run(child, { stage: FULL_STAGE });
    candidate.evaluation = id;
    this.recorder.update(candidate);
    return { result };
  }

  /** Scores a child again on another seed, or on the held-out split. */
  async remeasure(
    child: Child,
    overrides: Partial<Pick<Job, 'seed' | 'split'>>,
    payer = child.candidate,
  ): Promise<number | null> {
    const job = jobFor(this.problem, child.program, overrides);
    // In a lane of its own, since the title waits for it.
    const result = await this.#score(job, `${this.recorder.row.id}/title`, payer);
    this.recorder.evaluation(job, bare(result), child.candidate.number);
    return result.score;
  }

  /** The fitness of a program that is no candidate, such as a tuner's trial. */
  try(program: Program, payer: Pick<Candidate, 'cost'>, signal: AbortSignal): Promise<number | null> {
    return this.ledger.withEvaluations(1, async () => {
      const job = jobFor(this.problem, program);
      const result = await this.scorer.score(job, { lane: this.recorder.row.id, signal });
      payer.cost.seconds += result.milliseconds / 1000;
      this.ledger.spendEvaluation();
      this.recorder.evaluation(job, bare(result), null);
      return result.score === null ? null : signed(result.score, this.problem.manifest.direction);
    });
  }

  async #run({ candidate, program }: Child, overrides: Pick<Job, 'stage'>): Promise<{ id: string; result: Result }> {
    const job = jobFor(this.problem, program, overrides);
    const scored = await this.#score(job, this.recorder.row.id, candidate);
    const result = this.keepsArtifacts ? scored : { ...scored, artifact: null };
    return { id: this.recorder.evaluation(job, result, candidate.number), result };
  }

  async #score(job: Job, lane: string, payer: Candidate): Promise<Result> {
    const result = await this.scorer.score(job, { lane, signal: this.withdraw });
    payer.cost.seconds += result.milliseconds / 1000;
    // The held-out split tells the search nothing, so it is no part of its budget.
    if (job.split === 'train' && !isGiven(payer)) this.ledger.spendEvaluation();
    return result;
  }

  /** Why a score does not pass a stage, if it does not. */
  #shortfall(
    score: number,
    { name, threshold, top = 1 }: Manifest['stages'][number],
    recent: number[],
  ): string | undefined {
    const beats = (other: number): boolean => signed(other - score, this.problem.manifest.direction) > 0;
    recent.push(score);
    if (recent.length > WINDOW.most) recent.shift();
    if (threshold !== undefined) {
      return beats(threshold)
        ? `It scored ${score} in the stage "${name}", short of the threshold ${threshold}.`
        : undefined;
    }
    const isOutside = recent.length >= WINDOW.least && recent.filter(beats).length >= top * recent.length;
    return isOutside
      ? `It scored ${score} in the stage "${name}", outside the top ${Math.round(top * 100)}%.`
      : undefined;
  }
}

/** Without what only a candidate's own evaluation needs to show. */
function bare(result: Result): Result {
  return { ...result, picture: null, artifact: null, logs: '', trace: [], cases: {}, feedback: null };
}
