import { type Asked, FULL_STAGE, type Job, type Program, type Result, type Scorer } from '../../../worker/job.ts';
import { jobFor } from '../../problems/job.ts';
import type { Manifest } from '../../problems/manifest.ts';
import type { Problem } from '../../problems/problem.ts';
import type { Cost } from '../../store/values.ts';
import { isGiven, signed, type Candidate, type Child } from '../history/candidate.ts';
import type { History } from '../history/history.ts';

/** A top share is judged among this many of the latest programs, once there are a few to judge by. */
const WINDOW = { most: 100, least: 4 };

/** Without what only a candidate's own evaluation needs to show. */
function bare(result: Result): Result {
  return {
    ...result,
    picture: null,
    artifact: null,
    examples: undefined,
    logs: '',
    trace: [],
    cases: {},
    caseFeedback: undefined,
    feedback: null,
  };
}

/** A person asks for an injected program's evaluations, and the held-out split tells the search nothing. */
function isCounted({ split }: Job, payer: Candidate): boolean {
  return split === 'train' && payer.operator !== 'inject';
}

/** Has a search's programs scored, and records every evaluation. */
export class Evaluations {
  /** What the latest full evaluation asked of a model. */
  usual: Asked | undefined;
  /** For each screening stage, the latest scores in it. */
  readonly #recent: number[][];

  constructor(
    private readonly history: History,
    private readonly problem: Problem,
    private readonly scorer: Pick<Scorer, 'score'>,
    private readonly keepsArtifacts: boolean,
    /** Aborts when evaluations that have not started must wait for the next start of the server. */
    private readonly closing: AbortSignal,
  ) {
    this.#recent = problem.manifest.stages.map((_, index) =>
      history.population.candidates.flatMap(({ stageScores }) => stageScores[index] ?? []).slice(-WINDOW.most),
    );
  }

  /** Takes a child through the stages. After a restart it goes on from the last one that was recorded. */
  async cascade(child: Child): Promise<Result | { screened: string }> {
    const { candidate } = child;
    const recorded = await this.history.resultOf(candidate);
    if (recorded) return recorded;
    const stages = isGiven(candidate) ? [] : this.problem.manifest.stages;
    for (const [index, stage] of stages.entries()) {
      if (index < candidate.stageScores.length) continue;
      const { evaluation, result } = await this.#run(child, stage.name);
      const screened = result.score !== null && this.#shortfall(result.score, stage, this.#recent[index] ?? []);
      const stageScores = candidate.stageScores.concat(result.score ?? []);
      this.history.update(candidate, result.score === null || screened ? { evaluation, stageScores } : { stageScores });
      if (candidate.evaluation) return screened ? { screened } : result;
    }
    const { evaluation, result } = await this.#run(child, FULL_STAGE);
    if (result.score !== null) this.usual = result.asked;
    candidate.cost.evaluation = result.milliseconds / 1000;
    this.history.update(candidate, { evaluation });
    return result;
  }

  /** Scores a child again on another seed, or on the held-out split. */
  async repeat(
    { candidate, program }: Child,
    overrides: Partial<Pick<Job, 'seed' | 'split'>>,
    payer = candidate,
  ): Promise<number | null> {
    const job = jobFor(this.problem, program, overrides);
    // In a lane of its own, so that a new best does not wait behind the children.
    const result = await this.#score(job, payer.cost, this.closing, '/champion');
    this.history.addEvaluation(job, bare(result), candidate.number, isCounted(job, payer));
    return result.score;
  }

  /** A child's scores in a few cases, by name. */
  async sample({ candidate, program }: Child, cases: string[]): Promise<Result['cases']> {
    const job = { ...jobFor(this.problem, program), cases };
    const result = await this.#score(job, candidate.cost, this.closing);
    this.history.addEvaluation(job, { ...bare(result), cases: result.cases }, candidate.number, true);
    return result.cases;
  }

  /** Scores a program that is no candidate, such as a tuner's trial or an agent's. */
  async trial(program: Program, cost: Cost, signal: AbortSignal): Promise<Result> {
    const job = jobFor(this.problem, program);
    const result = await this.#score(job, cost, signal);
    this.history.addEvaluation(job, bare(result), null, true);
    return result;
  }

  async #run({ candidate, program }: Child, stage: string): Promise<{ evaluation: string; result: Result }> {
    const job = jobFor(this.problem, program, { stage });
    const scored = await this.#score(job, candidate.cost, this.closing);
    const result = {
      ...scored,
      artifact: this.keepsArtifacts ? scored.artifact : null,
      examples: candidate.number === 0 ? scored.examples : undefined,
    };
    return { evaluation: this.history.addEvaluation(job, result, candidate.number, isCounted(job, candidate)), result };
  }

  async #score(job: Job, cost: Cost, signal: AbortSignal, lane = ''): Promise<Result> {
    const result = await this.scorer.score(job, { lane: this.history.row.id + lane, signal });
    cost.seconds += result.milliseconds / 1000;
    return result;
  }

  /** Why a score does not pass a stage, if it does not. */
  #shortfall(
    score: number,
    { name, threshold, top = 1 }: Manifest['stages'][number],
    recent: number[],
  ): string | undefined {
    const isBetter = (other: number): boolean => signed(other - score, this.problem.manifest.direction) > 0;
    const scored = `It scored ${score} in the stage "${name}"`;
    if (recent.push(score) > WINDOW.most) recent.shift();
    if (threshold !== undefined)
      return isBetter(threshold) ? `${scored}, short of the threshold ${threshold}.` : undefined;
    const isOutside = recent.length >= WINDOW.least && recent.filter(isBetter).length >= top * recent.length;
    return isOutside ? `${scored}, outside the top ${Math.round(top * 100)}%.` : undefined;
  }
}
