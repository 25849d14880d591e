import type { Result, Scorer } from '../../worker/job.ts';
import { Refusal } from '../errors.ts';
import { jobFor } from './job.ts';
import type { Problem } from './problem.ts';
import type { CheckReport } from './report.ts';

export async function checkProblem(problem: Problem, scorer: Scorer): Promise<{ report: CheckReport; seed: Result }> {
  const [seed, again] = await Promise.all([0, 1].map(() => scorer.score(jobFor(problem, problem.seed))));
  if (!seed || seed.score === null) throw new Refusal(`The seed does not score: ${seed?.error}`);
  const repeatable = again?.score === seed.score;
  const report = {
    seedScore: seed.score,
    milliseconds: seed.milliseconds,
    repeatable,
    noisy: problem.manifest.noisy ?? !repeatable,
    spread: 0,
    tamperProof: problem.manifest.format === 'ramify',
    probes: [],
    findings: [],
  };
  return { report, seed };
}
