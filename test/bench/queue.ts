/**
 * Jobs a second that one PostgreSQL carries from a server to worker processes and back. Nothing is scored, so this is
 * the ceiling that the queue sets.
 *
 *     node --import @oxc-node/core/register test/bench/queue.ts
 */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Fleet } from '../../server/fleet/fleet.ts';
import { Queue } from '../../server/fleet/queue.ts';
import { Worker } from '../../server/fleet/worker.ts';
import { createLog } from '../../server/log.ts';
import { openDatabase } from '../../server/store/database.ts';
import { fakeMachine, jobOf } from '../ops/fake-machine.ts';
import { startPostgres } from '../support/postgres.ts';
import { until } from '../support/service.ts';

const SHAPES = [
  { workers: 1, threads: 1 },
  { workers: 1, threads: 8 },
  { workers: 3, threads: 16 },
];
const SECONDS = { warmUp: 2, measured: 7 };
const PROGRAM = Buffer.from(crypto.getRandomValues(new Uint8Array(1500))).toString('hex');

const log = createLog('warn');

async function work(url: string, threads: number): Promise<void> {
  const stop = new AbortController();
  process.once('disconnect', () => stop.abort());
  await new Worker(url, fakeMachine({ threads }), log).run(stop.signal, 1000);
}

async function jobsPerSecond(fleet: Fleet, seconds: number): Promise<number> {
  const start = performance.now();
  let answered = 0;
  async function feed(): Promise<void> {
    for (let seed = 0; performance.now() < start + seconds * 1000; seed++, answered++) {
      const { score } = await fleet.score(jobOf(seed, {}, PROGRAM));
      if (score !== seed) throw new Error(`Job ${seed} got the answer to job ${score}.`);
    }
  }
  await Promise.all(Array.from({ length: 3 * fleet.capacity }, feed));
  return (1000 * answered) / (performance.now() - start);
}

async function measure(url: string, { workers, threads }: (typeof SHAPES)[number]): Promise<number> {
  const database = await openDatabase({ url, folder: '' }, console.log);
  const queue = await Queue.open(database.ownership!, log);
  const fleet = new Fleet(fakeMachine({ threads: 0, runtimes: [] }), queue, log);
  const children = Array.from({ length: workers }, () => fork(new URL(import.meta.url), [url, String(threads)]));
  try {
    await until(() => queue.workers.length === workers);
    await jobsPerSecond(fleet, SECONDS.warmUp);
    return await jobsPerSecond(fleet, SECONDS.measured);
  } finally {
    await Promise.all(children.map((child) => (child.disconnect(), once(child, 'exit'))));
    await fleet.close();
    await database.close();
  }
}

async function report(): Promise<void> {
  const postgres = await startPostgres({ fsync: 'on' });
  console.log(
    `${availableParallelism()} cores for server, workers and PostgreSQL; programs of ${PROGRAM.length} bytes`,
  );
  try {
    for (const shape of SHAPES) {
      const rate = await measure(await postgres.database(), shape);
      console.log(`${shape.workers} x ${shape.threads} threads: ${Math.round(rate)} jobs a second`);
    }
  } finally {
    await postgres.close();
  }
}

const [url, threads] = process.argv.slice(2);
await (url ? work(url, Number(threads)) : report());
