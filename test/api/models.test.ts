import { readFile, stat } from 'node:fs/promises';
import { request } from 'node:http';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { problemNamed, replyWith } from '../browser/props.ts';
import { startModelServer } from '../support/model-server.ts';
import { startService, usingModel } from '../support/service.ts';

const TOKEN = 'a-token-for-the-model-tests';
const KEY = 'sk-right-0123456789';
let provider, other, service, file;

beforeAll(async () => {
  provider = await startModelServer(({ headers: { authorization }, index }) =>
    authorization === `Bearer ${KEY}`
      ? replyWith(index, 'A guess.')
      : { status: 401, body: { error: { message: `Bad key: ${authorization}` } } },
  );
  other = await startModelServer(() => 'ready');
  service = await startService({ ...usingModel(provider), RAMIFY_TOKEN: TOKEN, RAMIFY_HOSTS: 'ramify.test' });
  file = join(service.inside.config.database.folder, 'models.json');
  await service.client.submit({ files: problemNamed('guess') });
});
afterAll(() => Promise.all([service?.close(), provider?.close(), other?.close()]));

const shown = async (name) => (await service.all('/models')).find((model) => model.name === name);
const probe = async (name) => (await service.post(`/probes?model=${encodeURIComponent(name)}`)).body.items[0];

test('a search that paused on a wrong key goes on with the fixed one', async () => {
  const paused = await service.search({
    problem: 'guess',
    strategy: 'best-of-n',
    budget: { calls: 4 },
    concurrency: 1,
  });
  expect(paused).toMatchObject({ status: 'paused', reason: expect.stringContaining('Models page') });
  expect((await shown('scripted')).lastCall).toMatchObject({ ok: false });

  expect((await service.post('/models/scripted/key', { apiKey: ` ${KEY}\n` })).body.saved).toBe('key');
  await service.post(`/searches/${paused.id}/resume`);
  expect((await service.ended(paused.id)).status).toBe('completed');
  expect((await shown('scripted')).lastCall).toEqual({ ok: true, fault: null });

  expect((await service.remove('/models/scripted')).status).toBe(204);
  expect((await probe('scripted')).ok).toBe(false);
  expect((await service.remove('/models/scripted')).status).toBe(409);
});

test('a provider, a key and a model are enough for a dollar budget, and the key stays in its own file', async () => {
  const model = { provider: 'openai', baseUrl: provider.url, model: 'gpt-6-luna', name: 'a/b' };
  const replies = [await service.post('/models', { ...model, apiKey: 'sk-wrong-0123456789' }), await probe('a/b')];
  expect(replies[1].detail).toContain('Bad key: Bearer [redacted]');
  replies.push(await service.post('/models/a%2Fb/key', { apiKey: KEY }), await service.get('/models'));
  const search = await service.search({
    problem: 'guess',
    strategy: 'best-of-n',
    models: ['a/b'],
    budget: { usd: 1, calls: 1 },
  });
  expect(search.status).toBe('completed');
  expect(search.usage.usd).toBeGreaterThan(0);

  const backup = await fetch(`${service.url}/api/v1/backup`, { headers: { authorization: `Bearer ${TOKEN}` } });
  replies.push(gunzipSync(await backup.arrayBuffer()).toString());
  expect(JSON.stringify(replies)).not.toMatch(/sk-(right|wrong)/);
  // A data folder that Ramify made is ignored whole.
  expect(await readFile(join(file, '../.gitignore'), 'utf8')).toMatch(/^(models\.json)?\*\n$/);
  expect((await stat(file)).mode & 0o777).toBe(0o600);
  expect(await readFile(file, 'utf8')).not.toContain('sk-wrong');
});

test('a saved key never follows a changed address', async () => {
  await service.post('/models', { baseUrl: provider.url, model: 'moved', apiKey: KEY });
  await service.post('/models', { baseUrl: `${provider.url}/`, model: 'moved', contextTokens: 9000 });
  expect((await probe('moved')).ok).toBe(true);
  await service.post('/models', { baseUrl: other.url, model: 'moved' });
  await probe('moved');
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test.each([
  [{ apiKeyEnv: 'RAMIFY_TOKEN' }, /unknown key/],
  [{ headers: { a: 'b' } }, /unknown key/],
  [{ command: 'true' }, /unknown key/],
  [{ model: '${RAMIFY_TOKEN}' }, /only ramify.yaml can name a variable/],
  [{ baseUrl: 'http://me:secret@127.0.0.1:1/v1' }, /no login/],
  [{ baseUrl: 'localhost' }, /not an http/],
  [{ baseUrl: undefined }, /give provider or baseUrl/],
  [{ baseUrl: undefined, provider: 'anthropic' }, /needs a key/],
  [{ apiKey: 'two words' }, /no spaces/],
  [{ name: 'external' }, /is kept/],
  [{ name: 'scripted' }, /already sets/],
])('%j is refused', async (fields, message) => {
  const { body } = await service.post('/models', { baseUrl: other.url, model: 'refused', ...fields });
  expect(body.detail).toMatch(message);
  expect(await shown('refused')).toBeUndefined();
});

test('only an admin at the machine itself can set a model', async () => {
  const member = (await service.post('/tokens', { name: 'ann', role: 'member' })).body.token;
  await service.post('/models', { baseUrl: other.url, model: 'kept' });
  const before = await readFile(file, 'utf8');
  // `fetch` would not send a Host of our choice.
  const statusOf = (method, path, body, headers) =>
    new Promise((resolve) => {
      const options = { method, headers: { authorization: `Bearer ${TOKEN}`, ...headers } };
      request(`${service.url}/api/v1${path}`, options, (reply) => resolve(reply.resume().statusCode)).end(
        JSON.stringify(body),
      );
    });
  for (const headers of [
    { authorization: `Bearer ${member}` },
    { origin: 'https://elsewhere.test' },
    { origin: 'https://ramify.test' },
    { host: 'ramify.test' },
    { 'x-forwarded-for': '192.0.2.1' },
  ]) {
    expect(await statusOf('POST', '/models', { baseUrl: other.url, model: 'new' }, headers)).toBe(403);
    expect(await statusOf('POST', '/models/kept/key', { apiKey: KEY }, headers)).toBe(403);
    expect(await statusOf('DELETE', '/models/kept', undefined, headers)).toBe(403);
  }
  expect(await readFile(file, 'utf8')).toBe(before);
  expect((await service.get('/models/setup', { via: '1.1 proxy' })).body.refusal).toMatch(/own machine/);
});
