import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startModelServer } from '../support/model-server.ts';
import { dataFolder, httpTo, startService } from '../support/service.ts';
import { onDisk } from '../problems/samples.ts';
import {
  expectRefusal,
  fenced,
  guessing,
  operationsOf,
  problemFiles,
  request,
  sendRaw,
  startApi,
  withSettings,
} from './support.ts';

const OPERATOR = 'the-operators-own-secret';
const ROLES = ['viewer', 'member', 'admin'];
let api, model, folder;
const secrets = {};

const newToken = async (body) => (await api.post('/tokens', body)).body;

beforeAll(async () => {
  const replies = [5, 'null', 7].map((guess) => fenced(guessing(guess)));
  model = await startModelServer(({ index }) => replies[index % replies.length]);
  const models = [{ model: 'scripted', baseUrl: model.url, maxOutputTokens: 100, prices: { input: 1, output: 1 } }];
  folder = await dataFolder();
  await writeFile(join(folder, 'ramify.yaml'), JSON.stringify({ models }));
  api = await startApi({ RAMIFY_TOKEN: OPERATOR, RAMIFY_DATA: folder, RAMIFY_CONFIG: join(folder, 'ramify.yaml') });
  await api.client.submit({ files: problemFiles('guess') });
  for (const role of ROLES) secrets[role] = (await newToken({ name: role, role })).token;
});
afterAll(async () => {
  await Promise.all([api.close(), model.close()]);
  await rm(folder, { recursive: true });
});

const nameOf = ({ method, path }) => `${method} ${path}`;
const routesThatNeed = (...needs) =>
  operationsOf(api.document)
    .filter((operation) => needs.includes(operation['x-needs']))
    .map(nameOf)
    .sort();

describe('every route', () => {
  /** Each route's status, for things that do not exist, so that nothing is changed. */
  async function walk({ url }, token = undefined) {
    const statuses = {};
    for (const { method, path } of operationsOf(api.document)) {
      const headers = token && { authorization: `Bearer ${token}` };
      const reply = await fetch(`${url}/api/v1${path.replace(/\{\w+\}/g, '0')}`, { method, headers });
      await reply.body?.cancel();
      expect(reply.status, nameOf({ method, path })).toBeLessThan(500);
      statuses[nameOf({ method, path })] = reply.status;
    }
    const answering = (status) => Object.keys(statuses).filter((name) => statuses[name] === status);
    return { 401: answering(401).sort(), 403: answering(403).sort() };
  }

  test('asks for the role that it should', () => {
    expect(routesThatNeed('anybody')).toEqual([
      'DELETE /session',
      'GET /health',
      'GET /live',
      'GET /session',
      'POST /session',
    ]);
    expect(routesThatNeed('leaderboard')).toEqual(
      ['', '/{name}', '/{name}/leaderboard', '/{name}/picture'].map((path) => `GET /problems${path}`),
    );
    expect(routesThatNeed('viewer').filter((name) => !name.startsWith('GET'))).toEqual([]);
    const guarded = ['POST /tokens', 'GET /tokens', 'DELETE /tokens/{id}', 'DELETE /problems/{name}', 'POST /probes'];
    expect(routesThatNeed('admin')).toEqual(expect.arrayContaining(guarded));
  });

  test.each(ROLES)('lets a %s do that much and no more', async (role) => {
    const above = ROLES.slice(ROLES.indexOf(role) + 1);
    expect(await walk(api, secrets[role])).toEqual({ 401: [], 403: routesThatNeed(...above) });
  });

  test.each([undefined, 'a-wrong-token'])('turns away the token %s', async (token) => {
    expect(await walk(api, token)).toEqual({ 401: routesThatNeed('leaderboard', ...ROLES), 403: [] });
  });

  test('but those of leaderboards stays shut when these are public', async () => {
    const open = await withSettings(api, { publicLeaderboards: true });
    expect(await walk(open)).toEqual({ 401: routesThatNeed(...ROLES), 403: [] });
    expect((await open.get('/problems/guess/leaderboard')).status).toBe(200);
  });

  test('is open on loopback where there is no RAMIFY_TOKEN, but not to a mistyped token', async () => {
    const open = await withSettings(api, { token: undefined });
    expect(await walk(open)).toEqual({ 401: [], 403: [] });
    expectRefusal(await httpTo(open.url, 'mistyped').get('/searches'), 401, /needs none/);
  });
});

