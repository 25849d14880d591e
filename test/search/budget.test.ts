import { beforeAll, describe, expect, it } from 'vitest';
import { sum } from '../../worker/statistics.ts';
import { until } from '../support/service.ts';
import { climbing, KEY, REWRITES, rewriteTo, useService } from './support.ts';

const world = useService();
let problem;

beforeAll(async () => {
  problem = await world.submit();
});

/** Uses every token that the cap allows. */
const verbose = (request) => ({
  text: climbing(request),
  usage: { prompt_tokens: Math.ceil(request.text.length / 4), completion_tokens: 1e6 },
});

const failing = (status, message, code) => () => ({ status, body: { error: { message, code } } });

describe('budgets', () => {
  it.each([
    ['candidates', 13],
    ['calls', 11],
    ['evaluations', 17],
    ['tokens', 60_000],
    ['usd', 0.2],
  ])('keeps a limit of %s with many calls in flight, and uses most of it', async (limit, amount) => {
    world.answerWith(verbose);
    const search = await world.search({ problem, concurrency: 16, budget: { [limit]: amount } });
    expect(search.status).toBe('completed');
    expect(search.usage[limit]).toBeLessThanOrEqual(amount);
    expect(search.usage[limit]).toBeGreaterThan(0.8 * amount);
    expect(search.usage.calls).toBe(world.requests().length);
    expect(search.usage.tokens).toBe(sum(search.calls.map((call) => call.inputTokens + call.outputTokens)));
    expect(search.counts.pending).toBe(0);
    expect(search.calls.filter(({ candidate }) => candidate === null)).toEqual([]);
  });

  it('caps replies only under a token or dollar budget', async () => {
    const capUnder = async (budget) => {
      world.answerWith(climbing);
      await world.search({ problem, ...REWRITES, budget: { candidates: 1, ...budget } });
      const { body } = world.requests()[0];
      return body.max_tokens ?? body.max_completion_tokens;
    };
    expect(await capUnder({})).toBeUndefined();
    expect(await capUnder({ tokens: 5000 })).toBeLessThan(5000);
  });

  /** Thinks for this many tokens before it answers, if its cap lets it. */
  const thinking = (tokens) => (request) => {
    const usage = { prompt_tokens: 100, completion_tokens: tokens };
    return request.body.max_tokens < tokens
      ? { text: '', finishReason: 'length', usage }
      : { text: climbing(request), usage };
  };

  it.each([
    [30_000, 0],
    [100_000, 1],
  ])('gives a model that thinks for %i tokens the room for it', async (tokens, wasted) => {
    world.answerWith(thinking(tokens));
    const { counts } = await world.search({ problem, ...REWRITES, concurrency: 1, budget: { usd: 10, candidates: 5 } });
    expect(counts.scored).toBe(6 - wasted);
  });

  it('pauses after three replies that were cut off with nothing in them', async () => {
    world.answerWith(thinking(1e9));
    const search = await world.search({ problem, ...REWRITES, concurrency: 1, budget: { usd: 100 } });
    expect(search).toMatchObject({ status: 'paused', usage: { calls: 3 }, reason: expect.stringContaining('cut off') });
  });

  it('lowers a cap that the server refuses', async () => {
    const refusal = failing(
      400,
      'max_tokens is too large: 64016. This model supports at most 16384 completion tokens.',
    );
    world.answerWith((request) => (request.body.max_tokens > 16_384 ? refusal() : climbing(request)));
    const search = await world.search({ problem, ...REWRITES, models: ['dear'], budget: { usd: 100, candidates: 2 } });
    expect(search).toMatchObject({ status: 'completed', counts: { scored: 3 } });
  });

  it('ends a reply that is still trickling in when the time is up', async () => {
    world.answerWith(() => (response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      const timer = setInterval(() => response.write('data: {"choices":[{"delta":{"content":"a "}}]}\n\n'), 200);
      response.on('close', () => clearInterval(timer));
    });
    const { status, calls } = await world.search({ problem, ...REWRITES, concurrency: 1, budget: { seconds: 3 } });
    expect([status, ...calls.map((call) => call.status)]).toEqual(['completed', 'failed']);
  });

  it('says so when the budget does not pay for one call', async () => {
    world.answerWith(climbing);
    const search = await world.search({ problem, ...REWRITES, budget: { tokens: 50 } });
    expect(search).toMatchObject({ fault: true, usage: { calls: 0 } });
    expect(search.reason).toContain('raise it, and resume');
  });

  it('ends at the target score, after its patience, and when its time is up', async () => {
    const reasonFor = async (script, budget) => {
      world.answerWith(script);
      return (await world.search({ problem, ...REWRITES, budget: { candidates: 100_000, ...budget } })).reason;
    };
    expect(await reasonFor(climbing, { targetScore: 9 })).toBe('The target score 9 is reached.');
    expect(await reasonFor(({ index }) => rewriteTo(-index), { patience: 7 })).toContain('7 candidates in a row');
    expect(await reasonFor(climbing, { seconds: 1 })).toContain('The budget of 1 second is used.');
  });

  it('goes on with a raised budget, and refuses to with the same one', async () => {
    world.answerWith(climbing);
    const { id } = await world.search({ problem, ...REWRITES, budget: { candidates: 3 } });
    expect((await world.api.post(`/searches/${id}/resume`, {})).status).toBe(409);
    await world.api.client.resume(id, { candidates: 7 });
    expect(await world.ended(id)).toMatchObject({ status: 'completed', usage: { candidates: 7 } });
  });

  it('estimates and marks the usage that a provider leaves out', async () => {
    world.answerWith((request) => ({ text: climbing(request), usage: null }));
    const { usage, calls } = await world.search({ problem, ...REWRITES, budget: { candidates: 2 } });
    expect(usage.estimatedCalls).toBe(2);
    for (const call of calls) expect(call.estimated && call.inputTokens > 0 && call.outputTokens > 0).toBe(true);
    expect(usage.usd).toBeGreaterThan(0);
  });

  it('refuses a dollar budget on a model with no price', async () => {
    const { status, body } = await world.api.post('/searches', { problem, models: ['unpriced'], budget: { usd: 1 } });
    expect([status, body.detail]).toEqual([422, expect.stringContaining('has no price')]);
  });

  it('previews the very first prompt, and calls no model for it', async () => {
    world.answerWith(climbing);
    const request = { problem, ...REWRITES, models: ['cheap'], budget: { candidates: 2 } };
    const preview = await world.api.client.preview(request);
    expect(world.requests()).toEqual([]);
    const { usage } = await world.search(request);
    expect(preview.messages).toEqual(world.requests()[0].messages);
    expect(preview.usd / usage.usd).toBeGreaterThan(0.5);
    expect(preview.usd / usage.usd).toBeLessThan(5);
  });
});

