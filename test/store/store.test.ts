/** The same tests on the embedded database and on a real PostgreSQL. */
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { readConfig } from '../../server/config.ts';
import { openDatabase } from '../../server/store/database.ts';
import { migrationsDue } from '../../server/store/migrations.ts';
import { sum } from '../../worker/statistics.ts';
import { BACK_ENDS, echoProblem, echoSearch, expectWhole, numbered, useDatabases } from '../ops/support.ts';
import { startModelServer } from '../support/model-server.ts';
import { startService, until, usingModel } from '../support/service.ts';

const HISTORY = ['searches', 'candidates', 'calls', 'programs', 'parts', 'evaluations', 'notes', 'events'];

const databases = useDatabases();

describe.for(BACK_ENDS.filter(({ skip }) => !skip))('on $backEnd', ({ backEnd }) => {
  let settings, model, api, store, sql;
  let script = numbered;

  beforeAll(async () => {
    model = await startModelServer((request) => script(request));
    settings = await databases.empty(backEnd);
    api = await startService({ ...settings, ...usingModel(model) });
    store = api.inside.store;
    sql = store.database.sql;
    await api.client.submit(echoProblem());
  });
  afterAll(async () => {
    await api?.close();
    await model?.close();
  });

  const total = async (measure) =>
    Number((await sql.unsafe(`select ${HISTORY.map(measure).join('+')} as total`))[0].total);
  const rows = () => total((table) => `(select count(*) from ${table})`);
  const bytes = () => total((table) => `pg_table_size('${table}')`);
  const note = (search, number, text) => ({
    search,
    number,
    kind: 'test',
    candidate: null,
    text,
    data: { text },
    createdAt: new Date(),
  });

  test('deleting a search removes its rows, and frees their space', async () => {
    // Text that does not compress.
    const noise = () => Buffer.from(crypto.getRandomValues(new Uint8Array(50_000))).toString('base64');
    script = (request) => `${noise()}\n\n${numbered(request)}`;
    const before = await bytes();
    const { id } = await api.search(echoSearch(40));
    script = numbered;
    const used = (await bytes()) - before;
    expect(used).toBeGreaterThan(2_000_000);

    expect((await api.remove(`/searches/${id}`)).status).toBe(204);
    expect(await rows()).toBe(0);
    // PostgreSQL keeps what any open transaction could still see, so a later vacuum may have to finish the work.
    await expect
      .poll(
        async () => {
          const left = (await bytes()) - before;
          if (backEnd === 'postgres') await sql`vacuum`;
          return left;
        },
        { timeout: 30_000 },
      )
      .toBeLessThan(used / 4);
  });

  test('a program stays for as long as another search has it', async () => {
    const [gone, kept] = [await api.search(echoSearch(2)), await api.search(echoSearch(2))];
    await api.remove(`/searches/${gone.id}`);
    await expectWhole(api, kept.id);
  });

  test('NUL and lone surrogates cannot break a write, and other text is kept as it is', async () => {
    const { id } = await api.search(echoSearch(1));
    const sound = 'a \\u0000, a "quote", a\nline and 🌳';
    const writer = store.journal.writer();
    writer.put('notes', note(id, 0, 'a\0b\ud800c'));
    writer.put('notes', note(id, 1, sound));
    await writer.commit();
    const texts = (await store.history.notes(id)).map(({ text, data }) => [text, data.text]);
    expect(texts).toEqual([Array(2).fill('a\uFFFDb\uFFFDc'), [sound, sound]]);
  });

  test("a writer's rows are stored together or not at all, and its bad row takes no other writer's with it", async () => {
    const [bad, good] = [await api.search(echoSearch(1)), await api.search(echoSearch(1))];
    const [failing, sound] = [store.journal.writer(), store.journal.writer()];
    failing.put('notes', note(bad.id, 0, 'sound'));
    failing.put('notes', note('nobody', 0, 'of no search'));
    for (let number = 0; number < 12_000; number++) sound.put('notes', note(good.id, number, 'one of many'));
    await expect(failing.commit()).rejects.toMatchObject({ code: '23503' });
    await sound.commit();
    expect(await store.history.notes(good.id)).toHaveLength(12_000);

    failing.put('notes', note(bad.id, 1, 'after a gap'));
    await store.journal.flush();
    expect(await store.history.notes(bad.id)).toEqual([]);
  });

  test('a full disk pauses a search with its reason, and no reply is lost', async () => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    script = (request) => released.then(() => numbered(request));
    const asked = model.requests.length;
    const { id } = await api.client.start(echoSearch(12));
    await until(() => model.requests.length === asked + 4);
    // The database refuses as it does when its disk is full.
    await sql.unsafe(`
      create function no_room() returns trigger language plpgsql as
        $$ begin raise 'No space left on device' using errcode = 'disk_full'; end $$;
      create trigger no_room before insert on calls for each row execute function no_room()`);
    release();

    const reason = expect.stringContaining('No space left on device');
    await expect.poll(() => api.client.search(id), { timeout: 60_000 }).toMatchObject({ status: 'paused', reason });
    expect(await api.get('/health')).toMatchObject({ status: 503, body: { detail: reason } });
    expect((await api.get('/metrics')).body).toContain('ramify_database_up 0');
    expect(model.requests).toHaveLength(asked + 4);

    await sql`drop function no_room cascade`;
    expect((await expectWhole(api, id)).calls).toHaveLength(12);
    expect((await api.get('/health')).status).toBe(200);
  });

  test('the server counts the jobs that it scores', async () => {
    const [before] = await api.all('/workers');
    await api.client.evaluate('echo', { code: 'export const value = () => 2' });
    expect(await api.all('/workers')).toMatchObject([
      { id: 'server', threads: 2, busy: 0, finished: before.finished + 1 },
    ]);
  });

  test('metrics agree with the searches', async () => {
    const searches = await api.all('/searches');
    const lines = (await (await fetch(`${api.url}/metrics`)).text()).split('\n');
    expect(lines).toEqual(
      expect.arrayContaining([
        'ramify_database_up 1',
        'ramify_threads 2',
        `ramify_searches{status="completed"} ${searches.length}`,
        `ramify_candidates{status="scored"} ${sum(searches.map(({ counts }) => counts.scored))}`,
        `ramify_tokens{model="scripted"} ${sum(searches.map(({ usage }) => usage.tokens))}`,
      ]),
    );
  });

  const open = () => openDatabase(readConfig(settings).database, () => {});

  test('a second owner is refused, and told of the first', async () => {
    await expect(open()).rejects.toThrow(new RegExp(`in use by .*${process.pid}`));
  });

  test('a database from a newer release is refused, and its lock is let go', async () => {
    expect(await migrationsDue(sql)).toEqual([]);
    await sql`insert into ramify_migrations values (${Number.MAX_SAFE_INTEGER})`;
    await api.close();
    // Taking PostgreSQL over would begin by setting the fence.
    const changes = () =>
      settings.DATABASE_URL &&
      databases.postgres.query(
        settings.DATABASE_URL,
        `
      select max(xmin::text::bigint) from (select xmin from pg_proc union all select xmin from pg_trigger) catalog`,
      );
    const before = await changes();
    for (let tries = 0; tries < 2; tries++) await expect(open()).rejects.toThrow(/newer release/);
    expect(await changes()).toEqual(before);
  });
});