test('no route shows a viewer the evaluator, its params or held-out data', async () => {
  const files = problemFiles('hidden', {
    'problem.yaml': 'name: hidden\ndescription: Guess.\nparams: { answer: SECRET-param }\n',
    'data/test.txt': 'SECRET-data',
    'evaluate.ts': `export function evaluate(program, context) {
      const guess = program.guess().valueOf(); // SECRET-source
      if (context.split === 'train') return { score: guess, picture: '<svg/>' };
      const held = context.data.text('test.txt');
      console.log(held);
      if (guess === 7) throw new Error(held);
      return { score: guess, feedback: held, cases: { [held]: 1 }, picture: '<svg>' + held + '</svg>' };
    }`,
  });
  await api.client.submit({ files });
  const started = await api.client.compare({
    problem: 'hidden',
    strategies: ['best-of-n'],
    seeds: 1,
    concurrency: 1,
    budget: { candidates: 3 },
  });
  const { id, counts } = await api.ended(started.searches[0].id);
  expect(counts).toMatchObject({ scored: 3, error: 1 });

  async function everythingSeenBy(role) {
    let seen = '';
    for (const number of [0, 1, 2, 3]) {
      const values = {
        searches: id,
        candidates: `${id}-${number}`,
        comparisons: started.id,
        problems: 'hidden',
        calls: number,
      };
      const query = `?searches=${id}&format=${['jsonl', 'csv', 'chat'][number % 3]}`;
      for (const { method, path } of operationsOf(api.document)) {
        if (method !== 'GET' || path === '/events') continue;
        const address = path.replace(/(\w+)\/\{\w+\}/g, (_, kind) => `${kind}/${values[kind]}`);
        seen += JSON.stringify((await api.as(secrets[role]).get(address + query)).body);
      }
    }
    return [...new Set(seen.match(/.{0,80}SECRET-\w+/g))];
  }
  expect(await everythingSeenBy('viewer')).toEqual([]);
  expect((await everythingSeenBy('member')).join()).toMatch(/(?=.*SECRET-param)(?=.*SECRET-data)(?=.*SECRET-source)/);
});

describe('a token', () => {
  test('is stored hashed, and works until it is revoked', async () => {
    const { id, token } = await newToken({ name: 'brief' });
    expect(JSON.stringify([await api.inside.store.tokens.list(), await api.all('/tokens')])).not.toContain(token);
    expect((await api.as(token).get('/session')).body).toMatchObject({ role: 'member', name: 'brief' });
    const { body: stream } = await api.as(token).client.request('GET', '/events');
    expect((await api.remove(`/tokens/${id}`)).status).toBe(204);
    expectRefusal(await api.as(token).get('/searches'), 401, /needs a valid token/);
    await expect(stream.pipeTo(new WritableStream())).resolves.toBeUndefined();
  });

  test('signs a browser in with a cookie that scripts cannot read', async () => {
    const browser = api.as(undefined);
    expectRefusal(await browser.post('/session', { token: 'wrong' }), 401, /unknown or has been revoked/);
    const { headers } = await browser.post('/session', { token: ` ${secrets.viewer}\n` });
    expect(headers.get('set-cookie')).toMatch(/; HttpOnly; SameSite=Strict/);
    const cookie = headers.get('set-cookie').split(';')[0];
    expect((await browser.get('/searches', { cookie })).status).toBe(200);
    expectRefusal(await browser.post('/searches', request(), { cookie }), 403, /role member/);
    expect((await browser.remove('/session')).headers.get('set-cookie')).toMatch(/^ramify_token=; Max-Age=0/);
  });

  test('deletes only its own searches, and has idempotency keys of its own', async () => {
    const [own, other] = [api.as(secrets.member), api.as((await newToken({ name: 'other' })).token)];
    const [first, second] = [await own.client.start(request(), 'key'), await other.client.start(request(), 'key')];
    expect(first.id).not.toBe(second.id);
    expectRefusal(await own.remove(`/searches/${second.id}`), 403, /Only an admin, or the token that started/);
    expect((await own.remove(`/searches/${first.id}`)).status).toBe(204);
    expect((await api.as(secrets.admin).remove(`/searches/${second.id}`)).status).toBe(204);
  });
});

