import { prepareGlobals } from './globals.ts';
import { runModule } from './module.ts';
import {
  CALLBACK_KEY,
  type Module,
  type Modules,
  type ProgramHost,
  type ProgramSetup,
  type Reply,
  Request,
  REQUESTS,
} from './protocol.ts';
import { copyFor, copyOf, isPrimitive, replyOf, thrownOf } from './values.ts';

/** Answers one `Request` about one export. Both come in `this`, which crosses at less cost than arguments do. */
export type Serve = (this: number, ...args: unknown[]) => Reply;

const { apply } = Reflect;

/**
 * The program's side of the boundary. It shares a context with the program, which can therefore upset it;
 * so nothing here is trusted, and nothing here knows anything that the program may not.
 */
export function startProgram(
  module: Module,
  packages: Modules | undefined,
  { key, extras, warmStart }: ProgramSetup,
  log: ProgramHost['log'],
  query: ProgramHost['query'],
): Serve {
  prepareGlobals(key, extras, log);
  let names: string[] = [];
  let values: unknown[] = [];
  let staged: unknown[] = [];
  let answer: Reply;

  function settled<Value>(value: Value | Promise<Value>, replyTo: (value: Value) => Reply): Reply {
    if (!(value instanceof Promise)) return replyTo(value);
    value.then(replyTo).then(
      (reply) => (answer = reply),
      (error: unknown) => (answer = { thrown: thrownOf(error) }),
    );
    return (answer = { promised: true });
  }

  function load(): Reply {
    Object.assign(globalThis, { warmStart: warmStart === undefined ? undefined : JSON.parse(warmStart) });
    return settled(runModule(module, packages), list);
  }

  function list(exports: Map<string, unknown>): Reply {
    names = [...exports.keys()];
    values = [...exports.values()];
    return { value: names.map((name, index) => ({ name, callable: typeof values[index] === 'function' })) };
  }

  function callbackFor(value: object): unknown {
    if (!(CALLBACK_KEY in value)) return undefined;
    return (...args: unknown[]) => {
      const reply = query(value[CALLBACK_KEY] as number, copyFor('A callback was given', args) as unknown[]);
      return isPrimitive(reply) ? reply : (reply as { value: unknown }).value;
    };
  }

  const invoke = (index: number, args: unknown): unknown =>
    apply(values[index] as () => unknown, undefined, args as []);
  const revived = (args: unknown): unknown => copyOf(args, callbackFor);
  const replyFor = (index: number) => (value: unknown) => replyOf(`${names[index]}() returned`, value);
  const returned = (index: number, value: unknown): Reply =>
    isPrimitive(value) ? value : settled(value, replyFor(index));

  function batch(index: number, lists: unknown[]): Reply {
    // Each answer is copied at once, since a program may fill the same array every time.
    let isAsync = false;
    const kept = (value: unknown): unknown => {
      if (isPrimitive(value)) return value;
      if (!(value instanceof Promise)) return structuredClone(copyFor(`${names[index]}() returned`, value));
      isAsync = true;
      return value.then(kept);
    };
    const answers = lists.map((args) => kept(invoke(index, args)));
    return settled(isAsync ? Promise.all(answers) : answers, (value) => ({ value }));
  }

  return function (...args) {
    const index = (this / REQUESTS) | 0;
    try {
      switch (this % REQUESTS) {
        case Request.call:
          return returned(index, invoke(index, args));
        case Request.callWithCallbacks:
          return returned(index, invoke(index, revived(args)));
        case Request.batch:
          return batch(index, (args[0] ? revived(args[1]) : args[1]) as unknown[]);
        case Request.read:
          return replyOf(`The export "${names[index]}" holds`, values[index]);
        case Request.stage:
          return void (staged = args);
        case Request.run:
          return void (answer = returned(index, invoke(index, staged[0] ? revived(staged[1]) : staged[1])));
        case Request.collect:
          return answer;
        default:
          return load();
      }
    } catch (error) {
      return { thrown: thrownOf(error) };
    }
  };
}
