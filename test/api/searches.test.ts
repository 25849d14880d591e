import { Validator } from '@seriousme/openapi-schema-validator';
import { parse } from 'csv-parse/sync';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { createApp } from '../../server/api/app.ts';
import { unpack } from '../../server/problems/archive.ts';
import { asText } from '../problems/samples.ts';
import { FEATURED, presets } from '../../server/search/strategy/presets.ts';
import { startModelServer } from '../support/model-server.ts';
import { until, usingModel } from '../support/service.ts';
import {
  answer,
  bestReaches,
  historyOf,
  waiting,
  everBetter,
  expectRefusal,
  fenced,
  guessing,
  operationsOf,
  problemFiles,
  request,
  startApi,
} from './support.ts';

let api, model, script;
/** A completed search: the seed, then one candidate for each of `REPLIES`. */
let done;
const REPLIES = [5, '"=1+1;@SUM(A1)"', 3, 5, 9].map((guess) => fenced(guessing(guess)));

beforeAll(async () => {
  model = await startModelServer((call) => script(call));
  api = await startApi(usingModel(model));
  const evaluate = problemFiles('')['evaluate.ts'].replace('score: guess,', "score: guess, picture: '<svg/>',");
  await api.client.submit({ files: problemFiles('guess', { 'evaluate.ts': evaluate }) });
  script = ({ index }) => REPLIES[index];
  done = await api.search(request({ budget: { candidates: REPLIES.length } }));
});
beforeEach(() => void (script = everBetter));
afterAll(() => Promise.all([api.close(), model.close()]));

const linesOf = (text) => text.trimEnd().split('\n').map(JSON.parse);

