/** The process that hosts the isolates. User code runs only in its pool's threads, so this one is always free to watch. */
import { writeSync } from 'node:fs';
import { Piscina } from 'piscina';
import type { Execution } from '../job.ts';
import { moduleUrl } from '../launch.ts';
import { Slots } from '../slots.ts';
import { sum } from '../statistics.ts';
import { messageOf } from '../text.ts';
import { loadAddon } from './addon.ts';
import { Turn } from './inside/protocol.ts';
import {
  type Sources,
  type FromChild,
  type JobSpec,
  OVER_MEMORY_LIMIT,
  sizeOf,
  type Task,
  type ToChild,
} from './messages.ts';

const MB = 2 ** 20;
const WATCH_MILLISECONDS = 20;

const threads = Number(process.argv[2]);
/** Jobs wait here, not in Piscina, where one that has to be sent again with its sources would lose its place. */
const slots = new Slots(threads);
const sourcesByHash = new Map<string, Sources>();
const running = new Map<number, Task & { reported?: number }>();
let watcher: NodeJS.Timeout | undefined;

/** `process.exit()` would wait for a thread that spins. */
function die(): void {
  process.kill(process.pid, 'SIGKILL');
}

function tell(message: FromChild): void {
  process.send?.(message, (error) => error && die());
}

/** Room for the process and its threads at rest, the harnesses that they hold, and the isolates of each job. */
function memoryLimit(): number {
  const held = sum([...sourcesByHash.values()].map(sizeOf));
  const jobs = sum([...running.values()].map(({ spec }) => 3 * spec.limits.memoryMb));
  return (200 + 250 * threads + jobs) * MB + 10 * threads * held;
}

function watch(): void {
  if (running.size === 0) watcher = void clearInterval(watcher);
  for (const [id, task] of running) {
    const [turn] = task.turn;
    if (turn !== (task.reported ?? Turn.program))
      tell({ id, running: turn === Turn.program ? 'program' : 'evaluator' });
    task.reported = turn;
  }
  if (running.size === 0 || process.memoryUsage.rss() <= memoryLimit()) return;
  writeSync(process.stderr.fd, OVER_MEMORY_LIMIT);
  die();
}

async function execute(pool: Piscina<Task, Execution | null>, id: number, spec: JobSpec): Promise<void> {
  const sources = sourcesByHash.get(spec.hash);
  const release = await slots.acquire();
  const task = { spec, turn: new Int32Array(new SharedArrayBuffer(4)) };
  running.set(id, task);
  watcher ??= setInterval(watch, WATCH_MILLISECONDS);
  try {
    const execution = (await pool.run(task)) ?? (await pool.run({ ...task, sources }));
    tell(execution ? { id, execution } : { id, error: 'The harness was not sent.' });
  } catch (error) {
    tell({ id, error: messageOf(error) });
  } finally {
    running.delete(id);
    release();
  }
}

function serve(): void {
  loadAddon();
  const pool = new Piscina<Task, Execution | null>({
    filename: moduleUrl('thread', import.meta.url).href,
    minThreads: threads,
    maxThreads: threads,
    // A thread that sleeps in Atomics.wait never runs the tasks by which isolated-vm frees its handles.
    atomics: 'disabled',
    recordTiming: false,
  });
  pool.on('error', (error) => tell({ startError: messageOf(error) }));
  process.on('message', (message: ToChild) => {
    if ('keep' in message) sourcesByHash.set(message.keep, message.sources);
    else if ('forget' in message) sourcesByHash.delete(message.forget);
    else void execute(pool, message.id, message.spec);
  });
  // A job's deadline must not include the start of its thread.
  const probes = Array.from({ length: threads }, () => pool.run({} as Task, { name: 'probe' }));
  Promise.all(probes).then(
    () => tell({ ready: true }),
    (error: unknown) => tell({ startError: messageOf(error) }),
  );
}

// The channel closes when the server ends, in whatever way. Signals are left to the server, which drains first.
process.on('disconnect', die);
if (!process.connected) die();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});

try {
  serve();
} catch (error) {
  tell({ startError: messageOf(error) });
}
