import { type ChildProcess, fork } from 'node:child_process';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { LRUCache } from 'lru-cache';
import type { Execution, Failure, Job } from '../job.ts';
import { loaderFlags, moduleUrl } from '../launch.ts';
import { Slots } from '../slots.ts';
import { cacheLimits, type FromChild, limitFailure, sizeOf, type ToChild } from './messages.ts';

/** How long past its limit a job may take to stop by itself. The limit leaves out sending and parsing its harness. */
const GRACE = { seconds: 1.5, share: 0.1, secondsPerByte: 1e-6 };

const NODE_FLAGS = [
  // isolated-vm asks for this.
  '--no-node-snapshot',
  // Gives isolates Node's own young generation: theirs slows allocation.
  '--max-semi-space-size=16',
  // When V8 optimises running loops in the background, an instance now and then stays 15 times as slow for good.
  '--no-concurrent-osr',
  // Each new context would rebuild its hash tables. Code that makes keys collide only spends its own time limit.
  '--no-rehash-snapshot',
];

const LONGEST_TIMER = 2 ** 31 - 1;

/** How V8, and the child's own watch, report the end of memory. */
const OUT_OF_MEMORY = /out of memory|\bOOM\b|is_heap_oom|allocation fail|invalid (array length|size|table size)/i;

/** The process died under a job. `suspected` is the verdict if no other job was there. */
export interface Crash {
  suspected: Failure;
}

interface PendingJob {
  job: Job;
  running: Failure['blame'];
  overdue: boolean;
  resolve(ending: Execution | Crash): void;
  reject(error: Error): void;
}

/** Starts one child process, and watches it until it ends. */
export class Supervisor {
  readonly ready: Promise<void>;
  readonly ended: Promise<void>;
  readonly #child: ChildProcess;
  /** Follows the child's own queue, so that a job's deadline starts when the job does. */
  readonly #threads: Slots;
  readonly #pending = new Map<number, PendingJob>();
  /** The sizes of the harnesses that the child holds. */
  readonly #sent = new LRUCache<string, number>({
    ...cacheLimits((size: number) => size),
    dispose: (_, hash) => this.#send({ forget: hash }),
  });
  #nextId = 0;
  #stderr = '';
  #isAlive = true;

  constructor(threads: number) {
    this.#threads = new Slots(threads);
    this.#child = fork(moduleUrl('child', import.meta.url), [String(threads)], {
      execArgv: [...NODE_FLAGS, ...loaderFlags],
      env: {},
      cwd: tmpdir(),
      // In a process group of its own, where the terminal's Ctrl-C does not reach.
      detached: true,
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    this.#child.stderr?.on('data', (chunk) => (this.#stderr = (this.#stderr + String(chunk)).slice(-20_000)));
    this.ended = new Promise((resolve) => {
      this.#child.on('error', (error) => resolve(this.#onEnd(error.message)));
      this.#child.on('close', (code, signal) => resolve(this.#onEnd(signal ?? `exit code ${code}`)));
    });
    this.ready = new Promise((resolve, reject) => {
      const refuse = (reason: string): void => reject(new Error(`The sandbox cannot start. ${reason}`));
      this.#child.on('message', (message: FromChild) => {
        if ('id' in message) return this.#onMessage(message);
        if ('ready' in message) return resolve(this.#holdOpen());
        refuse(message.startError);
        this.kill();
      });
      void this.ended.then(() => refuse(this.#stderr.trim() || 'Its process ended.'));
    });
  }

  get isAlive(): boolean {
    return this.#isAlive;
  }

  /** To be called once `ready`, while it is alive. */
  async run(job: Job, cold: boolean): Promise<Execution | Crash> {
    const { harness, ...rest } = job;
    const { hash, limits, evaluator, files, reference } = harness;
    if (!this.#sent.get(hash)) {
      this.#send({ keep: hash, sources: { evaluator, files, reference } });
      this.#sent.set(hash, sizeOf(harness));
    }
    const id = this.#nextId++;
    const ending = new Promise<Execution | Crash>((resolve, reject) => {
      this.#pending.set(id, { job, running: 'program', overdue: false, resolve, reject });
    });
    this.#holdOpen();
    this.#send({ id, spec: { ...rest, hash, limits, cold } });
    const release = await this.#threads.acquire();
    const seconds = limits.seconds * (1 + GRACE.share) + GRACE.seconds + GRACE.secondsPerByte * sizeOf(harness);
    // If this process was too busy to read an answer that came in time, the answer is read before the immediate.
    const timer = setTimeout(() => setImmediate(() => this.#expire(id)), Math.min(seconds * 1000, LONGEST_TIMER));
    try {
      return await ending;
    } finally {
      clearTimeout(timer);
      release();
      this.#pending.delete(id);
      this.#holdOpen();
    }
  }

  kill(): void {
    this.#isAlive = false;
    this.#holdOpen();
    this.#child.kill('SIGKILL');
  }

  #expire(id: number): void {
    const pending = this.#pending.get(id);
    if (!pending) return;
    pending.overdue = true;
    this.kill();
  }

  /** An idle child does not keep this process from ending. */
  #holdOpen(): void {
    const method = this.#pending.size > 0 || !this.#isAlive ? 'ref' : 'unref';
    for (const handle of [this.#child, this.#child.channel, this.#child.stderr as Socket | null]) handle?.[method]();
  }

  #send(message: ToChild): void {
    // A write fails only when the child has died, and `#onEnd` deals with that.
    this.#child.send(message, () => {});
  }

  #onMessage(message: Extract<FromChild, { id: number }>): void {
    const pending = this.#pending.get(message.id);
    if (!pending) return;
    if ('running' in message) pending.running = message.running;
    else if ('execution' in message) pending.resolve(message.execution);
    else pending.reject(new Error(`The sandbox failed: ${message.error}`));
  }

  #onEnd(cause: string): void {
    this.#isAlive = false;
    for (const { job, running, overdue, resolve } of this.#pending.values()) {
      const limit = overdue ? 'timeout' : OUT_OF_MEMORY.test(this.#stderr) && 'out-of-memory';
      const crashed: Failure = { status: 'error', blame: running, message: `The code crashed the sandbox (${cause}).` };
      resolve({ suspected: limit ? limitFailure(limit, running, job.harness.limits) : crashed });
    }
  }
}