describe('faults', () => {
  it.each([
    ['a wrong key', failing(401, `Incorrect API key provided: ${KEY}`, 'invalid_api_key'), /SCRIPTED_KEY/],
    ['an unknown model', failing(404, 'The model `cheap` does not exist', 'model_not_found'), /model/],
    ['spent credit', failing(429, 'You exceeded your current quota', 'insufficient_quota'), /credit/],
  ])('pauses on %s, and carries on when resumed', async (_, script, reason) => {
    world.answerWith(script);
    const paused = await world.search({ problem, ...REWRITES, budget: { candidates: 5 } });
    expect(paused).toMatchObject({ status: 'paused', fault: true, usage: { candidates: 0 } });
    expect(paused.reason).toMatch(reason);
    expect(world.requests().length).toBeLessThanOrEqual(paused.concurrency);
    expect(JSON.stringify(paused)).not.toContain(KEY);
    world.answerWith(climbing);
    await world.api.client.resume(paused.id);
    expect(await world.ended(paused.id)).toMatchObject({ status: 'completed', counts: { scored: 6 } });
  });

  it('counts a call that was rate limited, and spends no candidate on it', async () => {
    const limited = { status: 429, headers: { 'retry-after-ms': '20' } };
    world.answerWith((request) => (request.index < 2 ? limited : climbing(request)));
    const search = await world.search({ problem, ...REWRITES, concurrency: 1, budget: { candidates: 2 } });
    expect(search.calls.map(({ status }) => status)).toEqual(['failed', 'failed', 'answered', 'answered']);
    expect(search.usage).toMatchObject({ calls: 4, candidates: 2 });
  });

  it('stores no key that a reply repeats', async () => {
    world.answerWith(({ headers }) => `${headers.authorization}\n${rewriteTo(`3 /* ${KEY} */`)}`);
    const { id } = await world.search({ problem, ...REWRITES, budget: { candidates: 1 } });
    const child = await world.api.client.candidate(`${id}-1`);
    expect(child.score).toBe(3);
    expect(JSON.stringify(child)).not.toContain(KEY);
  });

  it.each([
    ['hold no program', () => 'I would rather not.', 'held no usable program'],
    ['repeat one program', () => rewriteTo(2), 'repeated an earlier program'],
  ])('pauses when replies %s, also among model-free operators', async (_, script, reason) => {
    world.answerWith(script);
    const search = await world.search({ problem, budget: { calls: 500 } });
    expect(search).toMatchObject({ status: 'paused', fault: true, reason: expect.stringContaining(reason) });
  });

  it('pauses when the evaluator itself keeps failing, and says whose fault it is', async () => {
    const fragile = await world.submit('return value > 1 ? context.missing.field : value;');
    world.answerWith(climbing);
    const search = await world.search({ problem: fragile, ...REWRITES, budget: { candidates: 100 } });
    expect(search).toMatchObject({ status: 'paused', reason: expect.stringContaining('The evaluator failed') });
    expect(search.candidates[1].error).toContain('evaluate.ts:3');
  });
});

