import type { Socket } from 'node:net';
import type { Files, Job } from '../job.ts';
import { runCommand } from './build.ts';
import { keyOf } from './identity.ts';
import type { Launcher } from './launcher.ts';
import type { Log } from './log.ts';
import type { Sandbox } from './sandbox.ts';
import { withGrace } from './session.ts';
import { remove } from './workspace.ts';

/** Instances that one evaluation may have running at once. */
const INSTANCE_LIMIT = 16;

/**
 * The sandboxes of a program and of the reference within one evaluation. Each has a channel straight to the
 * evaluator, so that neither calls nor their timing wait on our event loop.
 */
export class Instances {
  readonly #sandboxes: Sandbox[] = [];
  readonly #running = new Set<Sandbox>();
  #referenceFolder: Promise<string> | undefined;
  #closed = false;

  constructor(
    private readonly launcher: Launcher,
    private readonly job: Job,
    private readonly programFolder: string,
    private readonly log: Log,
  ) {}

  /** Starts the first instance before the evaluator asks, so that the two interpreters load side by side. */
  first(): Socket {
    return this.#start(this.programFolder, this.job.program.entry, 'pipe').channel();
  }

  /** Starts an instance on a channel, and returns its number. It is of the reference if those files are given. */
  async add(channel: Socket, reference?: Files): Promise<{ instance: number } | { error: string }> {
    const folder = reference
      ? await (this.#referenceFolder ??= this.launcher.workspace.write(reference))
      : this.programFolder;
    if (this.#closed || this.#running.size >= INSTANCE_LIMIT)
      return { error: `At most ${INSTANCE_LIMIT} instances of a program may be alive at once. Keep fewer of them.` };
    this.#start(folder, (reference ? this.job.harness.reference : this.job.program).entry, channel);
    return { instance: this.#sandboxes.length - 1 };
  }

  get(instance: number): Sandbox | undefined {
    return this.#sandboxes[instance];
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const sandbox of this.#running) sandbox.stop();
    await Promise.all(this.#sandboxes.map(({ ended }) => ended));
    await this.#referenceFolder?.then(remove);
  }

  #start(folder: string, entry: string, channel: Socket | 'pipe'): Sandbox {
    const { harness, seed } = this.job;
    const inside = this.launcher.locate('/program', folder);
    // The program never learns the problem's hash, so it cannot work back from its own seed to the evaluator's.
    const ownSeed = parseInt(keyOf(harness.hash, seed, this.#sandboxes.length).slice(0, 8), 16);
    const sandbox = this.launcher.start({
      ...(harness.build
        ? { argv: runCommand(inside, harness.build), input: channel, channels: [] }
        : { argv: this.launcher.python('program', inside, entry, String(ownSeed)), channels: [channel] }),
      mounts: { '/program': folder },
      limits: withGrace(withGrace(harness.limits)),
      log: this.log,
    });
    this.#sandboxes.push(sandbox);
    this.#running.add(sandbox);
    const forget = (): boolean => this.#running.delete(sandbox);
    sandbox.ended.then(forget, forget);
    return sandbox;
  }
}
