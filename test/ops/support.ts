import { rm } from 'node:fs/promises';
import { afterAll, beforeAll, expect } from 'vitest';
import { sum } from '../../worker/statistics.ts';
import { programWith, rewriteTo } from '../search/support.ts';
import { startModelServer } from '../support/model-server.ts';
import { lacksPostgres, startPostgres } from '../support/postgres.ts';
import { dataFolder, startService, until } from '../support/service.ts';

export const noPostgres = lacksPostgres();
export const BACK_ENDS = [
  { backEnd: 'embedded', skip: false },
  { backEnd: 'postgres', skip: noPostgres },
];

/** For one file of tests. `empty` gives the settings that name a new, empty database. */
export function useDatabases({ postgres = !noPostgres } = {}) {
  const folders = [];
  const databases = {
    postgres: undefined,
    async empty(backEnd) {
      if (backEnd === 'postgres') return { DATABASE_URL: await databases.postgres.database() };
      folders.push(await dataFolder());
      return { RAMIFY_DATA: folders.at(-1) };
    },
    /** With `echoProblem`, and with scores for the gallery's seeds, which `ramify serve` would spend its cores on. */
    async furnished(backEnd) {
      const settings = await databases.empty(backEnd);
      const api = await startService(settings);
      await api.client.submit(echoProblem());
      await api.inside.store.database.sql`update problems set seed_score = 0 where builtin`;
      await api.close();
      return settings;
    },
  };
  beforeAll(async () => {
    if (postgres) databases.postgres = await startPostgres();
  });
  afterAll(async () => {
    await databases.postgres?.close();
    for (const folder of folders) await rm(folder, { recursive: true, force: true });
  });
  return databases;
}

/** A problem whose score is the number that the program returns. */
export function echoProblem(name = 'echo', manifest = {}, more = {}) {
  return {
    files: {
      'problem.json': JSON.stringify({ name, description: 'Return a large number.', ...manifest }),
      'seed.ts': programWith(1),
      'evaluate.ts': 'export const evaluate = (program) => program.value();',
      ...more,
    },
  };
}

/** Every reply is a program of its own, and only some are a new best. */
export const numbered = ({ index }) => rewriteTo((index % 7) + 2 + index / 1e6);

/** A model that answers only as many requests as it has been allowed, so that a test sets the pace. */
export async function pacedModel() {
  let allowed = 0;
  const model = await startModelServer(async (request) => {
    await until(() => request.index < allowed);
    return numbered(request);
  });
  return {
    ...model,
    allow: (more) => void (allowed += more),
    close: () => ((allowed = Infinity), model.close()),
  };
}

/** Each call makes one candidate. */
export const echoSearch = (candidates, more = {}) => ({
  problem: 'echo',
  strategy: 'best-of-n',
  concurrency: 4,
  budget: { candidates },
  ...more,
});

/** Everything that the API tells of a search that has ended. */
export async function historyOf(api, id) {
  const search = await api.client.search(id);
  const [summaries, calls] = await Promise.all(
    ['candidates', 'calls'].map((list) => api.all(`/searches/${id}/${list}`)),
  );
  const candidates = [];
  for (const { id } of summaries) candidates.push(await api.client.candidate(id));
  const events = [];
  for await (const event of api.client.events(id, 0)) events.push(event);
  return { search, candidates, calls, events };
}

/** Waits for a search of `echoSearch` to complete, and checks what must hold whatever befell it on the way. */
export async function expectWhole(api, id) {
  await until(async () => (await api.client.search(id)).status === 'completed');
  const history = await historyOf(api, id);
  const { search, candidates, calls, events } = history;
  const children = candidates.slice(1);
  const numbers = (items) => items.map(({ number }) => number).sort((a, b) => a - b);

  // Every stored reply has one candidate, and that has one outcome: the score of that very reply.
  expect(numbers(children.map(({ call }) => call))).toEqual(
    numbers(calls.filter(({ status }) => status === 'answered')),
  );
  expect(children.map(({ status, score }) => [status, score])).toEqual(
    children.map(({ reply }) => ['scored', Number(/return (.+);/.exec(reply)[1])]),
  );
  expect(numbers(events.filter(({ type }) => type === 'candidate').map(({ data }) => data))).toEqual(
    numbers(candidates),
  );
  expect(events.map((event) => event.id)).toEqual(events.map((_, index) => index + 1));
  expect(search.best.score).toBe(Math.max(...candidates.map(({ score }) => score)));

  expect(calls.filter(({ status }) => status === 'pending')).toEqual([]);
  expect(children).toHaveLength(search.budget.candidates);
  expect(search.counts.scored).toBe(candidates.length);
  expect(search.usage).toMatchObject({
    candidates: children.length,
    calls: calls.length,
    tokens: sum(calls.map(({ inputTokens, outputTokens }) => inputTokens + outputTokens)),
  });
  return history;
}
