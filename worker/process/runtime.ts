import type { Execution, Job, Runtime } from '../job.ts';
import { Builder } from './build.ts';
import { Launcher, type ProcessOptions } from './launcher.ts';
import { executeNative } from './native.ts';
import { remove } from './workspace.ts';

/** Runs Python and compiled programs as processes, each under bubblewrap. */
export class ProcessRuntime implements Runtime {
  #parts: Promise<{ launcher: Launcher; builder: Builder }> | undefined;

  constructor(private readonly options: ProcessOptions = {}) {}

  #open(): Promise<{ launcher: Launcher; builder: Builder }> {
    return (this.#parts ??= Launcher.create(this.options).then((launcher) => ({
      launcher,
      builder: new Builder(launcher),
    })));
  }

  /** Rejects, with the cure, where Python or the sandbox does not work. */
  async ready(): Promise<void> {
    await this.#open();
  }

  async execute(job: Job): Promise<Execution> {
    const { launcher, builder } = await this.#open();
    const execution = await launcher.workspace.withProblem(job.harness, (folder) =>
      executeNative(launcher, builder, job, folder),
    );
    return this.options.unsandboxed ? { ...execution, provenance: 'unsandboxed' } : execution;
  }

  async close(): Promise<void> {
    const parts = await this.#parts?.catch(() => undefined);
    if (!parts) return;
    await parts.launcher.stop();
    await remove(parts.launcher.workspace.root);
  }
}
