import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { Backoff } from '../../server/models/backoff.ts';
import { readComplaint } from '../../server/models/complaint.ts';
import { ask, catalogOf, completionOf, FREE, modelOn, never, serve, stream } from './support.ts';

const error = (message: string, fields: object = {}) => ({ error: { message, ...fields } });
const exhausted = (message: string, details?: object[]) => [
  error(message, { code: 429, status: 'RESOURCE_EXHAUSTED', details }),
];
const geminiQuota = (quotaId: string) =>
  exhausted('You exceeded your current quota, please check your plan and billing details.', [
    { violations: [{ quotaId }] },
    { retryDelay: '7.5s' },
  ]);
const geminiLimit = geminiQuota('GenerateRequestsPerMinutePerProjectPerModel-FreeTier');
const geminiDaily = geminiQuota('GenerateRequestsPerDayPerProjectPerModel-FreeTier');
const lmStudioOverflow =
  'Trying to keep the first 9000 tokens when context the overflows. However, the model is loaded with context length ' +
  'of only 4096 tokens, which is not enough. Try to load the model with a larger context length, or provide a shorter input';

describe('a rejected request is free, is not repeated, and says what to do', () => {
  test.each<[string, number, unknown, string, string, Record<string, string>?]>([
    ['OpenAI', 429, error('Rate limit reached', { code: 'rate_limit_exceeded' }), 'busy', 'rate limited'],
    ['OpenAI', 429, error('Slow down', { code: 'slow_down' }), 'busy', 'rate limited'],
    [
      'OpenAI',
      429,
      error('Quota', { type: 'insufficient_quota', code: 'credit_balance_exhausted' }),
      'blocked',
      'Add credit',
    ],
    ['OpenAI', 429, error('Quota', { code: 'insufficient_quota' }), 'blocked', 'Add credit'],
    ['OpenAI', 429, error('Request too large for m on tokens per min'), 'overflow', 'contextTokens'],
    ['OpenAI', 401, error('Incorrect API key provided', { code: 'invalid_api_key' }), 'blocked', 'Check TEST_KEY'],
    ['OpenAI', 403, error('Country, region, or territory not supported'), 'blocked', 'denied access'],
    ['OpenAI', 404, error('No such thing', { code: 'model_not_found' }), 'blocked', 'Check its id'],
    [
      'OpenAI',
      404,
      error('This model is only supported in v1/responses and not in v1/chat/completions.'),
      'blocked',
      'api: responses',
    ],
    ['OpenAI', 400, error('Too long', { code: 'context_length_exceeded' }), 'overflow', 'contextTokens'],
    ['OpenAI', 400, error('Unsupported value: 0.7', { param: 'temperature' }), 'blocked', 'remove "temperature"'],
    [
      'OpenAI',
      400,
      error("'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
      'blocked',
      'capField: max_completion_tokens',
    ],
    ['OpenAI', 400, error('max_tokens is too large: 99999', { param: 'max_tokens' }), 'blocked', 'Set maxOutputTokens'],
    ['OpenAI', 400, error('Unknown parameter', { param: 'prompt_cache_options' }), 'blocked', 'Remove promptCache'],
    ['Anthropic', 400, error('Your credit balance is too low to access the API.'), 'blocked', 'Add credit'],
    ['Anthropic', 400, error('prompt is too long: 210000 tokens > 200000 maximum'), 'overflow', '210000'],
    ['Anthropic', 529, error('Overloaded', { type: 'overloaded_error' }), 'transient', 'Overloaded'],
    ['Gemini', 200, geminiLimit, 'busy', 'your current quota'],
    ['Gemini', 429, geminiLimit, 'busy', 'your current quota'],
    ['Gemini', 400, [error('API key not valid. Please pass a valid API key.')], 'blocked', 'Check TEST_KEY'],
    [
      'Gemini',
      400,
      [error('The input token count (9) exceeds the maximum number of tokens allowed (8).')],
      'overflow',
      'prompt',
    ],
    ['Gemini', 429, geminiDaily, 'blocked', 'daily quota'],
    ['Gemini', 200, geminiDaily, 'blocked', 'daily quota'],
    ['Gemini', 429, exhausted('Your project has exceeded its monthly spending cap.'), 'blocked', 'Add credit'],
    ['Gemini', 429, exhausted('Your prepayment credits are depleted.'), 'blocked', 'Add credit'],
    ['Gemini', 429, exhausted('Resource has been exhausted (e.g. check quota).'), 'busy', 'rate limited'],
    ['Gemini', 400, [error('The input token count is 9 but model only supports up to 8.')], 'overflow', 'prompt'],
    ['LiteLLM', 429, error('Ask the AI team.', { type: 'budget_exceeded', code: '429' }), 'blocked', 'Add credit'],
    ['LiteLLM', 400, error('Budget has been exceeded! Current cost: 11, Max budget: 10'), 'blocked', 'Add credit'],
    ['LiteLLM', 429, error('crossed budget: Exceeded budget for deployment'), 'blocked', 'Add credit'],
    ['LM Studio', 400, { error: lmStudioOverflow }, 'overflow', 'contextTokens'],
    ['LM Studio', 200, `event: error\ndata: ${JSON.stringify(error(lmStudioOverflow))}\n\n`, 'overflow', 'prompt'],
    ['LM Studio', 400, { error: 'Cannot truncate prompt with n_keep (9000) >= n_ctx (4096)' }, 'overflow', '4096'],
    ['Groq', 400, error('Please reduce the length of the messages or completion.'), 'overflow', 'contextTokens'],
    ['Groq', 429, error('Rate limit reached on tokens per day (TPD). Please try again in 7m12.5s.'), 'busy', 'TPD'],
    ['xAI', 400, { code: 'invalid-argument', error: "This model's maximum prompt length is 8" }, 'overflow', 'prompt'],
    ['xAI', 429, { error: 'Your team has either used all available credits or' }, 'blocked', 'Add credit'],
    ['Moonshot', 400, error('Your request exceeded model token limit'), 'overflow', 'contextTokens'],
    ['Alibaba', 400, error('Range of input length should be [1, 98304]'), 'overflow', 'contextTokens'],
    ['MiniMax', 400, error('invalid params, context window exceeds limit'), 'overflow', 'contextTokens'],
    ['OpenRouter', 429, error('Rate limit exceeded: free-models-per-day'), 'blocked', 'daily quota'],
    ['OpenRouter', 402, error('Insufficient credits', { code: 402 }), 'blocked', 'Add credit'],
    ['OpenRouter', 402, error('Too much in flight', { code: 402 }), 'busy', 'in flight', { 'retry-after': '1' }],
    ['OpenRouter', 400, error('m is not a valid model ID'), 'blocked', 'Check its id'],
    [
      'OpenRouter',
      400,
      error('Provider returned error', { metadata: { raw: 'prompt is too long' } }),
      'overflow',
      'prompt',
    ],
    ['OpenRouter', 200, error('Rate limited upstream', { code: 429 }), 'busy', 'upstream'],
    ['OpenRouter', 200, error('Provider down', { code: 502 }), 'transient', 'Provider down'],
    ['DeepSeek', 402, error('Insufficient Balance'), 'blocked', 'Add credit'],
    ['DeepSeek', 400, error("This model's maximum context length is 65536 tokens."), 'overflow', '65536'],
    [
      'vLLM',
      400,
      { object: 'error', message: 'The prompt is longer than the maximum model length of 8.' },
      'overflow',
      'prompt',
    ],
    ['vLLM', 404, { detail: 'Not Found' }, 'blocked', 'ends in /v1'],
    ['Ollama', 404, error('model "m" not found, try pulling it first'), 'blocked', 'try pulling it'],
    ['llama.cpp', 400, error('Too many', { type: 'exceed_context_size_error' }), 'overflow', 'contextTokens'],
    [
      'llama.cpp',
      200,
      'error: {"code":400,"message":"the request exceeds the available context size"}\n\n',
      'overflow',
      'prompt',
    ],
    ['llama.cpp', 501, error('This server does not support embeddings.'), 'blocked', 'how the server was started'],
    ['llama.cpp', 503, error('Loading model'), 'transient', 'Loading model'],
    ['a gateway', 502, '<html>\n<h1>Bad Gateway</h1></html>', 'transient', 'Bad Gateway'],
    ['a gateway', 408, '', 'transient', 'HTTP 408'],
    ['a gateway', 413, '', 'overflow', 'HTTP 413'],
    ['a gateway', 400, error('Upstream does not like this'), 'blocked', 'does not like this'],
    ['a gateway', 429, '', 'blocked', 'no calls for 120 minutes', { 'retry-after': '7200' }],
    ['a web site', 200, '<!DOCTYPE html><title>Chat</title>', 'blocked', 'Check the base URL'],
  ])('%s %i %j', async (_, status, body, kind, words, headers) => {
    const { model, server } = await modelOn(() => ({ status, body, headers }), { capField: 'max_tokens' });
    expect(await ask(model)).toEqual({ fault: { kind, message: expect.stringContaining(words) }, usage: FREE });
    expect(server.requests).toHaveLength(1);
  });

  test('also when the error is the first event of a stream', async () => {
    const completion = await completionOf(stream([error('Insufficient credits', { code: 402 })], 'hang'));
    expect(completion).toMatchObject({ fault: { kind: 'blocked' }, usage: FREE });
  });

  test('also when nothing listens', async () => {
    const { model, server } = await modelOn(() => 'Hello');
    await server.close();
    expect(await ask(model)).toEqual({
      fault: { kind: 'transient', message: expect.stringMatching(/ECONNREFUSED.*server is running/) },
      usage: FREE,
    });
  });

  test('also when https is asked of a plain server', async () => {
    const { url } = await serve(() => 'Hello');
    const [model] = catalogOf({ models: [{ model: 'm', baseUrl: url.replace('http', 'https') }] }).models;
    expect(await ask(model!)).toMatchObject({
      fault: { kind: 'blocked', message: expect.stringContaining('http://') },
    });
  });
});

test('a prompt that a content policy rejects is a flawed reply, so it is not tried again', async () => {
  const body = error('Your prompt was flagged', { code: 'invalid_prompt' });
  expect(await completionOf({ status: 400, body })).toMatchObject({
    reply: { text: '', flaw: expect.stringContaining('content policy') },
    usage: FREE,
  });
});

test.each([400, 200])(
  "OpenAI's error %i for a reply that filled its cap is a cut reply, and is charged",
  async (status) => {
    const body = error('Could not finish the message because max_tokens or model output limit was reached.', {
      type: 'invalid_request_error',
    });
    expect(await completionOf({ status, body }, { maxOutputTokens: 300 })).toMatchObject({
      reply: { text: '', flaw: expect.stringMatching(/^The reply was cut off at its cap of 300 tokens/) },
      usage: { outputTokens: 300, estimated: true },
    });
  },
);

test.each([{ status: 504 }, { status: 200, body: { choices: [] } }])('%j may have been billed', async (answer) => {
  const { usage } = await completionOf(answer);
  expect(usage.estimated).toBe(true);
  expect(usage.inputTokens).toBeGreaterThan(0);
});

const date = 'Sun, 06 Nov 1994 08:49:37 GMT';
test.each<[Record<string, string>, unknown, number | undefined]>([
  [{ 'retry-after-ms': '250', 'retry-after': '9' }, '', 250],
  [{ 'retry-after': '90' }, '', 90_000],
  [{ 'retry-after': '0.5' }, '', 500],
  [{ 'retry-after': '1m30s' }, '', 90_000],
  [{ 'retry-after': 'Sun, 06 Nov 1994 08:49:47 GMT', date }, '', 10_000],
  [{ 'retry-after': 'Sunday, 06-Nov-94 08:49:47 GMT', date }, '', 10_000],
  [{ 'retry-after': 'Sun Nov  6 08:49:47 1994', date }, '', 10_000],
  [{ 'retry-after': date }, '', 0],
  [{ 'retry-after': '-1' }, '', undefined],
  [{ 'retry-after': 'soon' }, '', undefined],
  [{}, geminiLimit, 7500],
  [{}, error('Please try again in 120ms.'), 120],
])('the wait in %j %j is %s ms', (headers, body, waitMs) => {
  expect(readComplaint(body, 429, new Headers(headers)).waitMs).toBe(waitMs);
});

describe('backing off', () => {
  test.each([429, 503])('after %i holds back every model of the endpoint, and no other', async (status) => {
    const limited = await serve(() => ({ status, headers: { 'retry-after': '600' } }));
    const healthy = await serve(() => 'Hello');
    const [first, second, other] = catalogOf({
      models: [limited, limited, healthy].map(({ url }, index) => ({ model: `m${index}`, baseUrl: url })),
    }).models;
    await ask(first!);
    await expect(second!.acquire(AbortSignal.timeout(100))).rejects.toMatchObject({ name: 'TimeoutError' });
    await expect(other!.acquire(never)).resolves.toBeTypeOf('function');
  });

  test('lasts as long as the server asks, and a waiter that leaves gives its slot back', async () => {
    let answeredAt = 0;
    const script = () => ((answeredAt = performance.now()), { status: 429, headers: { 'retry-after-ms': '600' } });
    const { model } = await modelOn(script, { concurrency: 1 });
    await ask(model);
    await model.acquire(AbortSignal.timeout(10)).then(
      (release) => release(),
      () => undefined,
    );
    await model.acquire(never);
    expect(performance.now() - answeredAt).toBeGreaterThanOrEqual(600);
  });

  test('doubles for each new failure up to a limit, but not for calls that failed together', () => {
    const backoff = new Backoff();
    const sentAt = performance.now();
    for (let call = 0; call < 100; call++) backoff.strike(sentAt, undefined);
    expect(backoff.remainingMs).toBeLessThanOrEqual(250);
    for (let call = 0; call < 100; call++) backoff.strike(performance.now(), undefined);
    expect(backoff.remainingMs).toBeGreaterThan(250);
    expect(backoff.remainingMs).toBeLessThanOrEqual(30_000);
  });

  test('starts small again after a success', () => {
    const backoff = new Backoff();
    for (let call = 0; call < 10; call++) {
      backoff.strike(performance.now(), undefined);
      backoff.succeed();
    }
    expect(backoff.remainingMs).toBeLessThanOrEqual(250);
  });
});

test("searches share a model's slots, and take turns", async () => {
  const { model } = await modelOn(() => 'Hello', { concurrency: 1 });
  const order: string[] = [];
  const held = await model.acquire(never);
  const waiting = ['a', 'a', 'a', 'b'].map(async (search) => {
    const release = await model.acquire(never, search);
    order.push(search);
    release();
  });
  await sleep(20);
  expect(order).toEqual([]);
  held();
  await Promise.all(waiting);
  expect(order).toEqual(['a', 'b', 'a', 'a']);
});

test('with no limit set, 256 calls are in flight at once', async () => {
  let open!: (text: string) => void;
  const gate = new Promise<string>((resolve) => (open = resolve));
  const { model } = await modelOn(({ index }) => (index === 255 && open('Hello'), gate));
  const completions = await Promise.all(Array.from({ length: 256 }, () => model.acquire(never).then(() => ask(model))));
  expect(completions.filter((completion) => 'reply' in completion)).toHaveLength(256);
});