describe('several models', () => {
  const callsByModel = async (script, models) => {
    world.answerWith(script);
    const { id } = await world.search({ problem, ...REWRITES, models, concurrency: 1, budget: { candidates: 70 } });
    const { models: yields } = await world.api.client.insights(id);
    return Object.fromEntries(yields.map((each) => [each.name, each]));
  };

  it('gives more calls to the one that improves programs', async () => {
    const script = ({ body, index }) => rewriteTo(body.model === 'cheap' ? index + 2 : -index);
    const { cheap, unpriced } = await callsByModel(script, ['cheap', 'unpriced']);
    expect(cheap.calls).toBeGreaterThan(2 * unpriced.calls);
    expect([cheap.improved, unpriced.improved, unpriced.usd]).toEqual([cheap.calls, 0, null]);
  });

  it('gives more calls to the cheaper of two that do equally well', async () => {
    const { cheap, dear } = await callsByModel(climbing, ['cheap', 'dear']);
    expect(cheap.calls).toBeGreaterThan(2 * dear.calls);
  });
});

describe('the external model', () => {
  const take = (seconds) => world.api.post('/external/prompts', { seconds, wait: 30 });
  const reply = (lease, text) => world.api.post(`/external/prompts/${lease}`, { reply: text });

  it('offers a prompt again when its lease runs out, and makes one candidate of it', async () => {
    const { id } = await world.start({ problem, ...REWRITES, models: ['external'], budget: { candidates: 1 } });
    const { body: abandoned } = await take(1);
    const { body: taken } = await take(60);
    expect(taken.messages).toEqual(abandoned.messages);
    expect((await reply(taken.lease, rewriteTo(42))).status).toBe(204);
    expect((await reply(abandoned.lease, rewriteTo(43))).status).toBeGreaterThanOrEqual(400);
    expect(await world.ended(id)).toMatchObject({ status: 'completed', best: { score: 42 }, usage: { usd: 0 } });
  });

  it('withdraws the prompts of a search that is stopped', async () => {
    const { id } = await world.start({ problem, ...REWRITES, models: ['external'], budget: { candidates: 2 } });
    await until(async () => (await world.api.client.search(id)).usage.calls === 2);
    await world.api.client.stop(id);
    expect((await world.api.post('/external/prompts', { wait: 0 })).status).toBe(204);
  });
});
