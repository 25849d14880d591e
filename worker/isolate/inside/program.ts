import { prepareGlobals } from './globals.ts';
import { runModule } from './module.ts';
import { CALLBACK_KEY, type Module, type ProgramHost, type ProgramSetup, type Reply, Request } from './protocol.ts';
import { copyFor, copyOf, isPrimitive, replyOf, thrownOf } from './values.ts';

/** Answers one `Request` about the export with that index. */
export type Serve = (request: number, index: number, ...args: unknown[]) => Reply;

const { apply } = Reflect;

/**
 * The program's side of the boundary. It shares a context with the program, which can therefore upset it;
 * so nothing here is trusted, and nothing here knows anything that the program may not.
 */
export function startProgram(
  module: Module,
  { key, warmStart }: ProgramSetup,
  log: ProgramHost['log'],
  query: ProgramHost['query'],
): Serve {
  prepareGlobals(key, log);
  let names: string[] = [];
  let values: unknown[] = [];
  let staged: unknown[] = [];
  let answer: Reply;

  function load(): Reply {
    Object.assign(globalThis, { warmStart: warmStart === undefined ? undefined : JSON.parse(warmStart) });
    const exports = runModule(module);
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
  const returned = (index: number, value: unknown): Reply =>
    isPrimitive(value) ? value : replyOf(`${names[index]}() returned`, value);

  function batch(index: number, lists: unknown[]): Reply {
    // Each answer is copied at once, since a program may fill the same array every time.
    const answers = lists.map((args) => {
      const value = invoke(index, args);
      return isPrimitive(value) ? value : structuredClone((returned(index, value) as { value: unknown }).value);
    });
    return { value: answers };
  }

  return (request, index, ...args) => {
    try {
      switch (request) {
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
