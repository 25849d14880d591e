/** What only the embedded database can suffer. */
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startEmbedded } from '../../server/store/embedded.ts';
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
