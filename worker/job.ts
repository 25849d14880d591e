/** What goes to a worker and what comes back. Everything here is plain data that can cross a process or a queue. */
import type { Example } from './evaluator.ts';

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export type Split = 'train' | 'test';

/** The last stage of every cascade, and the only one whose score ranks. */
export const FULL_STAGE = 'full';

/** A program may carry this file; its code then finds the parsed value in the global `warmStart`. */
export const ARTIFACT_FILE = 'artifact.json';

export interface Program {
  entry: string;
  files: Record<string, string>;
}

/** Files by their path in the problem's folder. Text is decoded, with LF line ends; anything else stays bytes. */
export type Files = Record<string, string | Uint8Array>;

export type RuntimeName = 'isolate' | 'process';

/** The part of a problem version that scoring needs. */
export interface Harness {
  /** Identifies the problem version, so that workers can cache whatever they derive from it. */
  hash: string;
  runtime: RuntimeName | 'external';
  /** The calling convention that the evaluator was written for. */
  format: 'ramify' | 'openevolve' | 'shinka';
  /** Path of the evaluator's entry in `files`; empty when the evaluator is external. */
  evaluator: string;
  files: Files;
  /** What `context.time` measures a program against. */
  reference: Program;
  limits: { seconds: number; memoryMb: number };
  /** Speed is part of the score, so a job runs alone. */
  timed: boolean;
  /** For compiled programs: shell commands, run in the program's folder. */
  build?: { command: string; run: string; seconds: number };
}

export interface Job {
  harness: Harness;
  program: Program;
  split: Split;
  stage: string;
  seed: number;
  params: Record<string, Json>;
  /** The only cases whose scores are wanted. An evaluator may score them all the same. */
  cases?: string[];
  /** What a model has said to `context.ask` so far, by question. Left out where the problem may not ask. */
  answers?: Record<string, string>;
}

export interface Failure {
  status: 'error' | 'timeout' | 'out-of-memory';
  blame: 'program' | 'evaluator';
  /** Ready to show, and starts with `file:line: ` where the place is known. */
  message: string;
}

export interface TracedValue {
  label: string;
  value: string;
}

/** What a runtime saw: the evaluator's unchecked return value, or why there is none. */
export type Execution = ({ returned: unknown } | { failure: Failure } | { questions: string[] }) & {
  logs: string;
  trace: TracedValue[];
  /** Set where no sandbox of ours stood round the run. */
  provenance?: 'unsandboxed' | 'external';
  /** Set by a runtime that has a queue of its own: the time of the evaluation alone. */
  milliseconds?: number;
};

/** Runs any number of jobs at once; the caller limits how many. Rejects only when the system itself is broken. */
export interface Runtime {
  execute(job: Job): Promise<Execution>;
  /** Ends every process that it started. Jobs in flight reject. */
  close(): Promise<void>;
}

/** What one evaluation asked of a model, with the answers that were known already. */
export interface Asked {
  model: string;
  /** Identifies that model's address and settings. */
  setup: string;
  calls: number;
  tokens: number;
  usd: number | null;
}

export interface Result {
  status: 'scored' | 'invalid' | Failure['status'];
  /** A finite number when scored, and null otherwise. */
  score: number | null;
  /** The 95% interval of this one measurement, where the evaluator gave one. */
  interval: [number, number] | null;
  metrics: Record<string, number>;
  /** Scores of single cases, by name. */
  cases: Record<string, number>;
  /** What went wrong in single cases, by name. */
  caseFeedback?: Record<string, string>;
  feedback: string | null;
  picture: string | null;
  artifact: Json;
  examples?: Example[];
  fitted?: number[];
  /** Why there is no score. */
  error: string | null;
  blame: Failure['blame'] | null;
  logs: string;
  trace: TracedValue[];
  provenance: 'sandboxed' | 'unsandboxed' | 'external';
  milliseconds: number;
  /** The evaluator got no further for want of these answers. Each is what `context.ask` was given, as JSON. */
  questions?: string[];
  asked?: Asked;
}

export interface ScoreOptions {
  /** Jobs of different lanes take turns, so that one search cannot starve another. */
  lane?: string;
  /** Withdraws a job that has not started. */
  signal?: AbortSignal;
}

/** A bad program is a result. A broken system is a rejection. */
export interface Scorer {
  /** How many jobs can run at once, just now. */
  readonly capacity: number;
  score(job: Job, options?: ScoreOptions): Promise<Result>;
  close(): Promise<void>;
}