describe('a search', () => {
  test('shows its best, counts and usage', async () => {
    const { id } = done;
    expect((await api.get(`/searches/${id}`)).body).toMatchObject({
      status: 'completed',
      reason: 'The budget of 5 candidates is used.',
      best: { id: `${id}-5`, score: 9, testScore: 9 },
      counts: { scored: 4, invalid: 1, duplicate: 1 },
      usage: { candidates: 5, calls: 5, tokens: expect.any(Number), usd: null },
      notice: null,
    });
  });

  test('lists candidates oldest first, the seed included', async () => {
    const { items, next } = (await api.get(`/searches/${done.id}/candidates`)).body;
    const outcomes = items.map(({ status, score }) => score ?? status);
    expect([outcomes, next]).toEqual([[1, 5, 'invalid', 3, 'duplicate', 9], null]);
    expect(items[0]).toMatchObject({ operator: 'seed', parents: [], island: 0 });
    expect(items[1].parents).toEqual([items[0].id]);
    expect((await api.get(`/searches/${done.id}/candidates?status=invalid`)).body.items).toEqual([items[2]]);
  });

  test('shows a candidate with its program, prompt and reply', async () => {
    expect((await api.get(`/candidates/${done.id}-1`)).body).toMatchObject({
      code: guessing(5),
      files: { 'seed.ts': guessing(5) },
      metrics: { half: 2.5 },
      feedback: 'Guessed 5',
      error: null,
      prompt: model.requests[0].text,
      reply: REPLIES[0],
    });
  });

  test('gives its best as a source file, or as a zip', async () => {
    const { headers, body } = await api.get(`/searches/${done.id}/best`);
    expect([body, headers.get('content-disposition')]).toEqual([guessing(9), 'attachment; filename="guess-best.ts"']);
    const files = { 'index.ts': "export { guess } from './other.ts';\n", 'other.ts': guessing(77) };
    const id = await waiting(api, { seeds: [{ files }] });
    await bestReaches(api, id, 77);
    const { name, bytes } = await api.client.best(id);
    expect([name, asText(await unpack(bytes))]).toEqual(['guess-best.zip', files]);
    await api.client.stop(id);
  });

  test('pauses, resumes with a larger budget, and stops for good', async () => {
    const id = await waiting(api);
    const steer = (action, body = undefined) => api.post(`/searches/${id}/${action}`, body);
    expect((await steer('pause')).body).toMatchObject({ status: 'paused', reason: 'Paused on request.' });
    expect((await steer('pause')).status).toBe(200);
    const { body } = await steer('resume', { budget: { calls: 70 } });
    expect(body).toMatchObject({ status: 'running', reason: null, budget: { candidates: 50, calls: 70 } });
    expect((await steer('stop')).body.status).toBe('stopped');
    expectRefusal(await steer('resume'), 409, /is stopped/);
    expectRefusal(await steer('pause'), 409, /is stopped/);
    const statuses = (await historyOf(api, id, 'status')).map(({ data }) => data.status);
    expect(statuses).toEqual(['running', 'paused', 'running', 'stopped']);
  });

  test('goes on after completing only with a larger budget', async () => {
    const { id } = await api.search(request());
    expectRefusal(await api.post(`/searches/${id}/resume`), 409, /larger budget/);
    await api.client.resume(id, { candidates: 3 });
    expect((await api.ended(id)).usage.candidates).toBe(3);
  });

  test.each([
    [{ budget: undefined }, 422, /budget: missing; give an object/],
    [{ budget: { targetScore: 3 } }, 422, /at least one hard limit/],
    [{ budget: { candiates: 3 } }, 422, /Did you mean "candidates"/],
    [{ budget: { candidates: '3' } }, 422, /budget\.candidates/],
    [{ budget: { usd: 1 } }, 422, /budget\.usd.*price/],
    [{ problem: 'gues' }, 404, /Did you mean "guess"/],
    [{ strategy: 'best-of-m' }, 422, /Did you mean "best-of-n"/],
    [{ strategy: 'constructor' }, 422, /strategy/],
    [{ models: [] }, 422, /needs a model/],
    [{ models: ['scriptd'] }, 422, /Did you mean "scripted"/],
    [{ baseUrl: 'http://127.0.0.1:1' }, 422, /unknown key "baseUrl"/],
    [{ settings: { ilands: 2 } }, 422, /ilands/],
    [{ seeds: [{ name: 'other' }] }, 422, /seed "other"/],
  ])('is refused with %j', async (change, status, detail) => {
    expectRefusal(await api.post('/searches', request(change)), status, detail);
  });

  test('is previewed with no call', async () => {
    const calls = model.requests.length;
    const { body } = await api.post('/previews', request());
    expect(body).toMatchObject({ messages: model.requests[0].messages, calls: 2 });
    expect(model.requests).toHaveLength(calls);
  });

  test.each([
    [{ strategy: 'deepevolve' }, [/nothing to research/]],
    [{ strategy: 'deepevolve', problem: 'tsp' }, []],
    [{ strategy: 'guided-evolution' }, [/one evolve block/]],
    [{ strategy: 'guided-evolution', problem: 'qubit-routing' }, []],
    [{ strategy: 'alphaevolve' }, [/only by length/, /first migrates between islands after 30 candidates/]],
    [{ strategy: 'funsearch' }, [/first resets its worse islands after 32/]],
    [{ strategy: 'funsearch', budget: { calls: 33 } }, []],
    [{ strategy: 'simpletes' }, [/prunes its weaker chains after 400/]],
    [{ strategy: 'simpletes', settings: { allocation: { kind: 'ring' } } }, []],
    [{ strategy: 'cse' }, [/planned starts after 5/]],
    [{ strategy: 'execution-guided' }, [/ideas that worked after 20/]],
  ])('of %j is warned of what its strategy cannot do', async (choices, expected) => {
    const { body } = await api.post('/previews', request(choices));
    expect(body.warnings).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  });

  test('begins with the warnings of its preview', async () => {
    const id = await waiting(api, { strategy: 'deepevolve' });
    await api.client.stop(id);
    expect(await historyOf(api, id, 'warning')).toMatchObject([
      { data: { message: expect.stringContaining('nothing to research') } },
    ]);
  });

  test('is deleted with its history, also while it runs', async () => {
    const id = await waiting(api);
    await answer(api, id, 999_999);
    await bestReaches(api, id, 999_999);
    expect((await api.remove(`/searches/${id}`)).status).toBe(204);
    for (const path of [`/searches/${id}`, `/candidates/${id}-0`, `/searches/${id}/export`, `/searches/${id}/events`])
      expectRefusal(await api.get(path), 404, /There is no/);
    expect((await api.client.leaderboard('guess')).items.map(({ search }) => search)).not.toContain(id);
    expect((await api.get(`/searches/${done.id}/best`)).body).toBe(guessing(9));
  });
});

