import type { Role } from './protocol.ts';

/** A fault of the program or the reference. The evaluator may catch it; if it does not, it is not to blame. */
export class InstanceError extends Error {
  constructor(
    readonly role: Role,
    message: string,
  ) {
    super(message);
  }
}

/**
 * Finds the fault of a program behind an error that came out of the evaluator. An absent export has to read as
 * undefined, since it may be optional, so the TypeError that follows is thrown by the evaluator's own code.
 */
export class Blame {
  readonly #absent = new Map<string, InstanceError>();
  readonly #uncallable = new Map<string, InstanceError>();
  /** The last export looked for in vain, until the evaluator shows that it can go on without it. */
  #latest: InstanceError | undefined;

  noteAbsent(name: string, fault: InstanceError): void {
    this.#absent.set(name, fault);
    this.#latest = fault;
  }

  noteUncallable(name: string, fault: InstanceError): void {
    this.#uncallable.set(name, fault);
  }

  noteProgress(): void {
    this.#latest = undefined;
  }

  faultBehind(error: unknown): InstanceError | undefined {
    if (error instanceof InstanceError) return error;
    if (error instanceof Error && error.cause instanceof InstanceError) return error.cause;
    if (!(error instanceof TypeError)) return undefined;
    const [, name = '', verb] = /([\w$]+) is not (a function|iterable)/.exec(error.message) ?? [];
    const named = this.#absent.get(name) ?? (verb === 'a function' ? this.#uncallable.get(name) : undefined);
    // V8 does not always say which value was undefined.
    return named ?? (verb || error.message.includes('undefined') ? this.#latest : undefined);
  }
}
