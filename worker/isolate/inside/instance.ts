import type { Reference } from 'isolated-vm';
import { type Blame, InstanceError } from './blame.ts';
import type { Serve } from './program.ts';
import {
  CALLS_WITH_TIMER,
  type EvaluatorHost,
  type EvaluatorSetup,
  type Export,
  NEVER_SETTLES,
  NO_MEMORY,
  type Primitive,
  type Reply,
  Request,
  REQUESTS,
  type Role,
  type Thrown,
  TIMED_OUT,
  Turn,
} from './protocol.ts';
import { copyFor, isPrimitive, thrownOf } from './values.ts';

/** What the instances of one evaluation have in common. */
export interface Boundary extends Pick<EvaluatorSetup, 'turn'> {
  host: EvaluatorHost;
  blame: Blame;
  calls: number;
  /** An `async` evaluator gets a promise from an `async` export. Any other gets the value, as it could not wait. */
  isAsync: boolean;
  /** The stand-in that crosses in place of a callback, if the value is one. */
  markerOf(value: object): object | undefined;
}

const COPY = { __proto__: null, copy: true } as { copy: true };

/** The evaluator's side of the boundary: one running copy of a program. Its replies are not trusted. */
export class Instance {
  /** What the evaluator's code is given: an object with the program's exports. */
  readonly facade: object;
  readonly #serve: Reference<Serve>;
  readonly #role: Role;
  readonly #boundary: Boundary;
  readonly #exports: Export[];
  #answersPrimitives = true;

  constructor(serve: Reference<Serve>, role: Role, boundary: Boundary) {
    this.#serve = serve;
    this.#role = role;
    this.#boundary = boundary;
    const listed = this.#cross(Request.load, 0);
    this.#exports = Array.isArray(listed) ? listed.map((item) => ({ ...item, name: String(item?.name) })) : [];
    this.facade = this.#makeFacade();
  }

