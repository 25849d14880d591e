/** A Piscina thread. It keeps its isolates warm between jobs, since a context costs far less than an isolate. */
import { LRUCache } from 'lru-cache';
import type { Execution } from '../job.ts';
import { bundle, type Bundled } from './bundler.ts';
import { PooledIsolate } from './pooled.ts';
import { Evaluation, type Side } from './evaluation.ts';
import { EVALUATOR_BOOTSTRAP, PROGRAM_BOOTSTRAP } from './bootstrap.ts';
import { cacheLimits, sizeOf, type Task } from './messages.ts';
import { PreparedHarness } from './prepared.ts';

const harnesses = new LRUCache<string, PreparedHarness>(cacheLimits(({ sources }) => sizeOf(sources)));
const isolates = new Map<Side, PooledIsolate>();

/** Null asks for the task again, with its sources. */
export default async function execute(task: Task): Promise<Execution | null> {
  const {
    hash,
    cold,
    limits,
    program: { entry, files },
  } = task.spec;
  if (task.sources) harnesses.set(hash, await PreparedHarness.create(task.sources));
  const harness = harnesses.get(hash);
  if (!harness) return null;
  const program = await bundle(entry, files, harness.libraries.program.names);

  evict((pooled) => cold || pooled.memoryMb !== limits.memoryMb);
  const wasWarm = isolates.size > 0;
  const execution = attempt(task, harness, program);
  if (!wasWarm || !('failure' in execution) || execution.failure.status !== 'out-of-memory') return execution;
  // What an earlier job left behind may have tipped this one over the limit.
  evict(() => true);
  return attempt(task, harness, program);
}

function attempt(task: Task, harness: PreparedHarness, program: Bundled): Execution {
  const used = new Set<Side>();
  function isolateFor(side: Side): PooledIsolate {
    const pooled =
      isolates.get(side) ??
      new PooledIsolate(side === 'evaluator' ? EVALUATOR_BOOTSTRAP : PROGRAM_BOOTSTRAP, task.spec.limits.memoryMb);
    isolates.set(side, pooled);
    used.add(side);
    return pooled;
  }
  try {
    return new Evaluation(task, harness, program, isolateFor).run();
  } finally {
    // Only disposing of an isolate is sure to free the memory of WebAssembly.
    evict((pooled, side) => used.has(side) && (!pooled.reset(side !== 'program') || harness.extras.wasm));
  }
}

function evict(shouldEvict: (pooled: PooledIsolate, side: Side) => boolean): void {
  for (const [side, pooled] of isolates) {
    if (!shouldEvict(pooled, side)) continue;
    pooled.dispose();
    isolates.delete(side);
  }
}

/** Returns once the thread has loaded. */
export function probe(): null {
  return null;
}
