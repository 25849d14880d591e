import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { causeIn } from '../cause.ts';
import type { Failure } from '../job.ts';
import { Stopwatch } from '../stopwatch.ts';
import { type Command, type Limits, MEGABYTE } from './backend.ts';
import { Log } from './log.ts';
import { listProcesses, ProcessTree, signal } from './tree.ts';

/** How a sandbox ended, in words that follow "The program" or "The evaluator". */
export interface Ending {
  status: Failure['status'];
  /** It exited by itself with code 0. */
  clean: boolean;
  reason: string;
}

export interface Launch {
  command: Command;
  env: Record<string, string>;
  cwd: string;
  limits: Limits;
  input?: Socket | 'pipe';
  /** Descriptors 3 and up. */
  channels: (Socket | 'pipe' | 'ignore')[];
  /** Also receives what it prints. */
  log?: Log;
}

export const CHANNEL_FD = 3;

const OUTPUT_LIMIT_MB = 32;
const WATCH_MILLISECONDS = 50;

/** How far from the end of the output a crash's cause may be: a stack trace often follows it. */
const CAUSE_WINDOW = 2_000;

/** Without a sandbox, a process that left its group may hold the pipes open for ever. */
const DRAIN_MILLISECONDS = 2_000;

/** What C++, Rust, numeric libraries and Python say when an allocation fails. */
const ALLOCATION_FAILED = /bad_alloc|memory allocation.* failed|MemoryError|out of memory|cannot allocate memory/i;

/** One confined process with all its descendants, held to limits on time, memory and output. */
export class Sandbox {
  /** Settles once the tree is gone and its output is read. Rejects if it could not be started. */
  readonly ended: Promise<Ending>;
  readonly log = new Log();
  readonly #child: ChildProcess;
  readonly #tree: ProcessTree;
  #imposed: Ending | undefined;
  #running: boolean;

  constructor({ command: { argv, uid, gid }, env, cwd, limits, input, channels, log }: Launch) {
    const [file = '', ...args] = argv;
    const before = listProcesses();
    // A session of its own gives it no terminal to write to, and gives us a group to end.
    const child = spawn(file, args, {
      env,
      cwd,
      uid,
      gid,
      detached: true,
      stdio: [input ?? 'ignore', 'pipe', 'pipe', ...channels],
    });
    this.#child = child;
    this.#running = child.pid !== undefined;
    this.#tree = new ProcessTree(child.pid ?? NaN, before);
    // A channel breaks when its process dies, which `ended` reports.
    for (const stream of child.stdio ?? []) stream?.on('error', () => undefined);
    this.#collect(log);
    const stopWatching = this.#watch(limits);
    this.ended = new Promise<Ending>((resolve, reject) => {
      let drain: NodeJS.Timeout | undefined;
      child.on('error', reject);
      child.on('exit', () => {
        this.#signalGroup('SIGKILL');
        this.#running = false;
        drain = setTimeout(() => child.stdio.forEach((stream) => stream?.destroy()), DRAIN_MILLISECONDS);
      });
      child.on('close', (code, signalName) => {
        clearTimeout(drain);
        resolve(this.#imposed ?? this.#explain(code, signalName, limits));
      });
    }).finally(stopWatching);
  }

  /** Our end of a channel that was asked for as a pipe. */
  channel(descriptor = CHANNEL_FD): Socket {
    const socket = this.#child.stdio?.[descriptor];
    if (!socket) throw new Error('A sandbox could not be started. The machine may be out of processes or open files.');
    return socket as Socket;
  }

  stop(reason = 'was stopped', status: Ending['status'] = 'error'): void {
    if (!this.#running) return;
    this.#imposed ??= { status, clean: false, reason };
    // The group includes the first process of the sandbox, and the kernel ends all the others with that one.
    this.#signalGroup('SIGKILL');
  }

  /** Halts every process in it, or lets them go on. */
  setPaused(paused: boolean): void {
    const name = paused ? 'SIGSTOP' : 'SIGCONT';
    this.#signalGroup(name);
    if (this.#running) for (const pid of this.#tree.members()) signal(pid, name);
  }

  #signalGroup(name: NodeJS.Signals): void {
    if (this.#running && this.#child.pid) signal(-this.#child.pid, name);
  }

  #collect(shared: Log | undefined): void {
    let printed = 0;
    for (const stream of [this.#child.stdout, this.#child.stderr])
      stream?.setEncoding('utf8').on('data', (text: string) => {
        this.log.add(text);
        shared?.add(text);
        printed += text.length;
        if (printed > OUTPUT_LIMIT_MB * MEGABYTE) this.stop(`printed more than ${OUTPUT_LIMIT_MB} MB`);
      });
  }

  #watch({ seconds, memoryMb, processes }: Limits): () => void {
    const stopwatch = new Stopwatch();
    const timer = setInterval(() => {
      if (stopwatch.read().awake > seconds * 1000) this.stop('ran out of time', 'timeout');
      else if (processes && this.#tree.members().length > processes) this.stop(`started over ${processes} processes`);
      else if (this.#tree.exceeds(memoryMb * 1024))
        this.stop(`used more than ${memoryMb} MB of memory`, 'out-of-memory');
    }, WATCH_MILLISECONDS);
    return () => {
      clearInterval(timer);
      stopwatch.stop();
    };
  }

  #explain(code: number | null, signalName: string | null, { memoryMb }: Limits): Ending {
    const lastOutput = this.log.text.trimEnd().slice(-400);
    if (code !== 0 && ALLOCATION_FAILED.test(lastOutput))
      return { status: 'out-of-memory', clean: false, reason: `used more than ${memoryMb} MB of memory` };
    // Like a shell, bubblewrap reports a signal as 128 more than its number.
    const name = signalName ?? Object.entries(constants.signals).find(([, number]) => number + 128 === code)?.[0];
    const how = name ? `was ended by ${name}` : `exited with code ${code}`;
    const cause = causeIn(this.log.text.slice(-CAUSE_WINDOW));
    const reason = cause ? `${how}, after printing: ${cause}\nIts last output:\n${lastOutput}` : how;
    return { status: 'error', clean: code === 0, reason };
  }
}
