import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startModelServer } from '../support/model-server.ts';
import { usingModel } from '../support/service.ts';
import {
  answer,
  bestReaches,
  everBetter,
  expectRefusal,
  guessing,
  historyOf,
  problemFiles,
  request,
  startApi,
  waiting,
} from './support.ts';

let api, model;
/** A completed search whose candidate 1 scores 9, and whose candidate 2 is invalid. */
let done;

beforeAll(async () => {
  model = await startModelServer(everBetter);
  api = await startApi(usingModel(model));
  await api.client.submit({ files: problemFiles('guess') });
  done = await api.search(request({ seeds: [9, -1].map((guess) => ({ code: guessing(guess) })) }));
});
afterAll(() => Promise.all([api.close(), model.close()]));

describe('steering', () => {
  test('guidance reaches later prompts, until it is cleared', async () => {
    const id = await waiting(api);
    const guide = async (text) => {
      await api.client.pause(id);
      expect((await api.post(`/searches/${id}/guidance`, { text })).status).toBe(200);
      await api.client.resume(id);
    };
    await guide('Try <primes> & {{squares}}.');
    expect(await answer(api, id, 2)).toContain('Try <primes> & {{squares}}.');
    await bestReaches(api, id, 2);
    await guide('');
    expect(await answer(api, id, 3)).not.toContain('primes');
    expect((await historyOf(api, id, 'guidance')).map(({ data }) => data.text)).toEqual([
      'Try <primes> & {{squares}}.',
      '',
    ]);
    await api.client.stop(id);
  });

  test('undoing an exclusion leaves a descendant out that was excluded by itself', async () => {
    const id = await waiting(api, { strategy: 'greedy' });
    for (const guess of [2, 3]) {
      await answer(api, id, guess);
      await bestReaches(api, id, guess);
    }
    await api.client.stop(id);
    const steer = (action, number) => api.post(`/searches/${id}/${action}`, { candidate: `${id}-${number}` });
    await steer('exclude', 2);
    await steer('exclude', 1);
    expectRefusal(await steer('include', 2), 409, /descends from an excluded/);
    expect((await steer('include', 1)).body.best.score).toBe(2);
    expect((await steer('include', 2)).body.best.score).toBe(3);
  });

  test('a count of errors that differ in their numbers quotes none of them', async () => {
    const seeds = [7, 8].map((number) => ({ code: `export function guess() { throw new Error('No ${number}'); }` }));
    const { id } = await api.search(request({ seeds }));
    expect((await api.get(`/searches/${id}/insights`)).body.errors).toMatchObject([
      { count: 2, message: expect.stringMatching(/No #$/) },
    ]);
  });

  test('an injected program becomes the best, until it is excluded', async () => {
    const id = await waiting(api, { seeds: [{ code: guessing(20) }, { candidate: `${done.id}-1` }] });
    const { status, body: injected } = await api.post(`/searches/${id}/inject`, { code: guessing(888_888) });
    expect([status, injected.operator]).toEqual([201, 'inject']);
    await bestReaches(api, id, 888_888);
    const seeds = (await api.all(`/searches/${id}/candidates`)).filter(({ operator }) => operator === 'seed');
    expect(seeds.map(({ score }) => score)).toEqual([1, 20, 9]);

    const exclude = (candidate) => api.post(`/searches/${id}/exclude`, { candidate });
    expect((await exclude(injected.id)).body).toMatchObject({ best: { score: 20 }, usage: { candidates: 0 } });
    expect((await api.client.leaderboard('guess')).items[0].score).toBeLessThan(888_888);
    expectRefusal(await exclude(`${id}-0`), 422, /seed cannot be excluded/);
    expectRefusal(await exclude(`${done.id}-1`), 422, /belongs to the search/);
    for (const type of ['inject', 'exclude'])
      expect(await historyOf(api, id, type)).toMatchObject([{ data: { candidate: injected.id } }]);
    await api.client.stop(id);
  });

  test('a fork starts from a candidate, and is one event in each search, even if retried', async () => {
    const source = await api.search(request());
    const origin = `${source.id}-1`;
    const fork = () =>
      api.post(`/candidates/${origin}/fork`, { budget: { candidates: 1 } }, { 'idempotency-key': 'f' });
    const { status, body } = await fork();
    expect([status, (await fork()).body.id]).toEqual([201, body.id]);
    const { score } = await api.client.candidate(origin);
    expect(await api.ended(body.id)).toMatchObject({ forkedFrom: origin, strategy: 'best-of-n', seedScore: score });
    for (const id of [source.id, body.id])
      expect(await historyOf(api, id, 'fork')).toMatchObject([{ data: { candidate: origin, search: body.id } }]);
  });

  test('a fork of a program with no score fails, and has no best to download', async () => {
    const { id } = await api.client.fork(`${done.id}-2`, { budget: { candidates: 1 } });
    expect(await api.ended(id)).toMatchObject({ status: 'failed', best: null, fault: true });
    expectRefusal(await api.get(`/searches/${id}/best`), 404, /no program with a score/);
  });
});
