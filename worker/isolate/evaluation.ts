import { createHash } from 'node:crypto';
import { serialize } from 'node:v8';
import type { Reference } from 'isolated-vm';
import { ARTIFACT_FILE, type Execution, type Failure, type TracedValue } from '../job.ts';
import { readTable } from '../table.ts';
import { messageOf } from '../text.ts';
import { timingOf } from '../timing.ts';
import { type Bundle, CompileError } from './bundle.ts';
import type { Bundled } from './bundler.ts';
import { type PooledIsolate, HostReference } from './pooled.ts';
import type { Entry } from './inside/evaluator.ts';
import type { Serve } from './inside/program.ts';
import {
  CALLS_WITH_TIMER,
  type EvaluatorHost,
  type EvaluatorSetup,
  LOG_LIMIT,
  NEVER_SETTLES,
  NO_MEMORY,
  type Outcome,
  type ProgramSetup,
  type Reply,
  type Role,
  type Thrown,
  TIMED_OUT,
  Turn,
} from './inside/protocol.ts';
import { limitFailure, type Task } from './messages.ts';
import { keyOf, type PreparedHarness } from './prepared.ts';
import { checkJson } from './transpile.ts';
import { Watchdog } from './watchdog.ts';

export type Side = Role | 'evaluator';

type Ending = Extract<Outcome, { returned: unknown } | { questions: string[] }>;

/** The share of the time limit that makes a timeout the program's fault, by whether its code was the last to run. */
const AT_FAULT_SHARE = { running: 0.05, waiting: 0.5 };

/** The watchdog lets a timer go first, since a timer knows the line. */
const WATCHDOG_DELAY = 50;

const watchdog = new Watchdog();

/** The host's side of one evaluation. It runs synchronously, from start to end. */
export class Evaluation {
  readonly #isolates = new Map<Side, PooledIsolate>();
  readonly #instances = { program: 0, reference: 0 };
  readonly #room = { program: LOG_LIMIT, reference: 0, evaluator: LOG_LIMIT };
  readonly #trace: TracedValue[] = [];
  #logs = '';
  #deadline = Infinity;
  /** Time spent answering the program's callbacks. */
  #queryMilliseconds = 0;
  #queries = 0;
  #parseMilliseconds = 0;
  #isWatched = false;
  #entry?: Reference<Entry>;
  #failure?: Failure;

  constructor(
    private readonly task: Task,
    private readonly harness: PreparedHarness,
    private readonly program: Bundled,
    private readonly isolateFor: (side: Side) => PooledIsolate,
  ) {}

