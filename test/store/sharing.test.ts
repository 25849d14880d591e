/** Ramify in a database that it shares with another application, or that release 0.1.0 has used. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { drizzle } from 'drizzle-orm/postgres-js';
import { runMigrations, Logger } from 'graphile-worker';
import postgres from 'postgres';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../server/store/database.ts';
import { startEmbedded } from '../../server/store/embedded.ts';
import { migrations } from '../../server/store/migrations.ts';
import { userWith } from '../cli/support.ts';
import { noPostgres, useDatabases } from '../ops/support.ts';
import { startService } from '../support/service.ts';

const databases = useDatabases();
const fixture = (name) => readFileSync(join(import.meta.dirname, '../fixtures/releases/0.1.0', name));

function connect(url) {
  const sql = postgres(url, { max: 1, onnotice: () => {} });
  onTestFinished(() => sql.end());
  return sql;
}

/** It has Drizzle's ledger, jobs in Graphile Worker, and a table. */
async function addApplication(sql, url, table) {
  await runMigrations({ connectionString: url, logger: new Logger(() => () => {}) });
  await sql.unsafe(`
    select graphile_worker.add_job('send-mail') from generate_series(1, 5);
    create table ${table} as select 'theirs' as id;
    create schema if not exists drizzle;
    create table if not exists drizzle.__drizzle_migrations (id serial primary key, hash text, created_at bigint);
    insert into drizzle.__drizzle_migrations (hash, created_at) values ('theirs', 1700000000000)`);
}

const rowsOfApplication = async (sql, table) => [
  ...(await sql`select * from graphile_worker.jobs order by id`),
  ...(await sql`select * from drizzle.__drizzle_migrations where hash = 'theirs'`),
  ...(await sql`select * from public.${sql(table)}`),
];

/** Every relation, function and trigger outside Ramify's schemas, with the transaction that last changed it. */
const catalogOf = async (sql) => [
  ...(await sql`
    select name, changed::text from (
      select relname as name, relnamespace as space, xmin as changed from pg_class
      union all select proname, pronamespace, xmin from pg_proc
      union all select tgname, relnamespace, pg_trigger.xmin from pg_trigger join pg_class on pg_class.oid = tgrelid
    ) objects where space::regnamespace::text !~ '^(pg_|information_schema|ramify)' order by 1, 2`),
];

/** As 0.1.0 did it: through Drizzle's own migrator, in `public`. The rows are those of its recorded backup. */
async function installFirstRelease(sql) {
  await sql`set search_path = public`;
  const db = drizzle(sql);
  await db.dialect.migrate(migrations().slice(0, 1), db.session, {});
  const [, ...lines] = gunzipSync(fixture('backup.jsonl.gz')).toString().trim().split('\n');
  const literal = (cell) => (cell === null ? 'null' : `'${cell.replaceAll("'", "''")}'`);
  let table;
  for (const line of lines.map((text) => JSON.parse(text))) {
    if (Array.isArray(line)) await sql.unsafe(`insert into ${table} values (${line.map(literal).join()})`);
    else table = line.table;
  }
}

async function expectFirstReleaseGoesOn(settings) {
  const api = await startService(settings);
  onTestFinished(api.close);
  for (const [path, answer] of Object.entries(JSON.parse(fixture('answers.json'))))
    expect((await api.get(path)).body, path).toMatchObject(answer);
  const { id, usage } = (await api.all('/searches')).find(({ strategy }) => strategy === 'model-free');
  const candidates = usage.candidates + 2;
  await api.client.resume(id, { candidates });
  expect(await api.ended(id)).toMatchObject({ status: 'completed', usage: { candidates } });
}

test('the embedded database of 0.1.0 opens whole', async () => {
  const settings = await databases.empty('embedded');
  const { sql, close } = await startEmbedded(settings.RAMIFY_DATA, () => {});
  await installFirstRelease(sql).finally(close);
  await expectFirstReleaseGoesOn(settings);
});

describe.skipIf(noPostgres)('beside another application', () => {
  test("a new installation touches nothing of the other's, and stops none of its workers", async () => {
    const url = await databases.postgres.database();
    const sql = connect(url);
    await addApplication(sql, url, 'events');
    const state = async () => [await rowsOfApplication(sql, 'events'), await catalogOf(sql)];
    const before = await state();
    const heard = [];
    await sql.listen('worker:migrate', (payload) => heard.push(payload));

    const api = await startService({ DATABASE_URL: `${url}?options=-c%20search_path%3Dpublic` });
    onTestFinished(api.close);
    await api.client.json('POST', '/restore', { body: fixture('backup.jsonl.gz') });
    expect(await api.search({ problem: 'echo', budget: { candidates: 2 } })).toMatchObject({ status: 'completed' });

    expect(await state()).toEqual(before);
    await sql.notify('worker:migrate', 'last');
    await expect.poll(() => heard).toEqual(['last']);
  });

  test('the database of 0.1.0 opens whole, and leaves the queue and the ledger to the other', async () => {
    const url = await databases.postgres.database();
    const sql = connect(url);
    await installFirstRelease(sql);
    await addApplication(sql, url, 'users');
    const before = await rowsOfApplication(sql, 'users');
    await expectFirstReleaseGoesOn({ DATABASE_URL: url, RAMIFY_SHARE_DATABASE: '0' });
    expect(await rowsOfApplication(sql, 'users')).toEqual(before);
    expect(await sql`select tablename from pg_tables where schemaname = 'public'`).toEqual([{ tablename: 'users' }]);
    // Drizzle skips every migration that is older than the ledger's latest.
    expect(await sql`select hash from drizzle.__drizzle_migrations order by created_at desc limit 1`).toEqual([
      { hash: 'theirs' },
    ]);
  });

  test('an address from .env is refused, until Ramify is told to move in', async () => {
    const url = await databases.postgres.database();
    const sql = connect(url);
    await sql`create table users ()`;
    const user = (settings) => userWith(settings, { '.env': `DATABASE_URL=${url}\n` });
    expect(await user({}).ramify('searches')).toMatchObject({
      code: 1,
      err: expect.stringMatching(/^DATABASE_URL in \.env .*public\.users.*RAMIFY_SHARE_DATABASE=1\.\n$/),
    });
    expect(await sql`select from pg_namespace where nspname ~ 'ramify'`).toHaveLength(0);
    expect(await user({ RAMIFY_SHARE_DATABASE: '1' }).ramify('searches')).toMatchObject({ code: 0 });
    await (await openDatabase({ url, folder: '', mayShare: false }, () => {})).close();
  });

  test("a schema named ramify that is the other's, or a user who may not create one, is refused", async () => {
    const url = await databases.postgres.database();
    const sql = connect(url);
    const open = (address) => openDatabase({ url: address, folder: '' }, () => {});
    await sql`create user guest`;
    await expect(open(url.replace('postgres@', 'guest@'))).rejects.toThrow(/permission denied.*right to CREATE/);
    await sql.unsafe('create schema ramify; create table ramify.events ()');
    await expect(open(url)).rejects.toThrow(/did not create the table ramify\.events/);
  });
});
