import { ensureAddon } from '../../scripts/addon.js';
import { hashOf, hashOfFiles } from '../../server/hash.ts';
import { IsolateRuntime } from '../../worker/isolate/runtime.ts';
import { FULL_STAGE, type Files, type Harness, type Job, type Program } from '../../worker/job.ts';
import { LocalScorer } from '../../worker/scorer.ts';

/** A scorer with the isolate runtime. Its child process starts with the first job; close it when done. */
export function startScorer(threads = 2): LocalScorer {
  ensureAddon();
  return new LocalScorer({ isolate: new IsolateRuntime(threads) }, threads);
}

interface Sketch extends Partial<Omit<Job, 'harness' | 'program'>> {
  /** The source of evaluate.ts. */
  evaluator: string;
  /** The source of seed.ts, or a whole program. */
  program: string | Program;
  /** The program itself, unless given. */
  reference?: string | Program;
  /** The problem's other files, such as `data/rows.csv`. */
  files?: Files;
  limits?: Partial<Harness['limits']>;
  timed?: boolean;
  harness?: Partial<Harness>;
}

export function programOf(source: string | Program): Program {
  return typeof source === 'string' ? { entry: 'seed.ts', files: { 'seed.ts': source } } : source;
}

export function jobOf({ evaluator, program, reference, files, limits, timed, harness, ...overrides }: Sketch): Job {
  const parts = {
    runtime: 'isolate' as const,
    format: 'ramify' as const,
    evaluator: 'evaluate.ts',
    files: { 'evaluate.ts': evaluator, ...files },
    reference: programOf(reference ?? program),
    limits: { seconds: 30, memoryMb: 128, ...limits },
    timed: timed ?? false,
    ...harness,
  };
  const hash = hashOf(JSON.stringify({ ...parts, files: hashOfFiles(parts.files) }));
  const job = { split: 'train' as const, stage: FULL_STAGE, seed: 1, params: {}, ...overrides };
  return { ...job, harness: { hash, ...parts }, program: programOf(program) };
}
