/** What only a database with a server of its own can do. */
import { describe, expect, test } from 'vitest';
import { openDatabase } from '../../server/store/database.ts';
import { migrations } from '../../server/store/migrations.ts';
import { echoProblem, echoSearch, expectWhole, noPostgres, pacedModel, useDatabases } from '../ops/support.ts';
import { freePort } from '../support/postgres.ts';
import { startService, until, usingModel } from '../support/service.ts';

const databases = useDatabases();
const open = (url, standby = undefined) => openDatabase({ url, folder: '' }, () => {}, standby);
const poll = (read) => expect.poll(read, { timeout: 60_000 });

describe.skipIf(noPostgres)('PostgreSQL', () => {
  test('servers that start together migrate once, and own it in turn', async () => {
    const url = await databases.postgres.database();
    const waits = [];
    const standby = { signal: new AbortController().signal, onWait: (reason) => waits.push(reason) };
    const starting = [open(url, standby), open(url, standby)];
    const first = await Promise.race(starting);
    await until(() => waits.length > 0);
    expect(waits[0]).toContain(`process id ${process.pid}`);
    await first.close();
    const second = (await Promise.all(starting)).find((each) => each !== first);
    expect(await second.sql`select from ramify_migrations`).toHaveLength(migrations().length);
    await second.close();
  });

  test('a former owner cannot write, even before it knows', async () => {
    const url = await databases.postgres.database();
    const first = await open(url);
    // Its pool outlives its lock.
    await first.ownership.close();
    const second = await open(url);
    await expect(first.sql`delete from tokens`).rejects.toThrow('another server has taken it over');
    await second.sql`delete from tokens`;
    await Promise.all([first.close(), second.close()]);
  });

  test('an outage pauses a search with its reason, and replies that arrive meanwhile are kept', async (context) => {
    const model = await pacedModel();
    context.onTestFinished(model.close);
    const api = await startService({ ...(await databases.empty('postgres')), ...usingModel(model) });
    context.onTestFinished(api.close);
    const reason = expect.stringContaining('The database cannot be used');
    const health = () => api.get('/health');

    // Readiness tells the truth even when nothing is being written.
    await databases.postgres.stop();
    await poll(health).toMatchObject({ status: 503, body: { detail: reason } });
    expect(await api.get('/searches')).toMatchObject({ status: 503, body: { detail: reason } });
    await databases.postgres.start();
    await poll(health).toMatchObject({ status: 200 });

    await api.client.submit(echoProblem());
    const { id } = await api.client.start(echoSearch(12));
    await until(() => model.requests.length === 4);
    await databases.postgres.stop('crash');
    model.allow(Infinity);
    await poll(() => api.get(`/searches/${id}`)).toMatchObject({ body: { status: 'paused', reason } });
    expect(model.requests).toHaveLength(4);
    await databases.postgres.start();
    await poll(health).toMatchObject({ status: 200 });
    expect((await expectWhole(api, id)).calls).toHaveLength(12);
  });

  test('one that cannot be reached, or cannot hold all text, is refused with the cure', async () => {
    await expect(open(`postgres://me:secret@127.0.0.1:${await freePort()}/ramify`)).rejects.toThrow(
      /^Cannot reach PostgreSQL(?!.*secret).*Check DATABASE_URL/,
    );
    const url = await databases.postgres.database();
    await databases.postgres.query(url, `create database narrow encoding 'LATIN1' template template0`);
    await expect(open(url.replace(/\w+$/, 'narrow'))).rejects.toThrow(/LATIN1.*UTF8/);
  });
});