  batch(name: string, argumentLists: unknown[][]): unknown[] {
    const answers = this.#cross(Request.batch, this.#indexOf(name), this.#pack(name, argumentLists), COPY);
    if (Array.isArray(answers) && answers.length === argumentLists.length) return answers;
    throw new InstanceError(this.#role, `${name}() did not give one answer for each call of a batch.`);
  }

  /** Makes one call by the host's clock. Arguments and answer cross outside the timed span. */
  timed(name: string, args: unknown[]): { answer: unknown; milliseconds: number } {
    const { host } = this.#boundary;
    const index = this.#indexOf(name);
    this.#cross(Request.stage, index, this.#pack(name, args), COPY);
    const started = host.now();
    this.#cross(Request.run, index);
    const milliseconds = host.now() - started;
    return { answer: this.#collect(), milliseconds };
  }

  #makeFacade(): object {
    const { blame } = this.#boundary;
    const watchMissing = (target: object, name: string | symbol): unknown => {
      if (typeof name === 'string' && !(name in target)) blame.noteAbsent(name, this.#missing(name));
      return Reflect.get(target, name);
    };
    // The proxy is only the prototype, and so slows no call.
    const facade: object = Object.create(new Proxy({}, { get: watchMissing }));
    const fix = (name: string, value: unknown): unknown => {
      Object.defineProperty(facade, name, { value, enumerable: true, configurable: true, writable: true });
      return value;
    };
    this.#exports.forEach(({ name, callable }, index) => {
      if (callable) return fix(name, (...args: unknown[]) => this.#call(name, index, args));
      const uncallable = `The ${this.#role}'s export "${name}" must be a function.`;
      // Read once, so that the value which the evaluator checks is the value which it scores.
      const get = (): unknown => {
        blame.noteUncallable(name, new InstanceError(this.#role, uncallable));
        return fix(name, this.#cross(Request.read, index));
      };
      return Object.defineProperty(facade, name, { get, enumerable: true, configurable: true });
    });
    return facade;
  }

  #call(name: string, index: number, args: unknown[]): unknown {
    const reply = args.every(isPrimitive) ? this.#send(Request.call, index, args) : this.#sendCopies(name, index, args);
    return typeof reply === 'object' && reply !== null ? this.#returned(reply) : reply;
  }

  #sendCopies(name: string, index: number, args: unknown[]): Reply {
    const [hasCallbacks, copies] = this.#pack(name, args);
    return this.#send(hasCallbacks ? Request.callWithCallbacks : Request.call, index, copies, COPY);
  }

  #returned(reply: Extract<Reply, object>): unknown {
    if (!this.#boundary.isAsync || !('promised' in reply)) return this.#valueOf(reply);
    const promise = new Promise((resolve) => resolve(this.#valueOf(reply)));
    // A rejection that nothing handles would be put down to the evaluator.
    promise.catch(() => {});
    return promise;
  }

  #pack(name: string, args: unknown[]): [hasCallbacks: boolean, copies: unknown[]] {
    let hasCallbacks = false;
    const copies = copyFor(`${name}() was given`, args, (value) => {
      if (typeof value !== 'function') return undefined;
      hasCallbacks = true;
      return this.#boundary.markerOf(value);
    });
    return [hasCallbacks, copies as unknown[]];
  }

  #indexOf(name: string): number {
    const index = this.#exports.findIndex((item) => item.name === name && item.callable);
    if (index < 0) throw this.#missing(name);
    return index;
  }

  #missing(name: string): InstanceError {
    const names = this.#exports.map((item) => item.name).slice(0, 30);
    const found = names.length > 0 ? `It exports: ${names.join(', ')}.` : 'It exports nothing.';
    return new InstanceError(this.#role, `The ${this.#role} must export "${name}". ${found}`);
  }

  #cross(request: number, index: number, args: unknown[] = [], copyArguments?: typeof COPY): unknown {
    return this.#valueOf(this.#send(request, index, args, copyArguments));
  }

  #send(request: number, index: number, args: unknown[] = [], copyArguments?: typeof COPY): Reply {
    const { turn, blame } = this.#boundary;
    blame.noteProgress();
    const timeout = this.#timeout();
    const head = index * REQUESTS + request;
    const isBare = request === Request.call && !timeout && !copyArguments && this.#answersPrimitives;
    let reply: Reply;
    turn[0] = this.#role === 'program' ? Turn.program : Turn.evaluator;
    try {
      reply = isBare
        ? this.#applyBare(head, args)
        : this.#serve.applySync(head, args as [], { timeout, arguments: copyArguments, result: COPY });
    } catch (error) {
      // What the program throws comes back as a reply. This is a limit, or a rejection that nothing handled.
      this.#fail(thrownOf(error), true);
    }
    turn[0] = Turn.evaluator;
    return reply;
  }

  /** To read options costs isolated-vm a third as much as the call. Without them, an object takes a second crossing. */
  #applyBare(head: number, args: unknown[]): Reply {
    const reply = this.#serve.applySync(head, args as []) as Primitive | Reference<Reply>;
    if (isPrimitive(reply)) return reply;
    this.#answersPrimitives = false;
    try {
      return reply.copySync();
    } finally {
      reply.release();
    }
  }

  #collect(): unknown {
    const reply = this.#send(Request.collect, 0);
    if (!isPrimitive(reply) && 'promised' in reply) this.#fail({ message: NEVER_SETTLES, stack: '' }, true);
    return this.#valueOf(reply);
  }

  #valueOf(reply: Reply): unknown {
    if (typeof reply !== 'object' || reply === null) return reply;
    if ('promised' in reply) return this.#collect();
    if (!('thrown' in reply)) return reply.value;
    const [message = '', stack = ''] = [reply.thrown.message, reply.thrown.stack].filter(
      (part) => typeof part === 'string',
    );
    return this.#fail({ message, stack }, message.endsWith(NO_MEMORY));
  }

  /** The evaluator's own timer stands still during a call, so the call is given what is left of the budget. */
  #timeout(): number | undefined {
    const calls = this.#boundary.calls++;
    if (calls === CALLS_WITH_TIMER) this.#boundary.host.watch();
    if (calls >= CALLS_WITH_TIMER) return undefined;
    const left = this.#boundary.host.millisecondsLeft();
    return left > 0 ? left : this.#fail({ message: TIMED_OUT, stack: '' }, true);
  }

  #fail(thrown: Thrown, fatal: boolean): never {
    const { host } = this.#boundary;
    if (fatal) host.abort(this.#role, thrown);
    throw new InstanceError(this.#role, host.describe(this.#role, thrown));
  }
}
