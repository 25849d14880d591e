import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startModelServer } from '../support/model-server.ts';
import { findProgram, lacks } from '../support/outside.ts';
import { startService, until, usingModel } from '../support/service.ts';

const python = findProgram('python3');
const fraction = (answer) => `def fraction():\n    return ${answer}\n`;

let model, service;
let replies = [];

beforeAll(async () => {
  model = await startModelServer(() => `\`\`\`python\n${replies.shift()}\`\`\``);
  service = await startService({ ...usingModel(model), RAMIFY_TOKEN: 'a-token-for-these-tests' });
});
afterAll(() => Promise.all([service.close(), model.close()]));

function submit(name, settings = '') {
  const manifest = `name: ${name}\ndescription: Near pi.\ndirection: minimize\nevaluator: external\n${settings}`;
  return service.post('/problems', { files: { 'problem.yaml': manifest, 'seed.py': fraction('3, 1') } });
}

const lease = async (wanted) => (await service.post('/external/evaluations', { wait: 60, ...wanted })).body;
const report = (job, result) => service.post(`/external/evaluations/${job.lease}`, result);
const evaluate = (problem, body = {}) => service.post(`/problems/${problem}/evaluations`, { code: 'x = 1', ...body });

test('a Python problem is refused, with the cure, while the process runtime is off', async () => {
  const files = {
    'problem.yaml': 'name: native\ndescription: Near pi.',
    'seed.py': fraction('3, 1'),
    'evaluate.py': 'def evaluate(program, context): return 1',
  };
  const peer = { 'initial_program.py': files['seed.py'], 'evaluator.py': 'def evaluate(path): return {"a": 1}' };
  for (const { status, body } of [
    await service.post('/problems', { files }),
    await service.post('/problems', { files: peer }),
    await service.post('/searches', { problem: 'denoising', budget: { candidates: 1 } }),
    await evaluate('graph-coloring'),
  ]) {
    expect(status).toBe(422);
    expect(body.detail).toContain('RAMIFY_RUNTIMES=isolate,process');
  }
});

describe('an external evaluator', () => {
  test('gets all that it needs, and its score is marked as reported from outside', async () => {
    const submitted = await submit('marked', 'params: { size: 3 }');
    expect([submitted.status, submitted.body.seedScore]).toEqual([201, null]);
    expect((await service.get('/problems/marked')).body).toMatchObject({ runtime: 'external', tamperProof: false });

    const scoring = evaluate('marked', { split: 'test', seed: 5 });
    expect((await service.post('/external/evaluations', { problem: 'another' })).status).toBe(204);
    const job = await lease({ problem: 'marked' });
    expect(job).toMatchObject({ code: 'x = 1', split: 'test', stage: 'full', seed: 5, params: { size: 3 } });
    expect((await service.post('/external/evaluations', { problem: 'marked' })).status).toBe(204);

    expect((await report(job, { score: 2, metrics: { size: 3 }, logs: 'done' })).status).toBe(204);
    expect((await scoring).body).toMatchObject({
      score: 2,
      metrics: { size: 3 },
      logs: 'done',
      provenance: 'external',
    });
  });

  test('is offered a program again when a lease expires, and the first result counts', async () => {
    await submit('expiring');
    const scoring = evaluate('expiring');
    const first = await lease({ problem: 'expiring', seconds: 0.05 });
    const second = await lease({ problem: 'expiring' });
    expect(second.code).toBe(first.code);
    expect(second.lease).not.toBe(first.lease);

    expect((await report(first, { score: 1 })).status).toBe(204);
    expect((await report(second, { score: 2 })).status).toBe(409);
    expect((await scoring).body.score).toBe(1);
  });

  test('keeps its lease after a malformed report', async () => {
    await submit('malformed');
    const scoring = evaluate('malformed');
    const job = await lease({ problem: 'malformed' });
    for (const result of [{}, { score: '1' }, { score: null }, { score: 1, metrics: 'many' }, { error: 5 }, [1]])
      expect((await report(job, result)).status, JSON.stringify(result)).toBe(422);
    await report(job, { invalid: 'too large' });
    expect((await scoring).body).toMatchObject({ status: 'invalid', score: null, error: 'too large' });
  });

  test('may report the fields that it has no value for as null', async () => {
    await submit('nulls');
    const scoring = evaluate('nulls');
    const result = { score: 1, error: null, invalid: null, logs: null, feedback: null };
    expect((await report(await lease({ problem: 'nulls' }), result)).status).toBe(204);
    expect((await scoring).body).toMatchObject({ status: 'scored', score: 1 });
  });

  test('loses no result when its search is paused in the middle of tuning', async () => {
    await submit('paused', 'heldOut: false');
    const settings = { operators: { edit: null, rewrite: null, crossover: null, tune: { weight: 1e9 } } };
    const { id } = await service.client.start({
      problem: 'paused',
      settings,
      concurrency: 1,
      budget: { candidates: 1 },
    });
    await report(await lease({ search: id }), { score: 1 });
    const trial = await lease({ search: id });
    await service.client.pause(id);
    expect((await report(trial, { score: 0.5 })).status).toBe(204);
    await until(async () => (await service.client.search(id)).usage.evaluations === 2);
  });

  test.skipIf(lacks('Python', python))('from the docs sees a search through', async () => {
    const page = readFileSync(new URL('../../docs/python.md', import.meta.url), 'utf8');
    const [, example] = /```python\n# score\.py\n([^]*?)```/.exec(page);
    expect(example.split('\n').filter(Boolean).length).toBeLessThanOrEqual(20);

    await submit('closest-to-pi');
    replies = ['22, 7', '1, 0', 'undefined_name', '355, 113'].map(fraction);
    const env = { RAMIFY_URL: service.url, RAMIFY_TOKEN: 'a-token-for-these-tests' };
    const script = spawn(python, ['-c', example], { env: { ...env, PATH: process.env.PATH }, stdio: 'ignore' });
    const closed = once(script, 'close');
    try {
      const request = { problem: 'closest-to-pi', strategy: 'best-of-n', concurrency: 1, budget: { candidates: 4 } };
      const search = await Promise.race([service.search(request), closed.then(() => 'The script ended.')]);
      const error = Math.abs(355 / 113 - Math.PI);
      expect(search).toMatchObject({ status: 'completed', best: { score: error, testScore: error } });
      const candidates = await service.all(`/searches/${search.id}/candidates`);
      expect(candidates.map(({ status }) => status)).toEqual(['scored', 'scored', 'invalid', 'error', 'scored']);
      expect((await service.get(`/candidates/${search.best.id}`)).body.provenance).toBe('external');
    } finally {
      script.kill();
      await closed;
    }
  });
});