  run(): Execution {
    const started = performance.now();
    let ending: Ending = { returned: undefined };
    try {
      ending = this.#evaluate();
    } catch (error) {
      // Anything thrown before the evaluator has started, other than a fault that we know, is a fault of ours.
      if (!this.#entry && !this.#failure) throw error;
      this.#abort('evaluator', flattened(error));
    } finally {
      watchdog.rest();
    }
    const milliseconds = performance.now() - started - this.#parseMilliseconds;
    return {
      ...(this.#failure ? { failure: this.#failure } : ending),
      logs: this.#logs,
      trace: this.#trace,
      milliseconds,
    };
  }

  #evaluate(): Ending {
    const { spec, turn } = this.task;
    const { split, stage, seed, params, cases, answers } = spec;
    const { extras, libraries } = this.harness;
    this.#compile('evaluator');
    this.#compile('program');
    this.#deadline = Date.now() + Math.ceil(spec.limits.seconds * 1000);
    const keys = { math: keyOf(`math/${seed}`), context: keyOf(`context/${seed}`) };
    const setup: EvaluatorSetup = { split, stage, seed, params, cases, answers, keys, extras, turn };
    const host = this.#host();
    const ask = (method: keyof EvaluatorHost, args: unknown[]): unknown => Reflect.apply(host[method], host, args);
    const pooled = this.#isolate('evaluator');
    const open = pooled.hold(new HostReference((role: Role) => this.#open(role)));
    this.#entry = pooled.open(this.#bundle('evaluator'), libraries.evaluator, setup, ask, open);

    turn[0] = Turn.evaluator;
    const outcome = (this.#enter([]) ?? this.#enter([])) as Outcome;
    if (Date.now() > this.#deadline) this.#abort('evaluator', { message: TIMED_OUT, stack: '' });
    else if ('thrown' in outcome) this.#failure ??= this.#failureOf('evaluator', outcome.thrown);
    else if ('role' in outcome) this.#failure ??= errorOf(outcome.role, outcome.message);
    else return outcome;
    return { returned: undefined };
  }

  #enter(query: Parameters<Entry>): unknown {
    const timeout = this.#queries < CALLS_WITH_TIMER ? Math.max(1, this.#deadline - Date.now()) : undefined;
    return this.#entry?.applySync(undefined, query, { timeout, arguments: { copy: true }, result: { copy: true } });
  }

  #host(): EvaluatorHost {
    return {
      log: (text) => this.#log('evaluator', text),
      trace: (label, value) => void this.#trace.push({ label: String(label), value: String(value) }),
      now: () => performance.now(),
      millisecondsLeft: () => this.#deadline - Date.now(),
      source: () => this.task.spec.program.files,
      list: () => this.harness.list(),
      read: (kind, path) => this.harness.read(kind, path, (text, name) => this.#parse(text, name)),
      describe: (role, thrown) => this.#bundle(role).describe(thrown),
      abort: (side, thrown) => this.#abort(side, thrown),
      watch: () => this.#watch(),
      fingerprint: (args) => createHash('sha256').update(serialize(args)).digest('base64'),
      timingOf,
    };
  }

  /**
   * A table goes as JSON, which an isolate reads faster than it receives objects. Only a thread's first evaluation has
   * to parse it, so the clock stands still meanwhile.
   */
  #parse(text: string, path: string): string {
    const started = performance.now();
    watchdog.rest();
    try {
      const json = JSON.stringify(readTable(text, path, this.task.spec.limits.memoryMb));
      const spent = Math.floor(performance.now() - started);
      this.#deadline += spent;
      this.#parseMilliseconds += spent;
      return json;
    } finally {
      if (this.#isWatched) this.#watch();
    }
  }

  #watch(): void {
    this.#isWatched = true;
    const isolates = [this.#isolates.get('program'), this.#isolates.get('reference')];
    watchdog.watch(
      isolates.flatMap((pooled) => pooled?.isolate ?? []),
      this.#deadline + WATCHDOG_DELAY,
    );
  }

  #open(role: Role): Reference<Serve> {
    const { spec } = this.task;
    const { files } = role === 'program' ? spec.program : this.harness.sources.reference;
    const key = this.harness.programKey(spec.seed, this.#instances[role]++);
    const { extras, libraries } = this.harness;
    const library = libraries[role === 'program' ? role : 'evaluator'];
    const setup: ProgramSetup = { key, extras, warmStart: files[ARTIFACT_FILE] };
    const log = (text: string): void => this.#log(role, text);
    const query = (callback: number, args: unknown[]): Reply => this.#query(role, callback, args);
    this.#compile(role);
    if (this.#isWatched) this.#watch();
    return this.#aborting(role, () => this.#isolate(role).open(this.#bundle(role), library, setup, log, query));
  }

  #query(role: Role, callback: number, args: unknown[]): Reply {
    const asked = Date.now();
    // The program's timer stands still while the evaluator answers.
    if (asked > this.#deadline) return void this.#abort(role, { message: TIMED_OUT, stack: '' });
    if (++this.#queries === CALLS_WITH_TIMER) this.#watch();
    const reply = this.#aborting('evaluator', () => this.#enter([callback, args]));
    if (role === 'program') this.#queryMilliseconds += Date.now() - asked;
    return reply as Reply;
  }

  #compile(side: Side): void {
    try {
      const artifact = side === 'program' ? this.task.spec.program.files[ARTIFACT_FILE] : undefined;
      if (artifact !== undefined && !this.#entry) checkJson(ARTIFACT_FILE, artifact);
      this.#isolate(side).compile(this.#bundle(side));
    } catch (error) {
      if (error instanceof CompileError) this.#failure ??= errorOf(side, error.message);
      else if (this.#isolates.get(side)?.isDisposed) this.#abort(side, flattened(error));
      throw error;
    }
  }

  #aborting<Value>(side: Side, work: () => Value): Value {
    try {
      return work();
    } catch (error) {
      this.#abort(side, flattened(error));
      throw error;
    }
  }

  #bundle(side: Side): Bundle {
    const bundled = side === 'program' ? this.program : this.harness[side];
    if (bundled instanceof CompileError) throw bundled;
    return bundled;
  }

  #isolate(side: Side): PooledIsolate {
    const pooled = this.#isolates.get(side) ?? this.isolateFor(side);
    this.#isolates.set(side, pooled);
    return pooled;
  }

  #log(side: Side, text: string): void {
    const room = this.#room[side];
    if (room <= 0 || typeof text !== 'string') return;
    this.#room[side] -= text.length;
    this.#logs += text.length < room ? text : `${text.slice(0, room)}\n… (the ${side}'s further output is left out)\n`;
  }

  /** The first fault stands. Disposing of the isolates stops their code in a way that it cannot catch. */
  #abort(side: Side, thrown: Thrown): void {
    if (this.#failure) return;
    this.#failure = this.#failureOf(side, thrown);
    for (const pooled of this.#isolates.values()) pooled.dispose();
  }

  #failureOf(side: Side, thrown: Thrown): Failure {
    const { spec, turn } = this.task;
    if (thrown.message === NEVER_SETTLES) return { ...errorOf(side, NEVER_SETTLES), status: 'timeout' };
    const isLost = [...this.#isolates.values()].some((pooled) => pooled.isDisposed);
    if (thrown.message === TIMED_OUT || (isLost && Date.now() > this.#deadline)) return this.#timeout(side, thrown);
    if (!isLost && !thrown.message.endsWith(NO_MEMORY)) return errorOf(side, this.#bundle(side).describe(thrown));
    // An answer too large for the evaluator to receive is the program's doing.
    const isAtFault = side === 'program' || turn[0] === Turn.program;
    return limitFailure('out-of-memory', isAtFault ? 'program' : 'evaluator', spec.limits);
  }

  #timeout(side: Side, { stack }: Thrown): Failure {
    const { limits } = this.task.spec;
    const pooled = this.#isolate('program');
    const isRunning = side === 'program';
    // An isolate that the watchdog has disposed of can no longer say how long it ran.
    const share = pooled.isDisposed
      ? Number(isRunning)
      : (pooled.milliseconds + this.#queryMilliseconds) / (limits.seconds * 1000);
    const blame = share >= AT_FAULT_SHARE[isRunning ? 'running' : 'waiting'] ? 'program' : 'evaluator';
    const failure = limitFailure('timeout', blame, limits);
    return side === blame
      ? { ...failure, message: this.#bundle(side).describe({ message: failure.message, stack }) }
      : failure;
  }
}

function errorOf(side: Side, message: string): Failure {
  if (side === 'reference') return { status: 'error', blame: 'evaluator', message: `in the reference, ${message}` };
  return { status: 'error', blame: side === 'program' ? side : 'evaluator', message };
}

function flattened(error: unknown): Thrown {
  return { message: messageOf(error), stack: (error instanceof Error && error.stack) || '' };
}