describe('a spending cap', () => {
  /** A search that holds its budget, and spends none of it. */
  const holding = (usd) => request({ models: ['external'], budget: { usd } });
  async function capped() {
    const { id, token } = await newToken({ name: 'capped', capUsd: 1 });
    const committed = async () => (await api.all('/tokens')).find((each) => each.id === id).committedUsd;
    return { ...api.as(token), committed };
  }

  test('wants a dollar budget wherever money could be spent', async () => {
    const member = await capped();
    expectRefusal(
      await member.post('/searches', request()),
      403,
      /needs a dollar budget. \$1.00 of its cap of \$1 is left/,
    );
    expect((await member.search(request({ strategy: 'model-free' }))).status).toBe('completed');
    expectRefusal(await api.post('/tokens', { name: 'a', role: 'admin', capUsd: 1 }), 422, /cap would not hold/);
  });

  test('holds against requests at once, resumes, forks and comparisons', async () => {
    const member = await capped();
    const replies = await Promise.all([1, 2, 3, 4].map(() => member.post('/searches', holding(0.6))));
    expect(replies.map(({ status }) => status).sort()).toEqual([201, 403, 403, 403]);
    const { id } = replies.find(({ status }) => status === 201).body;
    const comparison = { problem: 'guess', strategies: ['best-of-n'], seeds: 3, budget: { usd: 0.2 } };
    expectRefusal(await member.post(`/searches/${id}/resume`, { budget: { usd: 1.1 } }), 403, /\$0.40 of its cap/);
    expectRefusal(await member.post(`/candidates/${id}-0/fork`, { budget: { usd: 0.5 } }), 403, /\$0.40 of its cap/);
    expectRefusal(await member.post('/comparisons', comparison), 403, /\$0.40 of its cap/);
    await member.client.resume(id, { usd: 1 });
    expect(await member.committed()).toBe(1);

    const foreign = await api.client.start(holding(5));
    expectRefusal(await member.post(`/searches/${foreign.id}/resume`), 403, /only its own/);
    for (const each of [id, foreign.id]) await api.remove(`/searches/${each}`);
    expect(await member.committed()).toBe(0);
  });

  test('gets back what a search left unspent, but not what a deleted one spent', async () => {
    const member = await capped();
    const { id, usage } = await member.search(request({ budget: { usd: 1, candidates: 2 } }));
    expect(usage.usd).toBeGreaterThan(0);
    expect(await member.committed()).toBe(usage.usd);
    await member.remove(`/searches/${id}`);
    expect(await member.committed()).toBe(usage.usd);
    expectRefusal(await member.post('/searches', holding(1)), 403, /more than the token "capped" may spend/);
  });
});

describe('a page from elsewhere', () => {
  const session = (headers, server = api) => sendRaw(server, 'GET', '/session', headers);

  test('cannot use the server under another name', async () => {
    expectRefusal(await session({ host: 'pages.example' }), 403, /name "pages.example".*RAMIFY_HOSTS/);
    expectRefusal(await session({ host: 'localhost.pages.example' }), 403, /RAMIFY_HOSTS/);
    for (const host of ['localhost:4300', '[::1]:4300']) expect((await session({ host })).status).toBe(200);
    const named = await withSettings(api, { allowedHosts: ['team.example'] });
    expect((await session({ host: 'team.example', origin: 'https://team.example' }, named)).status).toBe(200);
  });

  test.each([
    { origin: 'https://pages.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
    { 'sec-fetch-site': 'cross-site', 'sec-fetch-mode': 'no-cors' },
  ])('is refused with %j', async (headers) => expectRefusal(await session(headers), 403, /other origins/));

  test('can link to it, and its own pages can use it', async () => {
    expect((await session({ 'sec-fetch-site': 'cross-site', 'sec-fetch-mode': 'navigate' })).status).toBe(200);
    expect((await session({ origin: api.url })).status).toBe(200);
  });
});

test.each([{ HOST: '0.0.0.0' }, { RAMIFY_HOSTS: 'team.example' }])('%j needs a token', async (settings) => {
  await expect(startService({ ...settings, RAMIFY_DATA: onDisk({}) })).rejects.toThrow(/Set RAMIFY_TOKEN/);
});
