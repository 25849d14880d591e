/** What the server, the child process and its threads say to each other. */
import type { Execution, Failure, Harness, Job } from '../job.ts';

/** The part of a harness that is large, and so is sent to each process and thread only once. */
export type Sources = Pick<Harness, 'evaluator' | 'files' | 'reference'>;

/** A job, with its harness named by hash. */
export interface JobSpec extends Omit<Job, 'harness'>, Pick<Harness, 'hash' | 'limits'> {
  /** Use new isolates, which nothing has run in before. */
  cold: boolean;
}

export type ToChild = { keep: string; sources: Sources } | { forget: string } | { id: number; spec: JobSpec };

export type FromChild =
  | { ready: true }
  | { startError: string }
  | { id: number; execution: Execution }
  | { id: number; error: string }
  /** Whose code the job is in just now, in case the process should die. */
  | { id: number; running: Failure['blame'] };

export interface Task {
  spec: JobSpec;
  /** One shared word, which holds a `Turn`. */
  turn: Int32Array;
  /** Left out at first: a thread that lacks it answers null. */
  sources?: Sources;
}

/** The child's last output on stderr when it ends itself for holding too much memory. */
export const OVER_MEMORY_LIMIT = 'The sandbox process is out of memory.';

/** Bounds a cache of harnesses. One that is larger than the whole cache is kept too, alone. */
export function cacheLimits<Value>(sizeOf: (value: Value) => number): {
  max: number;
  maxSize: number;
  sizeCalculation(value: Value): number;
} {
  const maxSize = 128 * 2 ** 20;
  return { max: 32, maxSize, sizeCalculation: (value) => Math.min(maxSize, sizeOf(value)) };
}

export function limitFailure(
  status: 'timeout' | 'out-of-memory',
  blame: Failure['blame'],
  { seconds, memoryMb }: Harness['limits'],
): Failure {
  const message =
    status === 'timeout'
      ? `The evaluation ran past its time limit of ${seconds} s.`
      : `The evaluation needed more than its memory limit of ${memoryMb} MB.`;
  return { status, blame, message };
}

export function sizeOf({ files, reference }: Sources): number {
  return [files, reference.files].flatMap(Object.values).reduce((total, { length }) => total + length, 1);
}
