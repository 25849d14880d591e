import type { Reference } from 'isolated-vm';
import type { Callback, Context, Data } from '../../evaluator.ts';
import { Blame, InstanceError } from './blame.ts';
import { generator, prepareGlobals } from './globals.ts';
import { type Boundary, Instance } from './instance.ts';
import { runModule } from './module.ts';
import type { Serve } from './program.ts';
import {
  CALLBACK_KEY,
  type EvaluatorHost,
  type EvaluatorSetup,
  type Module,
  type Modules,
  NEVER_SETTLES,
  type Outcome,
  type Reply,
  type Role,
  Turn,
} from './protocol.ts';
import { runRace } from './race.ts';
import { copyFor, misuse, replyOf, textOf, thrownOf } from './values.ts';

const TRACE_LIMITS = { values: 100, label: 100, value: 500 };

/**
 * The host's one way in. With arguments it answers a program's query of a callback. Without them it evaluates, and if
 * that takes microtasks, it has the outcome only when it is entered again.
 */
export type Entry = (...query: [] | [callback: number, args: unknown[]]) => Outcome | Reply;

/** The evaluator's side of an evaluation. `ask` reaches the methods of `EvaluatorHost`, and `open` starts an instance. */
export function startEvaluator(
  module: Module,
  packages: Modules | undefined,
  { keys, extras, answers, turn, ...job }: EvaluatorSetup,
  ask: (method: string | symbol, args: unknown[]) => unknown,
  open: Reference<(role: Role) => Reference<Serve>>,
): Entry {
  const host = new Proxy({} as EvaluatorHost, {
    get:
      (_, method) =>
      (...args: unknown[]) =>
        ask(method, args),
  });
  prepareGlobals(keys.math, extras, host.log);

  const callbacks: ((args: unknown[]) => unknown)[] = [];
  const markers = new Map<object, object>();
  const blame = new Blame();
  const questions = new Set<string>();
  let evaluating: Promise<void> | undefined;
  let outcome: Outcome | undefined;
  const boundary: Boundary = {
    host,
    blame,
    calls: 0,
    isAsync: false,
    turn,
    markerOf: (value) => markers.get(value),
  };

  // Handles are kept in closures: code that has replaced a built-in could take them out of a collection.
  let releaseAll = (): void => open.release();
  function start(role: Role): Instance {
    const serve = open.applySync(undefined, [role]) as Reference<Serve>;
    const releaseRest = releaseAll;
    releaseAll = () => (serve.release(), releaseRest());
    return new Instance(serve, role, boundary);
  }

  function callback<Args extends unknown[], Value>(
    fn: (...args: Args) => Value,
    limit = Infinity,
  ): Callback<Args, Value> {
    let calls = 0;
    const handle = Object.defineProperty((...args: Args) => fn(...args), 'calls', { get: () => calls });
    markers.set(handle, { [CALLBACK_KEY]: callbacks.length });
    callbacks.push((args) => {
      if (++calls > limit)
        host.abort('program', { message: `The program called its callback more than ${limit} times.`, stack: '' });
      return fn(...(args as Args));
    });
    return handle as Callback<Args, Value>;
  }

  function answer(index: number, args: unknown[]): Reply {
    try {
      turn[0] = Turn.evaluator;
      const reply = replyOf('A callback returned', callbacks[index]?.(args));
      turn[0] = Turn.program;
      return reply;
    } catch (error) {
      // The program must not see this error, which may quote the evaluator.
      if (error instanceof InstanceError) host.abort(error.role, { message: error.message, stack: '' });
      return void host.abort('evaluator', thrownOf(error));
    }
  }

  function contextFor(program: Instance): Context {
    let traced = 0;
    return {
      ...job,
      random: generator(keys.context),
      data: dataOf(host),
      ask: askModel,
      source: () => host.source(),
      fresh: () => start('program').facade,
      reference: () => start('reference').facade,
      batch: <Value>(call: string, lists: unknown[][]) => program.batch(call, lists) as Value[],
      callback,
      time: (race) => runRace(race, start, host),
      trace(label, value) {
        if (traced++ < TRACE_LIMITS.values)
          host.trace(textOf(label, TRACE_LIMITS.label), textOf(value, TRACE_LIMITS.value));
        return value;
      },
    };
  }

  /** Never settles without an answer. The evaluation then comes to a stop, and is run again once there is one. */
  function askModel(prompt: unknown): Promise<string> {
    if (!answers) throw new Error('context.ask() needs a limit in problem.yaml, such as "ask: { calls: 50 }".');
    const question = JSON.stringify(prompt ?? null);
    if (Object.hasOwn(answers, question)) return Promise.resolve(answers[question] as string);
    questions.add(question);
    return new Promise(() => {});
  }

  /** Awaits only what is a promise, so that synchronous code ends within the first crossing. */
  async function evaluate(): Promise<void> {
    try {
      const loading = runModule(module, packages);
      const exports = loading instanceof Promise ? await loading : loading;
      const judge = exports.get('evaluate') ?? exports.get('default');
      if (typeof judge !== 'function') {
        const names = [...exports.keys()].join(', ') || 'nothing';
        throw new Error(`It must export a function named "evaluate". It exports: ${names}.`);
      }
      boundary.isAsync = Reflect.get(judge, Symbol.toStringTag) === 'AsyncFunction';
      const program = start('program');
      const verdict: unknown = judge(program.facade, contextFor(program));
      const returned = copyFor('evaluate() returned', verdict instanceof Promise ? await verdict : verdict);
      if (questions.size > 0) throw misuse('It ended without an answer that it asked for. Await each context.ask().');
      outcome = { returned };
    } catch (error) {
      const fault = blame.faultBehind(error);
      outcome = fault ? { role: fault.role, message: fault.message } : { thrown: thrownOf(error) };
    }
  }

  function advance(): Outcome | undefined {
    if (!evaluating) {
      evaluating = evaluate();
      if (!outcome) return undefined;
    }
    releaseAll();
    if (outcome) return outcome;
    return questions.size > 0 ? { questions: [...questions] } : { thrown: { message: NEVER_SETTLES, stack: '' } };
  }

  return (...query) => (query.length === 0 ? advance() : answer(query[0], query[1]));
}

function dataOf(host: EvaluatorHost): Data {
  function read<Value>(
    kind: 'text' | 'bytes' | 'csv',
    path: string,
    parse = (content: never): Value => content,
  ): Value {
    try {
      return parse(host.read(kind, String(path)) as never);
    } catch (error) {
      const { message } = error as Error;
      // A new error, for a stack that points at the evaluator's line.
      throw new Error(message.startsWith(`data/${path}:`) ? message : `data/${path}: ${message}`, { cause: error });
    }
  }
  return {
    list: host.list,
    text: (path) => read('text', path),
    bytes: (path) => read('bytes', path),
    json: (path) => read('text', path, JSON.parse),
    csv: (path) => read('csv', path, JSON.parse),
  };
}
