/** What the server, the child process and its threads say to each other. */
import type { Execution, Failure, Harness, Job } from '../job.ts';

/** The part of a harness that is large, and so is sent to each process and thread only once. */
export type Cargo = Pick<Harness, 'evaluator' | 'files' | 'reference'>;

/** A job, with its harness named by hash. */
export interface Order extends Omit<Job, 'harness'>, Pick<Harness, 'hash' | 'limits'> {
  /** Use new isolates, which nothing has run in before. */
  cold: boolean;
}

export type ToChild = { keep: string; cargo: Cargo } | { forget: string } | { id: number; order: Order };

export type FromChild =
  | { ready: true }
  | { refusal: string }
  | { id: number; execution: Execution }
  | { id: number; error: string }
  /** Whose code the job is in just now, in case the process should die. */
  | { id: number; running: Failure['blame'] };

export interface Task {
  order: Order;
  /** One shared word, which holds a `Turn`. */
  turn: Int32Array;
  /** Left out at first: a thread that lacks it answers null. */
  cargo?: Cargo;
}

/** The child's last words on stderr when it ends itself for holding too much memory. */
export const OVER_CEILING = 'The sandbox process is out of memory.';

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

export function sizeOf({ files, reference }: Cargo): number {
  return [files, reference.files].flatMap(Object.values).reduce((total, { length }) => total + length, 1);
}
