import { once } from 'node:events';
import { chmod } from 'node:fs/promises';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import type { Files, Job } from '../job.ts';
import { runCommand } from './build.ts';
import type { Launcher } from './launcher.ts';
import type { Log } from './log.ts';
import { keyOf } from './identity.ts';
import type { Ending, Sandbox } from './sandbox.ts';
import { withGrace } from './session.ts';
import { remove } from './workspace.ts';

/** Instances that one evaluation may have running at once. */
const INSTANCE_LIMIT = 16;

const SOCKET_FILE = 'socket';

/**
 * The sandboxes of a program and of the reference within one evaluation. Each has a channel straight to the
 * evaluator, so that neither calls nor their timing wait on our event loop. To get one, the evaluator connects to a
 * socket in `door`, and we hand that connection to the new sandbox.
 */
export class Instances {
  readonly #sandboxes: Sandbox[] = [];
  readonly #running = new Set<Sandbox>();
  #referenceFolder: Promise<string> | undefined;
  #server: Server | undefined;

  constructor(
    private readonly launcher: Launcher,
    private readonly job: Job,
    private readonly folders: { program: string; door: string },
    private readonly log: Log,
  ) {}

  /** Starts the first instance before the evaluator asks, so that the two interpreters load side by side. */
  first(): Socket {
    return this.#start(this.folders.program, this.job.program.entry, 'pipe').channel();
  }

  /** Makes the next connection to the door an instance, and returns its number. `reference` holds the reference's files. */
  async expect(reference?: Files): Promise<{ instance: number } | { error: string }> {
    if (this.#running.size >= INSTANCE_LIMIT)
      return { error: `At most ${INSTANCE_LIMIT} instances of a program may be alive at once. Keep fewer of them.` };
    const folder = reference
      ? await (this.#referenceFolder ??= this.launcher.workspace.write(reference))
      : this.folders.program;
    const { entry } = reference ? this.job.harness.reference : this.job.program;
    const server = (this.#server ??= await this.#listen());
    server.removeAllListeners('connection').once('connection', (socket: Socket) => {
      try {
        this.#start(folder, entry, socket);
      } catch {
        // The evaluator finds the channel closed and asks how its instance ended, which `#get` then rejects.
      } finally {
        socket.destroy();
      }
    });
    return { instance: this.#sandboxes.length };
  }

  wait(instance: number): Promise<Ending> {
    return this.#get(instance).ended;
  }

  stop(instance: number): Promise<Ending> {
    this.#get(instance).stop();
    return this.wait(instance);
  }

  setPaused(instance: number, paused: boolean): void {
    this.#get(instance).setPaused(paused);
  }

  async close(): Promise<void> {
    this.#server?.close();
    for (const sandbox of this.#running) sandbox.stop();
    await Promise.all(this.#sandboxes.map(({ ended }) => ended));
    await this.#referenceFolder?.then(remove);
  }

  #get(instance: number): Sandbox {
    const sandbox = this.#sandboxes[instance];
    if (!sandbox) throw new Error(`instance ${instance} was never started`);
    return sandbox;
  }

  async #listen(): Promise<Server> {
    const path = join(this.folders.door, SOCKET_FILE);
    const server = createServer({ pauseOnConnect: true }).listen(path);
    await once(server, 'listening');
    await chmod(path, 0o666);
    return server;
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
