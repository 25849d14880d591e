/** Real processes round a real PostgreSQL. */
import { afterEach, describe, expect, test } from 'vitest';
import { sum } from '../../worker/statistics.ts';
import { freePort } from '../support/postgres.ts';
import { httpTo, until, usingModel } from '../support/service.ts';
import { endAll, launch, ramify } from './processes.ts';
import { echoProblem, echoSearch, expectWhole, noPostgres, pacedModel, useDatabases } from './support.ts';

/** Takes a second over a negative value. */
const SLOW = `export function evaluate(program) {
  for (const end = Date.now() + 1000; program.value() < 0 && Date.now() < end; );
  return program.value();
}`;

const databases = useDatabases();
afterEach(endAll);

async function startWorker(database) {
  const worker = launch(['worker', '--json'], database);
  return Object.assign(worker, JSON.parse((await worker.says(/^\{\n[^]*\n\}\n/))[0]));
}

describe.skipIf(noPostgres)('many machines', { timeout: 400_000 }, () => {
  test('a search outlasts two of three workers, a crash of the database, and its server', async ({
    onTestFinished,
  }) => {
    const model = await pacedModel();
    onTestFinished(model.close);
    const database = await databases.furnished('postgres');
    const settings = { ...database, ...usingModel(model), RAMIFY_THREADS: '0' };
    const server = launch(['serve'], settings);
    const api = await server.api();
    const port = await freePort();
    const standby = launch(['serve'], { ...settings, PORT: String(port) });
    const workers = await Promise.all([1, 2, 3].map(() => startWorker(database)));
    const listed = async (at) => (await at.all('/workers')).map(({ id }) => id).sort();
    const poll = (read) => expect.poll(read, { timeout: 100_000 });
    await poll(() => listed(api)).toEqual(workers.map(({ id }) => id).sort());

    await standby.says(new RegExp(`process id ${server.pid} on .* waits as a standby`));
    const second = httpTo(`http://127.0.0.1:${port}`);
    expect(await second.get('/health')).toMatchObject({
      status: 503,
      body: { detail: expect.stringContaining('standby') },
    });
    expect((await second.get('/live')).status).toBe(204);

    const { id } = await api.client.start(echoSearch(120, { concurrency: 8 }));
    const scored = async (at) => (await at.client.search(id)).counts.scored - 1;
    model.allow(30);
    await poll(() => scored(api)).toBe(30);
    await poll(async () => sum((await api.all('/workers')).map(({ finished }) => finished))).toBeGreaterThan(30);

    // One leaves in good order. Another is killed with a job in hand.
    expect(await workers[0].end()).toBe(0);
    const taken = `select from ramify_queue.jobs where locked_by is not null`;
    await api.client.submit(echoProblem('slow', {}, { 'evaluate.ts': SLOW }));
    const slow = [1, 2, 3, 4].map((seed) =>
      api.client.evaluate('slow', { code: 'export const value = () => -1', seed }),
    );
    await until(async () => (await databases.postgres.query(database.DATABASE_URL, taken)).length > 1);
    await workers[1].end('SIGKILL');
    model.allow(30);
    for (const result of await Promise.all(slow)) expect(result).toMatchObject({ status: 'scored', score: -1 });
    await server.says(/sent again. Its worker fell silent/);
    await poll(() => scored(api)).toBe(60);
    await poll(() => listed(api)).toEqual([workers[2].id]);

    // The standby is held still, so that it is certain who has the lock afterwards.
    standby.signal('SIGSTOP');
    await databases.postgres.stop('crash');
    model.allow(30);
    await poll(() => api.client.search(id)).toMatchObject({
      status: 'paused',
      reason: expect.stringContaining('database cannot be used'),
    });
    await databases.postgres.start();
    await poll(() => scored(api)).toBe(90);
    standby.signal('SIGCONT');

    await server.end('SIGKILL');
    model.allow(Infinity);
    const { calls } = await expectWhole(await standby.api(), id);
    expect(calls.filter(({ status }) => status === 'failed').length).toBeLessThanOrEqual(8);
    const twice = `select from ramify.evaluations where search = '${id}' group by program, split, stage, seed having count(*) > 1`;
    expect(await databases.postgres.query(database.DATABASE_URL, twice)).toEqual([]);
    expect(await listed(second)).toEqual([workers[2].id]);
  });

  test('a server that has lost the lock stops writing, and waits as a standby', async ({ onTestFinished }) => {
    const model = await pacedModel();
    onTestFinished(model.close);
    const settings = { ...(await databases.furnished('postgres')), ...usingModel(model) };
    const first = launch(['serve'], settings);
    const api = await first.api();
    const second = launch(['serve'], settings);
    const { id } = await api.client.start(echoSearch(20));
    await second.says(/waits as a standby/);
    await until(() => model.requests.length === 4);

    // As in a pause of its machine, but without the wait for PostgreSQL to notice.
    first.signal('SIGSTOP');
    const holder = `select pg_terminate_backend(pid) from pg_locks where locktype = 'advisory' and granted`;
    await databases.postgres.query(settings.DATABASE_URL, holder);
    const heir = await second.api();
    model.allow(Infinity);
    const history = await expectWhole(heir, id);

    // It wakes with four replies, whose numbers the heir has given to others.
    first.signal('SIGCONT');
    await first.says(/has stopped writing[^]*waits as a standby/);
    expect(await expectWhole(heir, id)).toEqual(history);
    expect(await first.end()).toBe(0);

    // The heir is ended in an outage, with a write that it cannot make.
    await heir.client.guide(id, 'Stored.');
    await databases.postgres.stop();
    onTestFinished(databases.postgres.start);
    const guiding = heir.client.guide(id, 'Never stored.').catch(() => {});
    await second.says(/"level":50.*database cannot be used/);
    expect(await second.end()).toBe(1);
    expect(second.stderr).toContain('ended while the database was away');
    await guiding;
  });
});

test('a worker without PostgreSQL says what it needs', async () => {
  expect(await ramify(['worker'])).toMatchObject({ code: 1, stderr: expect.stringContaining('Set DATABASE_URL') });
});
