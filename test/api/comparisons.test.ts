import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startModelServer } from '../support/model-server.ts';
import { until, usingModel } from '../support/service.ts';
import { answer, everBetter, expectRefusal, problemFiles, startApi } from './support.ts';

let api, model;

beforeAll(async () => {
  model = await startModelServer(everBetter);
  api = await startApi(usingModel(model));
  await api.client.submit({ files: problemFiles('guess') });
});
afterAll(() => Promise.all([api.close(), model.close()]));

async function ended(id) {
  await until(async () => (await api.client.comparison(id)).ended);
  return (await api.get(`/comparisons/${id}`)).body;
}

describe('a comparison', () => {
  const body = { problem: 'guess', strategies: ['model-free', 'default'], seeds: 2, budget: { candidates: 3 } };

  test('adds the control, and pairs its seeds', async () => {
    const start = () => api.post('/comparisons', body, { 'idempotency-key': 'c' });
    const [{ status, body: started }, retried] = await Promise.all([start(), start()]);
    expect([status, retried.body.id]).toEqual([201, started.id]);
    await until(async () => !(await api.client.comparison(started.id)).running);
    const { groups, searches } = (await api.get(`/comparisons/${started.id}`)).body;
    expect(searches.map(({ strategy, seed, usage }) => `${strategy} ${seed} ${usage.candidates}`)).toEqual([
      'model-free 1 3',
      'model-free 2 3',
      'default 1 3',
      'default 2 3',
      'best-of-n 1 3',
      'best-of-n 2 3',
    ]);
    const [a, b, , , c, d] = searches.map(({ best }) => best.score);
    const [free, , control] = groups;
    expect(free.overControl.mean).toBeCloseTo((a - c + b - d) / 2);
    expect(control).toMatchObject({ final: { mean: (c + d) / 2 }, overControl: null });
    // Student's t for two values.
    expect(control.final.interval[1] - control.final.mean).toBeCloseTo((12.706 * Math.abs(c - d)) / 2, 1);
    expect([control.curves.tokens[0].mean, control.curves.tokens.at(-1).mean]).toEqual([1, control.final.mean]);
    expect(control.curves.calls.at(-1)).toMatchObject({ at: 3, mean: control.final.mean });
    expect([free.curves.tokens, free.curves.calls]).toEqual([[], []]);
  });

  test('starts nothing if one strategy is unknown', async () => {
    const before = (await api.all('/searches')).length;
    expectRefusal(await api.post('/comparisons', { ...body, strategies: ['default', 'nope'] }), 422, /"nope"/);
    expect(await api.all('/searches')).toHaveLength(before);
  });

  test.each([
    [[{ strategy: 'default', settings: { islnds: 2 } }], /islnds/],
    [[{ strategy: 'default', setting: {} }], /strategies.*setting/],
    [['default', { strategy: 'shinka', label: 'default' }], /two of them would be called "default"/],
    [[{ strategy: 'shinka', label: 'best-of-n' }], /two of them would be called "best-of-n"/],
  ])('refuses the variants %j', async (strategies, reason) => {
    expectRefusal(await api.post('/comparisons', { ...body, strategies }), 422, reason);
  });

  test('ranks variants of one strategy by their held-out scores', async () => {
    const evaluator = `export const evaluate = ({ guess }, { split }) => (split === 'train' ? guess() : guess() % 100);`;
    await api.client.submit({ files: problemFiles('overfit', { 'evaluate.ts': evaluator }) });
    const { id, searches } = await api.client.compare({
      problem: 'overfit',
      strategies: [{ strategy: 'best-of-n', settings: { repairs: 2 } }],
      models: ['external'],
      budget: { calls: 1 },
    });
    expect(searches.map(({ settings }) => settings.repairs)).toEqual([2, 2, 2, 0, 0, 0]);
    for (const [index, guess] of [50, 52, 54, 910, 911, 912].entries()) await answer(api, searches[index].id, guess);
    const name = 'best-of-n {"repairs":2}';
    expect(await ended(id)).toMatchObject({
      rankedBy: 'test',
      groups: [
        { name, rank: 1, final: { mean: 52 }, overControl: { mean: -859 }, heldOut: { overControl: { mean: 41 } } },
        { name: 'best-of-n', rank: 2, final: { mean: 911 }, heldOut: { final: { mean: 11 } } },
      ],
      verdict: { winner: name, text: expect.stringContaining('won on the held-out score') },
    });
  });

  test('is paused, resumed and stopped as a whole, and has no verdict meanwhile', async () => {
    const { id } = await api.client.compare({ ...body, strategies: ['reflexion'], models: ['external'] });
    const after = async (command) => {
      const { searches, verdict } = (await api.post(`/comparisons/${id}/${command}`)).body;
      return [...new Set(searches.map(({ status }) => status)), verdict?.text];
    };
    expect(await after('pause')).toEqual(['paused', undefined]);
    expect(await after('resume')).toEqual(['running', undefined]);
    expect(await after('stop')).toEqual(['stopped', expect.stringMatching(/^No verdict: 4 of the 4/)]);
  });

  test('has no verdict once one search was continued, until all are', async () => {
    const { id, searches } = await api.client.compare(body);
    await ended(id);
    await api.client.resume(searches[0].id, { candidates: 4 });
    expect(await ended(id)).toMatchObject({
      sameBudget: false,
      verdict: { text: expect.stringMatching(/same budget/) },
    });
    await api.client.resumeComparison(id, { candidates: 4 });
    const { sameBudget, searches: continued } = await ended(id);
    expect([sameBudget, ...new Set(continued.map(({ usage }) => usage.candidates))]).toEqual([true, 4]);
  });

  test('is estimated, control included, with nothing started', async () => {
    const before = [model.requests.length, (await api.all('/searches')).length];
    const { body: preview } = await api.post('/comparison-previews', {
      ...body,
      strategies: ['model-free', 'deepevolve'],
    });
    expect(preview).toMatchObject({ searches: 6, calls: 12, warnings: [expect.stringMatching(/nothing to research/)] });
    expect([model.requests.length, (await api.all('/searches')).length]).toEqual(before);
  });
});
