import { readFileSync } from 'node:fs';
import type { Scorer } from '../../../worker/job.ts';
import { assetUrl } from '../../../worker/launch.ts';
import { packagesIn, programPackages } from '../../../worker/packages.ts';
import { hashOf } from '../../hash.ts';
import { languageOf } from '../../programs/program.ts';
import { jobFor } from '../job.ts';
import type { Problem } from '../problem.ts';

/** The packages that a seed's children can import. Python is asked as a job, since a worker may do the scoring. */
export async function packagesFor(problem: Problem, scorer: Scorer): Promise<string[] | undefined> {
  const bundled = problem.harness.runtime === 'isolate' ? programPackages(packagesIn(problem.files)) : {};
  if (Object.keys(bundled).length > 0) return Object.keys(bundled);
  if (languageOf(problem.seed.entry) !== 'python') return undefined;
  const source = readFileSync(assetUrl('server/problems/probes/packages.py'), 'utf8');
  const program = { entry: 'seed.py', files: { 'seed.py': '' } };
  const { runtime, limits } = problem.harness;
  const harness = { runtime, limits, hash: hashOf(source + JSON.stringify(limits)), reference: program, timed: false };
  const job = jobFor(problem, program);
  const { feedback } = await scorer.score({
    ...job,
    harness: { ...harness, format: 'ramify', evaluator: 'evaluate.py', files: { 'evaluate.py': source } },
  });
  return feedback?.split(' ');
}
