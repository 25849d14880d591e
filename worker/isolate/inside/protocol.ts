/**
 * The files of this folder run inside the isolates, where Node does not exist; `../bootstrap.ts` bundles them into scripts.
 * This one says what crosses between the host, the evaluator and an instance of a program.
 */
import type { Timing } from '../../evaluator.ts';
import type { Job } from '../../job.ts';

export type Role = 'program' | 'reference';

/** A thrown value, flattened where it was thrown, so that none of its getters can run anywhere else. */
export interface Thrown {
  message: string;
  stack: string;
}

export type Primitive = string | number | bigint | boolean | null | undefined;

/**
 * A primitive crosses bare, which is the fastest way; anything else is wrapped. A promise settles only as the crossing
 * ends, when V8 runs the microtasks, so its reply has to be collected.
 */
export type Reply = Primitive | { value: unknown } | { thrown: Thrown } | { promised: true };

/** What the evaluator can ask of an instance. */
export const Request = {
  /** Runs the program's top level, and replies with its `Export`s. */
  load: 0,
  read: 1,
  call: 2,
  /** Like `call`, where the arguments hold callbacks. */
  callWithCallbacks: 3,
  batch: 4,
  /** `stage`, `run` and `collect` are the steps of a timed call. Only `run` executes any of the program's code. */
  stage: 5,
  run: 6,
  collect: 7,
} as const;

/** A request about the export with some index crosses as one number: `index * REQUESTS + request`. */
export const REQUESTS = Object.keys(Request).length;

export interface Export {
  name: string;
  callable: boolean;
}

/** Among arguments, a callback travels as `{ [CALLBACK_KEY]: its number }`. */
export const CALLBACK_KEY = '\0callback';

/** Whose code is running. The supervisor needs to know when the process dies. */
export const Turn = { program: 0, evaluator: 1 } as const;

export const LOG_LIMIT = 7_500;

/**
 * How many calls of an evaluation get a timer of their own, which can tell the line where time ran out. The host's
 * watchdog covers the rest, since isolated-vm keeps each timer in memory until it is due.
 */
export const CALLS_WITH_TIMER = 16;

/** What a bundle's script evaluates to. */
export type Module = (
  module: { exports: unknown },
  exports: unknown,
  require?: (specifier: string) => unknown,
) => Promise<void> | void;

/** Packages, by the specifier that imports each. */
export type Modules = Record<string, Module>;

/** The globals that only some problems have. */
export interface Extras {
  web: boolean;
  wasm: boolean;
}

/** The state of a random generator: four 32-bit words. */
export type Key = number[];

/** Everything that a program can ask of the host. */
export interface ProgramHost {
  log(text: string): void;
  query(callback: number, args: unknown[]): Reply;
}

export interface ProgramSetup {
  key: Key;
  extras: Extras;
  warmStart: string | undefined;
}

export interface EvaluatorSetup extends Pick<Job, 'split' | 'stage' | 'seed' | 'params' | 'cases' | 'answers'> {
  extras: Extras;
  keys: { math: Key; context: Key };
  turn: Int32Array;
}

/** Everything that an evaluator can ask of the host, apart from new instances. */
export interface EvaluatorHost {
  log(text: string): void;
  trace(label: string, value: string): void;
  now(): number;
  millisecondsLeft(): number;
  source(): Record<string, string>;
  list(): string[];
  read(kind: 'text' | 'bytes' | 'csv', path: string): string | Uint8Array;
  /** Puts the place in the user's source before the message. */
  describe(role: Role, thrown: Thrown): string;
  /** Ends the evaluation there and then, so that nobody can catch the fault. */
  abort(role: Role | 'evaluator', thrown: Thrown): void;
  /** From now on, calls of the program carry no timer. */
  watch(): void;
  fingerprint(args: unknown): string;
  timingOf(milliseconds: number[], referenceMilliseconds: number[]): Timing;
}

/** How an evaluation ended, unless it was aborted. */
export type Outcome =
  { returned: unknown } | { questions: string[] } | { thrown: Thrown } | { role: Role; message: string };

/** The messages by which isolated-vm reports these faults. Our own checks use the same words. */
export const TIMED_OUT = 'Script execution timed out.';
export const NO_MEMORY = 'Array buffer allocation failed';

/** An isolate has no timers and no I/O, so a promise that outlasts the microtasks would wait past any limit. */
export const NEVER_SETTLES = 'A promise was awaited that never settles.';
