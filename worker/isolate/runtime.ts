import type { Execution, Job, Runtime } from '../job.ts';
import { Slots } from '../slots.ts';
import { type Crash, Supervisor } from './supervisor.ts';

/** Runs TypeScript and JavaScript in V8 isolates, in a child process that is replaced when a program kills it. */
export class IsolateRuntime implements Runtime {
  /** The child limits how many jobs run. This only lets one have the child to itself. */
  readonly #slots = new Slots(Number.MAX_SAFE_INTEGER);
  #supervisor?: Supervisor;
  #isClosed = false;

  constructor(private readonly threads: number) {}

  /** Starts the child. Rejects, saying what to do, unless the addon loads and has its security fix. */
  async ready(): Promise<void> {
    await this.#current().ready;
  }

  async execute(job: Job): Promise<Execution> {
    const first = await this.#slots.hold({}, () => this.#run(job, job.harness.timed));
    if (!('suspected' in first)) return first;
    // A crash takes every job in flight with it. Only the one that crashes again, alone, is to blame.
    const second = await this.#slots.hold({ size: this.#slots.capacity }, () => this.#run(job, true));
    return 'suspected' in second ? { failure: second.suspected, logs: '', trace: [] } : second;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#supervisor?.kill();
    await this.#supervisor?.ended;
  }

  async #run(job: Job, cold: boolean): Promise<Execution | Crash> {
    const supervisor = this.#current();
    await supervisor.ready;
    if (!supervisor.isAlive) return this.#run(job, cold);
    const ending = await supervisor.run(job, cold);
    if ('suspected' in ending) this.#assertOpen();
    return ending;
  }

  #current(): Supervisor {
    this.#assertOpen();
    if (!this.#supervisor?.isAlive) this.#supervisor = new Supervisor(this.threads);
    return this.#supervisor;
  }

  #assertOpen(): void {
    if (this.#isClosed) throw new Error('The sandbox is closed.');
  }
}
