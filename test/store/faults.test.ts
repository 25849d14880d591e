/** What is stored of a search is always a prefix of what happened, whatever befalls a write. */
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Searches } from '../../server/search/service.ts';
import { Store } from '../../server/store/store.ts';
import { echoProblem, echoSearch, expectWhole, numbered } from '../ops/support.ts';
import { startModelServer } from '../support/model-server.ts';
import { startService, until, usingModel } from '../support/service.ts';

let model, api, sql;

beforeAll(async () => {
  model = await startModelServer(numbered);
  api = await startService(usingModel(model));
  sql = api.inside.store.database.sql;
  await api.client.submit(echoProblem());
});
afterAll(async () => {
  await api?.close();
  await model?.close();
});

const faultWith = (code) => Object.assign(new Error(`Fault ${code}`), { code });

/** Searches of its own on the service's database. `fault` is asked before each attempt at a write, counted from 1. */
function faulty(fault) {
  let attempts = 0;
  const unsafe = async (...query) => {
    const error = fault(++attempts);
    return error ? Promise.reject(error) : sql.unsafe(...query);
  };
  const store = new Store({ ...api.inside.store.database, sql: { unsafe } });
  return { store, searches: new Searches(store, api.inside.searches.factory) };
}

const WRITES = Array.from({ length: 14 }, (_, index) => index + 2);

test.concurrent.for(WRITES)('a server that ends while write %i fails stores nothing after it', async (write) => {
  // The disk has room again just after the last attempt at that write.
  const { store, searches } = faulty((attempt) => (attempt === write || attempt === write + 1) && faultWith('53100'));
  const id = await searches.start(echoSearch(12, { seed: write }));
  await until(() => store.journal.outage);
  await Promise.all([searches.close(0), store.journal.close()]);
  expect(store.journal.outage).toContain('53100');
  await (await api.inside.searches.open(id)).start();
  await expectWhole(api, id);
});

test.concurrent.for(WRITES)(
  'a search whose write %i is refused pauses at what is stored, and goes on',
  async (write) => {
    const { searches } = faulty((attempt) => attempt === write && faultWith('23505'));
    const label = `refused ${write}`;
    await searches.start(echoSearch(12, { label })).catch(() => undefined);
    const { id, reason } = await until(async () =>
      (await api.all('/searches')).find((search) => search.label === label && search.status === 'paused'),
    );
    expect(reason).toContain('The database refused a write (Fault 23505)');
    await searches.resume(id, undefined, null);
    await expectWhole(api, id);
    await searches.close(0);
  },
);

test('a start on a full disk is refused at once, and never runs or spends', async () => {
  let isFull = true;
  const { store, searches } = faulty(() => isFull && faultWith('53100'));
  const [asked, before] = [model.requests.length, await api.all('/searches')];
  // The first finds the disk full, and the second knows it.
  for (let tries = 0; tries < 2; tries++)
    await expect(searches.start(echoSearch(3))).rejects.toMatchObject({ status: 503 });
  isFull = false;
  await until(() => !store.journal.outage);
  expect(await api.all('/searches')).toHaveLength(before.length);
  expect([model.requests.length, searches.rows]).toEqual([asked, []]);
});

test('a start on a problem that is deleted meanwhile is refused, and harms no other search', async () => {
  const { searches } = api.inside;
  await api.client.submit(echoProblem('doomed'));
  const doomed = await searches.factory.create(echoSearch(3, { problem: 'doomed' }));
  await api.remove('/problems/doomed');
  const { id } = await api.client.start(echoSearch(40));
  for (let tries = 0; tries < 5; tries++)
    await expect(searches.launch([{ ...doomed, row: structuredClone(doomed.row) }], { owner: null })).rejects.toThrow(
      'has just been deleted',
    );
  await expectWhole(api, id);
});

test('a search leaves memory once it has ended', async () => {
  const { id } = await api.search(echoSearch(2));
  await expect.poll(() => api.inside.searches.rows.map((row) => row.id), { timeout: 20_000 }).not.toContain(id);
});

test('a search from which release 0.1.0 dropped a write goes on', async () => {
  const { id } = await api.search(echoSearch(12));
  await until(() => !api.inside.searches.rows.some((row) => row.id === id));
  await sql`delete from candidates where search = ${id} and number in (3, 4, 12)`;
  await sql`delete from programs where hash = (select program from candidates where search = ${id} and number = 6)`;
  await sql`update candidates set status = 'pending', score = null where search = ${id} and number = 9`;
  await sql`update searches set busy = true, budget = '{"candidates": 30}', counts = '{"pending": 3, "scored": 10}' where id = ${id}`;

  await api.inside.searches.resumeAll(expect.unreachable);
  const reason = expect.stringContaining('4 candidates are lost');
  await expect.poll(() => api.client.search(id), { timeout: 20_000 }).toMatchObject({ status: 'paused', reason });
  await api.client.resume(id);
  expect(await api.ended(id)).toMatchObject({ status: 'completed', counts: { pending: 0, unusable: 4, scored: 27 } });
  expect((await api.all(`/searches/${id}/candidates`)).map(({ number }) => number)).toEqual([...Array(31).keys()]);
});
