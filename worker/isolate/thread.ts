/** A Piscina thread. It keeps its isolates warm between jobs, since a context costs far less than an isolate. */
import { LRUCache } from 'lru-cache';
import type { Execution } from '../job.ts';
import { Cell } from './cell.ts';
import { Evaluation, type Side } from './evaluation.ts';
import { EVALUATOR_GLUE, PROGRAM_GLUE } from './glue.ts';
import { cacheLimits, sizeOf, type Task } from './messages.ts';
import { PreparedHarness } from './prepared.ts';

const harnesses = new LRUCache<string, PreparedHarness>(cacheLimits(({ cargo }) => sizeOf(cargo)));
const cells = new Map<Side, Cell>();

/** Null asks for the task again, with its cargo. */
export default function execute(task: Task): Execution | null {
  const { hash, cold, limits } = task.order;
  if (task.cargo) harnesses.set(hash, new PreparedHarness(task.cargo));
  const harness = harnesses.get(hash);
  if (!harness) return null;

  retire((cell) => cold || cell.memoryMb !== limits.memoryMb);
  const wasWarm = cells.size > 0;
  const execution = attempt(task, harness);
  if (!wasWarm || !('failure' in execution) || execution.failure.status !== 'out-of-memory') return execution;
  // What an earlier job left behind may have tipped this one over the limit.
  retire(() => true);
  return attempt(task, harness);
}

function attempt(task: Task, harness: PreparedHarness): Execution {
  const used = new Set<Side>();
  function cellFor(side: Side): Cell {
    const cell =
      cells.get(side) ?? new Cell(side === 'evaluator' ? EVALUATOR_GLUE : PROGRAM_GLUE, task.order.limits.memoryMb);
    cells.set(side, cell);
    used.add(side);
    return cell;
  }
  try {
    return new Evaluation(task, harness, cellFor).run();
  } finally {
    retire((cell, side) => used.has(side) && !cell.reset(side !== 'program'));
  }
}

function retire(isUnfit: (cell: Cell, side: Side) => boolean): void {
  for (const [side, cell] of cells) {
    if (!isUnfit(cell, side)) continue;
    cell.dispose();
    cells.delete(side);
  }
}

/** Returns once the thread has loaded. */
export function probe(): null {
  return null;
}
