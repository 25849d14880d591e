import { expect, onTestFinished, test } from 'vitest';
import { exampleRequest } from '../../server/example.ts';
import { addRecordings } from '../../server/recordings.ts';
import { startService } from '../support/service.ts';

test('the recordings open, say what they are, spend nothing, and leave the gallery as it is', async () => {
  const api = await startService();
  onTestFinished(() => api.close());
  const { store, problems } = api.inside;
  const gallery = async () => (await store.problems.list()).map(({ hash }) => hash);
  const before = await gallery();
  const ids = await addRecordings(store, problems);

  expect(ids).not.toEqual([]);
  expect(await gallery()).toEqual(before);
  for (const id of ids) {
    const { best, ...search } = await api.client.search(id);
    expect(search).toMatchObject({ status: 'stopped', label: expect.stringMatching(/^Recording/) });
    const { reply, code } = await api.client.candidate(best.id);
    expect(reply).toContain(code.slice(0, code.indexOf('EVOLVE-BLOCK-END')));
  }
});

test('the example search soon gains on best fit', async () => {
  const api = await startService();
  onTestFinished(() => api.close());
  const request = await exampleRequest(api.inside.problems);
  const { seedScore } = await api.client.problem(request.problem);
  const budget = { candidates: 150, targetScore: 0.99 * seedScore };
  const { best } = await api.search({ ...request, budget, seed: 1, concurrency: 1 });
  expect(best.score).toBeLessThanOrEqual(budget.targetScore);
});
