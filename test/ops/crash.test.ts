/** RAMIFY_KILLS sets how often each back end's server is killed, and RAMIFY_SEED at which moments. */
import { setTimeout as delay } from 'node:timers/promises';
import { afterEach, describe, expect, test } from 'vitest';
import { Random } from '../../server/random.ts';
import { startModelServer } from '../support/model-server.ts';
import { startService, until, usingModel } from '../support/service.ts';
import { childrenOf, endAll, isRunning, launch, listsProcesses } from './processes.ts';
import { BACK_ENDS, echoSearch, expectWhole, numbered, useDatabases } from './support.ts';

const KILLS = Number(process.env.RAMIFY_KILLS ?? 4);
const SEED = Number(process.env.RAMIFY_SEED ?? 1);
const CONCURRENCY = 4;
/** The most replies that one life of the server gets, so that the budget outlasts the kills on any machine. */
const REPLIES = 24;

const databases = useDatabases();
afterEach(endAll);

describe.for(BACK_ENDS)('on $backEnd', ({ backEnd, skip }) => {
  const timeout = 120_000 + KILLS * 30_000;

  test(`a search survives kill -9 (${KILLS} times, seed ${SEED})`, { skip, timeout }, async ({ onTestFinished }) => {
    const random = new Random(SEED, backEnd);
    let allowed = 0;
    const model = await startModelServer((request) =>
      request.index < allowed ? { text: numbered(request), delayMs: (request.index * 7) % 20 } : () => undefined,
    );
    onTestFinished(model.close);
    const settings = { ...(await databases.furnished(backEnd)), ...usingModel(model) };
    const orphans = [];
    const seen = new Map();
    let [id, startMs] = [undefined, 0];

    for (let kill = 0; kill < KILLS; kill++) {
      const [before, launchedAt] = [model.requests.length, performance.now()];
      allowed = before + REPLIES;
      const server = launch(['serve'], settings);
      if (kill % 4 === 3) {
        // While it recovers from the kill before.
        await delay(startMs * (0.5 + random.next() / 2));
      } else {
        const api = await server.api();
        startMs = performance.now() - launchedAt;
        id ??= (await api.client.start(echoSearch(KILLS * REPLIES + 10, { concurrency: CONCURRENCY }))).id;
        const moment = before + 1 + random.below(REPLIES);
        await until(() => model.requests.length >= moment);
        for (const candidate of await api.all(`/searches/${id}/candidates`))
          if (candidate.status !== 'pending') seen.set(candidate.id, candidate.score);
        await delay(random.below(30));
      }
      orphans.push(...childrenOf(server.pid));
      expect(await server.end('SIGKILL')).toBe('SIGKILL');
    }

    allowed = Infinity;
    const last = await startService(settings);
    onTestFinished(last.close);
    const { candidates, calls } = await expectWhole(last, id);
    expect(Object.fromEntries(candidates.map((each) => [each.id, each.score]))).toMatchObject(Object.fromEntries(seen));
    // No request was sent off the record, and those that were lost are charged by estimate.
    expect(model.requests.length).toBeLessThanOrEqual(calls.length);
    const lost = calls.filter(({ status }) => status === 'failed');
    expect(lost.length).toBeGreaterThan(0);
    expect(lost.length).toBeLessThanOrEqual(KILLS * CONCURRENCY);
    for (const call of lost)
      expect(call).toMatchObject({ estimated: true, error: expect.stringContaining('in flight') });
    expect(orphans.length > 0).toBe(listsProcesses);
    await expect.poll(() => orphans.filter(isRunning), { timeout: 30_000 }).toEqual([]);
  });

  test('SIGTERM waits for the calls in flight, and loses none', { skip }, async ({ onTestFinished }) => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const model = await startModelServer((request) => released.then(() => numbered(request)));
    onTestFinished(model.close);
    const settings = { ...(await databases.furnished(backEnd)), ...usingModel(model), RAMIFY_DRAIN_SECONDS: '100' };
    const server = launch(['serve'], settings);
    const api = await server.api();
    const { id } = await api.client.start(echoSearch(10, { concurrency: CONCURRENCY }));
    await until(() => model.requests.length === CONCURRENCY);

    server.signal('SIGTERM');
    await until(async () => (await api.get('/health')).status === 503);
    expect((await api.get('/live')).status).toBe(204);
    release();
    expect(await server.ended).toBe(0);
    expect(model.requests).toHaveLength(CONCURRENCY);
    const log = server.stderr.match(/^\{.*/gm).map((line) => JSON.parse(line));
    expect(log).toContainEqual(expect.objectContaining({ search: id, status: 'running' }));

    const next = await startService(settings);
    onTestFinished(next.close);
    const { calls } = await expectWhole(next, id);
    expect(calls).toHaveLength(10);
  });
});
