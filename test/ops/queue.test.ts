/** The queue between a server and its workers, in one process, round a real PostgreSQL. */
import { describe, expect, onTestFinished, test } from 'vitest';
import { Fleet } from '../../server/fleet/fleet.ts';
import { Queue } from '../../server/fleet/queue.ts';
import { Worker } from '../../server/fleet/worker.ts';
import { createLog } from '../../server/log.ts';
import { openDatabase } from '../../server/store/database.ts';
import { until } from '../support/service.ts';
import { fakeMachine, jobOf } from './fake-machine.ts';
import { noPostgres, useDatabases } from './support.ts';

const databases = useDatabases();
const log = createLog('silent');

/** A server that scores nothing itself. */
async function startFleet() {
  const url = await databases.postgres.database();
  const database = await openDatabase({ url, folder: '' }, () => {});
  const queue = await Queue.open(database.ownership, log);
  const fleet = new Fleet(fakeMachine({ threads: 0, runtimes: [] }), queue, log);
  onTestFinished(() => fleet.close().then(database.close));

  async function join(machine) {
    const [worker, stop] = [new Worker(url, fakeMachine(machine), log), new AbortController()];
    const running = worker.run(stop.signal, 60_000);
    const leave = () => (stop.abort(), running);
    onTestFinished(leave);
    await until(() => queue.workers.some(({ id }) => id === worker.id));
    return leave;
  }
  return { fleet, join, sql: database.sql };
}

describe.skipIf(noPostgres)('the queue', () => {
  test('a job waits for a worker that has its runtime, and arrives as it was sent', async () => {
    const { fleet, join } = await startFleet();
    const taken = { isolate: [], process: [] };
    const recording = (runtime) => ({ runtimes: [runtime], work: (job) => taken[runtime].push(job) });
    const job = jobOf(1, { runtime: 'process', files: { 'a.py': 'é\0', 'b.bin': Buffer.from([0, 255]) } });
    job.program.files['index.ts'] = '"\0\ud800"';
    const waiting = fleet.score(job);
    await join(recording('isolate'));
    await fleet.score(jobOf(2));
    await join(recording('process'));
    expect(await waiting).toMatchObject({ status: 'scored', score: 1 });
    expect(taken).toEqual({ isolate: [jobOf(2)], process: [job] });
  });

  test('a worker fetches a file once, whichever problems have it', async () => {
    const { fleet, join, sql } = await startFleet();
    const seen = [];
    await join({ work: ({ harness }) => seen.push(harness.files) });
    await fleet.score(jobOf(1, { files: { data: 'shared' } }));
    expect(await sql`update job_files set content = 'fetched again' where content = 'shared'`).toHaveProperty(
      'count',
      1,
    );
    await fleet.score(jobOf(2, { hash: 'another', files: { data: 'shared', more: 'its own' } }));
    expect(seen).toEqual([{ data: 'shared' }, { data: 'shared', more: 'its own' }]);
  });

  test('searches take turns, however many jobs one of them has', async () => {
    const { fleet, join } = await startFleet();
    const order = [];
    await join({ work: ({ seed }) => order.push(seed) });
    const greedy = Array.from({ length: 30 }, () => fleet.score(jobOf(1), { lane: 'greedy' }));
    const modest = Array.from({ length: 3 }, () => fleet.score(jobOf(2), { lane: 'modest' }));
    await Promise.all([...greedy, ...modest]);
    expect(order.lastIndexOf(2)).toBeLessThan(12);
  });

  test('a job that is answered twice counts once, and leaves nothing behind', async () => {
    const { fleet, join, sql } = await startFleet();
    const early = JSON.stringify({ result: { score: 'the first answer' } });
    let scoring;
    await join({
      async work({ seed }) {
        if (seed !== 1) return;
        await sql`insert into job_results select key, ${early} from ramify_queue.jobs`;
        await scoring;
      },
    });
    expect(await (scoring = fleet.score(jobOf(1)))).toEqual({ score: 'the first answer' });
    expect(await fleet.score(jobOf(2))).toMatchObject({ score: 2 });
    const left = async () => [...(await sql`select id from job_results union select key from ramify_queue.jobs`)];
    await expect.poll(left, { timeout: 30_000 }).toEqual([]);
  });

  test('a broken worker is a fault of the system, and never a result', async () => {
    const { fleet, join } = await startFleet();
    await join({ work: () => Promise.reject(new Error('The sandbox cannot start.')) });
    await expect(fleet.score(jobOf(1))).rejects.toThrow(/failed 4 times.*The sandbox cannot start/);
  });

  test('a worker that leaves finishes the job in hand, and the rest wait for the next', async () => {
    const { fleet, join } = await startFleet();
    let [left, ran] = [undefined, 0];
    const leave = await join({ work: () => ((ran += 1), void (left ??= leave())) });
    const scoring = Promise.all([1, 2, 3, 4, 5, 6].map((seed) => fleet.score(jobOf(seed))));
    await until(() => ran > 0);
    await left;
    await join({ work: () => (ran += 1) });
    expect((await scoring).map(({ score }) => score)).toEqual([1, 2, 3, 4, 5, 6]);
    expect(ran).toBe(6);
  });
});