describe('lists', () => {
  test('of strategies begin with the featured ones', async () => {
    const strategies = await api.all('/strategies');
    const first = strategies.findIndex(({ featured }) => !featured);
    expect(strategies.slice(0, first).map(({ name }) => name)).toEqual(FEATURED);
    expect(strategies.map(({ name }) => name).sort()).toEqual(Object.keys(presets).sort());
  });

  const paths = ['/searches', '/strategies', '/models', '/candidates/ID-5/ancestry'].concat(
    ['candidates', 'calls', 'history'].map((list) => `/searches/ID/${list}`),
  );
  test.each(paths)('%s comes in pages', async (template) => {
    const path = template.replace('ID', done.id);
    const { items } = (await api.get(path)).body;
    const paged = [];
    for (let after = ''; after !== null;) {
      const { body } = await api.get(`${path}?limit=1&after=${after}`);
      expect(body.items).toHaveLength(1);
      paged.push(...body.items);
      after = body.next;
    }
    expect(paged.length).toBeGreaterThan(1);
    expect(paged).toEqual(items);
  });

  test.each(['limit=0', 'limit=1001', 'limit=many', 'after=yesterday'])('refuse %s', async (query) => {
    expectRefusal(await api.get(`/searches/${done.id}/candidates?${query}`), 422, query.split('=')[0]);
  });
});

describe('events', () => {
  const framesOf = (text) =>
    Array.from(text.matchAll(/^id: (\d+)\nevent: (\w+)\ndata: (.*)$/gm), ([, id, type, data]) => ({
      id: Number(id),
      type,
      data: JSON.parse(data),
    }));

  test('are numbered without gaps, and resume from Last-Event-ID', async () => {
    const path = `/searches/${done.id}/events`;
    const all = framesOf((await api.get(path)).body);
    expect(all.map(({ id }) => id)).toEqual(all.map((_, index) => index + 1));
    expect(all.filter(({ type }) => type === 'candidate')).toHaveLength(6);
    expect(all.filter(({ type }) => type === 'champion').map(({ data }) => data.score)).toEqual([1, 5, 9]);
    expect(all.at(-1)).toMatchObject({ type: 'status', data: { status: 'completed' } });
    expect(framesOf((await api.get(`${path}?after=1`, { 'last-event-id': '4' })).body)).toEqual(all.slice(4));
    expect((await api.get(path, { 'last-event-id': String(all.length) })).status).toBe(204);
    expectRefusal(await api.get(path, { 'last-event-id': 'x' }), 422, /Last-Event-ID/);
  });

  test('arrive live, and a client that reconnects misses none', async () => {
    const id = await waiting(api, { budget: { candidates: 2 } });
    const seen = [];
    const reading = (async () => {
      for await (const event of api.client.events(id)) if (seen.push(event) && event.data.score === 4) break;
    })();
    await answer(api, id, 4);
    await reading;
    await answer(api, id, 6);
    for await (const event of api.client.events(id, seen.at(-1).id)) seen.push(event);
    // An event shows its candidate as it is when it is sent, and the held-out score comes after the outcome.
    const timeless = (events) =>
      events.map(({ data, ...event }) => ({
        ...event,
        data: event.type === 'tested' ? data : { ...data, testScore: null },
      }));
    expect(timeless(seen)).toEqual(timeless(framesOf((await api.get(`/searches/${id}/events`)).body)));
  });

  test('of all searches come on one stream', async () => {
    const { body } = await api.client.request('GET', '/events');
    const { id } = await api.search(request());
    let text = '';
    for await (const chunk of body.pipeThrough(new TextDecoderStream()))
      if ((text += chunk).includes('"status":"completed"')) break;
    expect(text).toContain(`event: search\ndata: {"id":"${id}"`);
  });
});

describe('an Idempotency-Key', () => {
  const start = (key, more = {}) => api.post('/searches', request(more), { 'idempotency-key': key });

  test('starts one search, however many retries arrive at once', async () => {
    const before = (await api.all('/searches')).length;
    const replies = await Promise.all(Array.from({ length: 8 }, () => start('once')));
    const { id } = await api.ended(replies[0].body.id);
    replies.push(await start('once'));
    expect(replies.map(({ status, body }) => [status, body.id])).toEqual(replies.map(() => [201, id]));
    expect(await api.all('/searches')).toHaveLength(before + 1);
    expectRefusal(await start('once', { seed: 1 }), 422, `started the search ${id} with another request`);
  });

  test('is not used up by a refusal', async () => {
    expect((await start('adapted', { strategy: 'nope' })).status).toBe(422);
    expect(await api.ended((await start('adapted')).body.id)).toMatchObject({ status: 'completed' });
  });
});

