import { LRUCache } from 'lru-cache';
import type { Execution, Harness, Job, Program, Runtime } from '../job.ts';
import { Builder } from './build.ts';
import { isSeed, keyOf } from './identity.ts';
import { Launcher, type ProcessOptions } from './launcher.ts';
import { executeNative } from './native.ts';
import { findMissing, missingFailure, withInstallAdvice } from './packages.ts';
import { OpenEvolve } from './peers/openevolve.ts';
import { executeShinka } from './peers/shinka.ts';
import { PathError, remove } from './workspace.ts';

const CLOSED = 'The process runtime was closed.';

/** Runs Python and compiled programs as processes, each under bubblewrap. */
export class ProcessRuntime implements Runtime {
  readonly #builder = new Builder();
  readonly #openEvolve = new OpenEvolve();
  /** Seeds whose packages were all found. A lack is not remembered, as an installation may follow. */
  readonly #checkedSeeds = new LRUCache<string, true>({ max: 1_000 });
  readonly #inFlight = new Set<Promise<unknown>>();
  #launcher: Promise<Launcher> | undefined;
  #closed = false;

  constructor(private readonly options: ProcessOptions = {}) {}

  /** Rejects, saying what to do, where Python or the sandbox does not work. */
  async ready(): Promise<void> {
    await this.#open();
  }

  async execute(job: Job): Promise<Execution> {
    const execution = await this.#withProblem(job.harness, async (launcher, problem) => {
      const first = await this.#run(launcher, job, problem);
      if (!('failure' in first && /^bwrap: /m.test(first.failure.message))) return first;
      // Either the machine could not start a sandbox, or a program is making out that it could not.
      await launcher.probe();
      return this.#run(launcher, job, problem);
    }).catch((error: unknown): Execution => {
      if (!(error instanceof PathError)) throw error;
      return { failure: { status: 'error', blame: 'program', message: error.message }, logs: '', trace: [] };
    });
    if ('failure' in execution) execution.failure.message = withInstallAdvice(execution.failure.message);
    return this.options.unsandboxed ? { ...execution, provenance: 'unsandboxed' } : execution;
  }

  /** The packages that these two are sure to import and the environment lacks. Scoring the seed checks this too. */
  async missingPackages(harness: Harness, program: Program): Promise<string[]> {
    const missing = await this.#withProblem(harness, (launcher, problem) =>
      findMissing(launcher, harness, program, problem),
    );
    return missing.map(({ name }) => name);
  }

  async close(): Promise<void> {
    this.#closed = true;
    const launcher = await this.#launcher?.catch(() => undefined);
    if (!launcher) return;
    await launcher.stop();
    await Promise.allSettled(this.#inFlight);
    await remove(launcher.workspace.root);
  }

  async #open(): Promise<Launcher> {
    if (this.#closed) throw new Error(CLOSED);
    // A failure is not remembered, so that the operator can fix it without a restart.
    return (this.#launcher ??= Launcher.create(this.options).catch((error: unknown) => {
      this.#launcher = undefined;
      throw error;
    }));
  }

  async #withProblem<Value>(
    harness: Harness,
    use: (launcher: Launcher, folder: string) => Promise<Value>,
  ): Promise<Value> {
    const work = this.#open().then((launcher) =>
      launcher.workspace.withProblem(harness, (folder) => use(launcher, folder)),
    );
    this.#inFlight.add(work);
    const value = await work.finally(() => this.#inFlight.delete(work));
    // Closing ends sandboxes, which must not be taken for their programs' fault.
    if (this.#closed) throw new Error(CLOSED);
    return value;
  }

  async #run(launcher: Launcher, job: Job, problem: string): Promise<Execution> {
    const { harness, program } = job;
    const key = isSeed(job) && keyOf(harness.hash, program.files);
    if (key && !this.#checkedSeeds.has(key)) {
      const failure = missingFailure(await findMissing(launcher, harness, program, problem));
      if (failure) return { failure, logs: '', trace: [] };
      this.#checkedSeeds.set(key, true);
    }
    switch (harness.format) {
      case 'ramify':
        return executeNative(launcher, this.#builder, job, problem);
      case 'openevolve':
        return this.#openEvolve.execute(launcher, job, problem);
      case 'shinka':
        return executeShinka(launcher, job, problem);
    }
  }
}
