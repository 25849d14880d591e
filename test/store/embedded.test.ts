/** What only the embedded database can suffer. */
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { keepUp, startEmbedded } from '../../server/store/embedded.ts';
import { echoProblem, echoSearch, expectWhole, pacedModel, useDatabases } from '../ops/support.ts';
import { startService, until, usingModel } from '../support/service.ts';

const databases = useDatabases({ postgres: false });

// As on a full disk. PostgreSQL treats this as fatal, unlike a table that cannot grow.
test('a log that cannot be written pauses a search, which then goes on by itself', async ({ onTestFinished }) => {
  const model = await pacedModel();
  onTestFinished(model.close);
  const settings = await databases.empty('embedded');
  const api = await startService({ ...settings, ...usingModel(model) });
  onTestFinished(api.close);
  await api.client.submit(echoProblem());
  const { id } = await api.client.start(echoSearch(12));
  model.allow(2);
  await until(() => model.requests.length === 6);

  const log = join(settings.RAMIFY_DATA, 'database/pg_wal');
  await rename(log, `${log}.away`);
  await api.inside.store.database.sql`select pg_switch_wal()`.catch(() => {});
  model.allow(Infinity);
  const paused = { status: 'paused', reason: expect.stringContaining('pg_wal') };
  await expect.poll(() => api.client.search(id), { timeout: 100_000 }).toMatchObject(paused);

  await rename(`${log}.away`, log);
  expect((await expectWhole(api, id)).calls).toHaveLength(12);
});

test('a damaged folder is refused with the cure, and its lock is let go', async () => {
  const { RAMIFY_DATA: folder } = await databases.empty('embedded');
  await writeFile(join(folder, 'database/global/pg_control'), 'damaged');
  for (let tries = 0; tries < 2; tries++)
    await expect(startEmbedded(folder, () => {})).rejects.toThrow(/cannot be opened.*restore a backup/);
});

test('upkeep reclaims the room of dead rows, and leaves alone a table that has barely changed', async () => {
  const { RAMIFY_DATA: folder } = await databases.empty('embedded');
  const { sql, close } = await startEmbedded(folder, () => {});
  const bytesOfBusy = async () => Number((await sql`select pg_relation_size('busy') as bytes`)[0].bytes);
  try {
    await sql`create schema ramify`;
    for (const name of ['busy', 'calm']) await sql`create table ${sql(name)} as select generate_series(1, 1000) as n`;
    await keepUp(sql);
    // As a crash does.
    await sql`select pg_stat_reset()`;
    await sql`delete from busy`;
    await sql`delete from calm where n <= 100`;
    expect(await bytesOfBusy()).toBeGreaterThan(0);
    expect(await keepUp(sql)).toEqual(['busy']);
    expect(await bytesOfBusy()).toBe(0);
  } finally {
    await close();
  }
});