test('the curve of a single search follows their champions', async () => {
  const [{ curves }] = (await api.get(`/curves?searches=${done.id}&by=search`)).body.groups;
  const bestAt = (candidates) => curves.candidates.find(({ at }) => at >= candidates).mean;
  expect([0, 1, 4, 5].map(bestAt)).toEqual([1, 5, 5, 9]);
});

describe('an export', () => {
  const exported = async (format, id = done.id) => (await api.get(`/searches/${id}/export?format=${format}`)).body;

  test('as JSONL holds every candidate in full', async () => {
    const lines = linesOf(await exported('jsonl'));
    expect(lines).toEqual(await Promise.all([0, 1, 2, 3, 4, 5].map((at) => api.client.candidate(`${done.id}-${at}`))));
  });

  test('as CSV carries no formula', async () => {
    const rows = parse(await exported('csv'), { columns: true });
    expect(rows.map(({ score }) => score)).toEqual(['1', '5', '', '3', '', '9']);
    expect(rows[1]).toMatchObject({ 'metrics.half': '2.5', parents: `${done.id}-0`, model: 'scripted' });
    expect(rows[2].error).toBe("'=1+1;'@SUM(A1)");
  });

  test('as chats holds the improving steps', async () => {
    const chats = linesOf(await exported('chat'));
    expect(chats.map(({ gain }) => gain)).toEqual([4, 2, 8]);
    expect(chats[0].messages).toEqual([...model.requests[0].messages, { role: 'assistant', content: REPLIES[0] }]);
  });

  test('of a running search is whole', async () => {
    const { id } = await api.client.start({ problem: 'guess', strategy: 'model-free', budget: { seconds: 100 } });
    await until(async () => (await api.client.search(id)).usage.candidates > 10);
    const numbers = linesOf(await exported('jsonl', id)).map(({ number }) => number);
    await api.remove(`/searches/${id}`);
    expect(numbers.length).toBeGreaterThan(10);
    expect(numbers).toEqual([...numbers.keys()]);
  });
});

describe('the OpenAPI document', () => {
  test('is valid', async () => {
    expect(await new Validator().validate(api.document)).toEqual({ valid: true });
    const ids = operationsOf(api.document).map(({ operationId }) => operationId);
    expect(new Set(ids).size).toBe(ids.length);
  });

  test('has every route that is served', () => {
    const served = createApp(api.inside)
      .routes.filter(({ path }) => /^\/api\/v1\/(?!docs|openapi)/.test(path))
      .map(({ method, path }) => `${method} ${path.replace('/api/v1', '').replace(/:(\w+)/g, '{$1}')}`);
    expect(new Set(operationsOf(api.document).map(({ method, path }) => `${method} ${path}`))).toEqual(new Set(served));
  });

  test('describes the reply of every route that reads', async () => {
    const { id: comparison } = await api.client.compare({
      problem: 'guess',
      strategies: ['best-of-n'],
      seeds: 1,
      budget: { calls: 1 },
    });
    const values = {
      searches: done.id,
      candidates: `${done.id}-1`,
      comparisons: comparison,
      problems: 'guess',
      calls: 0,
    };
    for (const { method, path } of operationsOf(api.document)) {
      // This problem has no artifacts.
      if (method !== 'GET' || path === '/events' || path.endsWith('/artifact')) continue;
      const address = path.replace(/(\w+)\/\{\w+\}/g, (_, kind) => `${kind}/${values[kind]}`);
      expect((await api.get(path === '/curves' ? `/curves?searches=${done.id}` : address)).status, path).toBeLessThan(
        300,
      );
    }
    expect((await api.post(`/searches/${done.id}/replay`)).body).toMatchObject({ rebuilt: 5, differences: [] });
    expect((await api.post('/probes')).body.items).toMatchObject([{ name: 'scripted', ok: true }]);
  });

  test('has a docs page that loads nothing from elsewhere', async () => {
    const { body: page } = await api.get('/docs');
    const addresses = Array.from(page.matchAll(/(?:src|href)="(?!data:)(.*?)"/g), ([, address]) => address);
    expect(addresses).toHaveLength(3);
    for (const address of addresses) {
      expect(address).toMatch(/^\/api\/v1\//);
      expect((await api.get(address.replace('/api/v1', ''))).status).toBe(200);
    }
    expectRefusal(await api.get('/serches'), 404, /no route GET \/api\/v1\/serches/);
  });
});
