import { FULL_STAGE, type Job, type Program, type Split } from '../../worker/job.ts';
import { Random } from '../random.ts';
import type { Problem } from './problem.ts';

/** Fits a signed 32-bit integer, which every language and database takes. */
export function seedValue(problem: Pick<Problem, 'hash'>, label: Split | number): number {
  return new Random(problem.hash, label).below(2 ** 31);
}

/** All candidates of a problem version are scored on this seed value, so that their scores compare. */
export function trainSeed(problem: Pick<Problem, 'hash'>): number {
  return seedValue(problem, 'train');
}

export function testSeed(problem: Pick<Problem, 'hash'>): number {
  return seedValue(problem, 'test');
}

export type JobOverrides = Partial<Pick<Job, 'split' | 'stage' | 'seed' | 'params'>>;

/** The full stage on the train split, unless told otherwise. `params` are laid over the manifest's. */
export function jobFor(problem: Problem, program: Program, overrides: JobOverrides = {}): Job {
  const { split = 'train', stage = FULL_STAGE, seed = seedValue(problem, split), params } = overrides;
  return { harness: problem.harness, program, split, stage, seed, params: { ...problem.manifest.params, ...params } };
}
