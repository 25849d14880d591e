import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { KEPT_TABLES } from '../../server/store/backup.ts';
import { TABLE_NAMES } from '../../server/store/migrations.ts';
import { scratchFolder, startService, until, usingModel } from '../support/service.ts';
import { endAll, ramify } from './processes.ts';
import { echoProblem, echoSearch, expectWhole, historyOf, noPostgres, pacedModel, useDatabases } from './support.ts';

const AWKWARD = 'a "quote", a \\u0000, a\nline, \u2028 and 🌳';

const databases = useDatabases();
let model, folder, source, ids, secret;
afterEach(endAll);

const download = async (api, query = {}) =>
  Buffer.from(await (await api.client.request('GET', '/backup', { query })).arrayBuffer());
/** In any order, and without the rows of built-in problems, which each instance installs for itself. */
function linesOf(backup) {
  const lines = gunzipSync(backup).toString().split('\n');
  return lines.filter((line) => !/^\["[^"]+", "[^"]+", "1", "true"/.test(line)).sort();
}

async function another(backEnd, { onTestFinished }) {
  const api = await startService({ ...(await databases.empty(backEnd)), ...usingModel(model) });
  onTestFinished(api.close);
  return api;
}

beforeAll(async () => {
  [model, folder] = await Promise.all([pacedModel(), scratchFolder()]);
  source = await startService(usingModel(model));
  await source.client.submit(echoProblem());
  const submitted = echoProblem('echo', { description: AWKWARD, params: { tiny: 5e-324, text: AWKWARD } });
  const form = new FormData();
  for (const [path, text] of Object.entries(submitted.files)) form.append(path, new Blob([text]), path);
  form.append('data/all.bin', new Blob([Uint8Array.from({ length: 256 }, (_, byte) => byte)]), 'data/all.bin');
  expect((await source.post('/problems', form)).body.version).toBe(2);
  secret = (await source.post('/tokens', { name: 'reader', role: 'viewer' })).body.token;
  // More than one batch of rows.
  model.allow(215);
  ids = [(await source.search(echoSearch(210))).id, (await source.search(echoSearch(5, { label: '🌳' }))).id];
});

afterAll(async () => {
  await source?.close();
  await model?.close();
  await rm(folder, { recursive: true, force: true });
});

test('every table is kept, but for those of work in flight', () => {
  expect([...Object.keys(KEPT_TABLES), 'workers', 'job_files', 'job_results'].sort()).toEqual([...TABLE_NAMES].sort());
});

test.skipIf(noPostgres)('a whole instance moves to PostgreSQL and back, unchanged', async (context) => {
  const file = join(folder, 'all.jsonl.gz');
  const saved = await ramify(['backup', file, '--url', source.url, '--json']);
  const original = await readFile(file);
  expect(JSON.parse(saved.stdout)).toEqual({ file, bytes: original.length, search: null });

  // With no server running, the command starts its own.
  const database = await databases.empty('postgres');
  const restored = await ramify(['restore', file, '--json'], database);
  expect(JSON.parse(restored.stdout)).toMatchObject({ searches: ids, skipped: [], paused: [], tokens: 1 });
  const middle = await startService(database);
  context.onTestFinished(middle.close);
  expect(await historyOf(middle, ids[1])).toEqual(await historyOf(source, ids[1]));
  expect((await middle.get('/session', { authorization: `Bearer ${secret}` })).body.role).toBe('viewer');

  const last = await another('embedded', context);
  expect((await last.post('/restore', await download(middle))).status).toBe(200);
  expect(linesOf(await download(last))).toEqual(linesOf(original));

  const again = await last.post('/restore', original);
  expect(again.body).toEqual({ searches: [], skipped: ids, paused: [], problems: [], tokens: 0 });
});

test('one running search moves with its problem alone, arrives paused, and goes on', async (context) => {
  const { id } = await source.client.start(echoSearch(12));
  model.allow(4);
  await until(async () => (await source.client.search(id)).counts.scored === 5);
  const backup = await download(source, { search: id });
  expect(gunzipSync(backup).toString()).not.toMatch(new RegExp(`${ids.join('|')}|bin-packing|"reader"`));
  await source.client.stop(id);

  const target = await another(noPostgres ? 'embedded' : 'postgres', context);
  for (const description of ['Another problem of that name.', 'And its next version.'])
    await target.client.submit(echoProblem('echo', { description }));
  expect((await target.post('/restore', backup)).body).toEqual({
    searches: [id],
    skipped: [],
    paused: [id],
    problems: [{ name: 'echo', version: 3 }],
    tokens: 0,
  });
  expect(await target.client.search(id)).toMatchObject({ status: 'paused', reason: expect.stringMatching(/backup/) });
  model.allow(Infinity);
  await target.client.resume(id);
  await expectWhole(target, id);
  await until(async () => !(await source.inside.store.searches.find(id)).search.busy);
});

describe('a file that cannot be restored changes nothing', () => {
  let text;
  const rewritten = (change) => () => gzipSync(change(text));
  beforeAll(async () => {
    text = gunzipSync(await download(source, { search: ids[1] })).toString();
    await source.remove(`/searches/${ids[1]}`);
  });

  test.for([
    ['empty', () => new Uint8Array(), 422, /no backup/],
    ['not gzip', () => Buffer.from('hello'), 422, /no backup/],
    ['cut short', () => gzipSync(text).subarray(0, -100), 422, /damaged/],
    ['of something else', rewritten(() => '{"a":1}\n'), 422, /no header/],
    ['with an unknown column', rewritten((all) => all.replace('"is_text"', '"x\\"; --"')), 422, /no column blobs/],
    ['with a wrong value', rewritten((all) => all.replace(/"(true|false)"\]\n/, '"perhaps"]\n')), 422, /damaged/],
    ['without its search', rewritten((all) => all.replace(/(\{"table":"searches".*\n).*\n/, '$1')), 422, /damaged/],
    ['from a newer release', rewritten((all) => all.replace(']}\n', ',1]}\n')), 409, /Upgrade Ramify/],
  ])('%s', async ([, file, status, detail]) => {
    expect(await source.post('/restore', file())).toMatchObject({
      status,
      body: { detail: expect.stringMatching(detail) },
    });
    expect((await source.get(`/searches/${ids[1]}`)).status).toBe(404);
  });

  test('and the sound one is restored afterwards', async () => {
    expect((await source.post('/restore', gzipSync(text))).body.searches).toEqual([ids[1]]);
    await expectWhole(source, ids[1]);
  });
});

test('a backup that fails leaves the one before it', async () => {
  const file = join(folder, 'kept');
  await writeFile(file, 'earlier');
  const { code, stderr } = await ramify(['backup', file, '--search', 'nothing', '--url', source.url]);
  expect([code, stderr]).toEqual([1, expect.stringContaining('There is no search "nothing"')]);
  expect(await readFile(file, 'utf8')).toBe('earlier');
  expect((await readdir(folder)).filter((name) => name.endsWith('.partial'))).toEqual([]);
});
