import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ask, catalogOf, counted, finish, FREE, KEY, modelOn, say, serve, stream } from './support.ts';

test('a request holds only what is set', async () => {
  const { model, server } = await modelOn(() => 'Hello');
  expect(await ask(model)).toMatchObject({
    reply: { text: 'Hello', reasoning: null, flaw: null },
  });
  expect(server.requests).toMatchObject([
    { path: '/v1/chat/completions', headers: { authorization: `Bearer ${KEY}` } },
  ]);
  expect(server.requests[0]!.body).toEqual({
    model: 'm',
    messages: [
      { role: 'system', content: 'Improve programs.\n\nBe brief.' },
      { role: 'user', content: 'Here is one.' },
    ],
    stream: true,
    stream_options: { include_usage: true },
  });
});

test.each([
  ['llama.cpp', 3],
  ['another server', 1],
])('three calls to %s take %i connections', async (name, count) => {
  const sockets = new Set();
  const { model } = await modelOn(() => (response) => {
    sockets.add(response.socket);
    stream([say('Hello'), finish(), counted()])(response.setHeader('server', name));
  });
  for (let call = 0; call < 3; call++) {
    expect(await ask(model)).toMatchObject({ reply: { text: 'Hello' } });
    // A connection is free again once the event loop has turned.
    await nextTurn();
  }
  expect(sockets.size).toBe(count);
});

test('parameters go as given, and a strategy may change a temperature that is set', async () => {
  const parameters = { temperature: 0.9, thinking: { type: 'enabled', budget_tokens: 1024 }, stop: ['${END}'] };
  const { model, server } = await modelOn(() => 'Hello', { parameters });
  await ask(model);
  await ask(model, { temperature: 0 });
  expect(server.requests.map(({ body }) => body)).toMatchObject([parameters, { ...parameters, temperature: 0 }]);
});

test.each([
  [{}, 0.3],
  [{ varyTemperature: false }, undefined],
  [{ varyTemperature: false, parameters: { temperature: 0.9 } }, 0.9],
])("with %j a strategy's temperature of 0.3 goes as %s", async (settings, sent) => {
  const { model, server } = await modelOn(() => 'Hello', settings);
  expect(await ask(model, { temperature: 0.3 })).not.toHaveProperty('warning');
  expect(server.requests[0].body.temperature).toBe(sent);
});

test.each([
  { error: { message: 'Unsupported value: only the default (1) is supported.', param: 'temperature' } },
  { error: { message: '`temperature` may only be set to 1 when thinking is enabled.' } },
])('a temperature that is refused is dropped, with a warning: %j', async (body) => {
  const { model } = await modelOn((request) => ('temperature' in request.body ? { status: 400, body } : 'Hello'));
  expect(await ask(model, { temperature: 0 })).toMatchObject({ fault: { adapted: true }, usage: FREE });
  expect(await ask(model, { temperature: 0 })).toMatchObject({
    reply: { text: 'Hello' },
    warning: expect.stringContaining("refused the strategy's temperature"),
  });
  expect(await ask(model)).not.toHaveProperty('warning');
});

test("a refused temperature of the operator's own blocks the model", async () => {
  const refusal = { status: 400, body: { error: { message: 'Unsupported parameter', param: 'temperature' } } };
  const { model } = await modelOn(() => refusal, { parameters: { temperature: 0.9 } });
  await ask(model, { temperature: 0 });
  expect(await ask(model, { temperature: 0 })).toMatchObject({ fault: { kind: 'blocked' } });
});

test.each([
  [{ provider: 'openai' }, 'max_completion_tokens'],
  [{ provider: 'deepseek' }, 'max_tokens'],
  [{ provider: 'ollama' }, 'max_tokens'],
  [{}, 'max_tokens'],
  [{ provider: 'vllm', capField: 'max_completion_tokens' }, 'max_completion_tokens'],
  [{ api: 'responses' }, 'max_output_tokens'],
])('with %j the lower of two caps goes as %s', async (settings, field) => {
  const { model, server } = await modelOn(() => 'Hello', { ...settings, maxOutputTokens: 100 });
  for (const maxOutputTokens of [undefined, 50, 500]) await ask(model, { maxOutputTokens });
  const caps = server.requests.flatMap(({ body }) => Object.entries(body).filter(([name]) => name.startsWith('max_')));
  expect(caps).toEqual([100, 50, 100].map((cap) => [field, cap]));
});

test.each([
  ['key', { prompt_cache_key: 'search-1' }, undefined],
  [
    'breakpoint',
    { prompt_cache_key: 'search-1', prompt_cache_options: { mode: 'explicit' } },
    'prompt_cache_breakpoint',
  ],
  ['cache_control', {}, 'cache_control'],
])('promptCache: %s marks the start that has recurred', async (promptCache, body, mark) => {
  const { model, server } = await modelOn(() => 'Hello', { promptCache });
  const system = { role: 'system' as const, parts: ['Rules'] };
  for (const parts of [
    ['Ideas', 'Parent', 'Edit it'],
    ['Ideas', 'Parent', 'Rewrite it'],
    ['Lessons', 'Parent', 'Edit it'],
  ])
    await ask(model, { messages: [system, { role: 'user', parts }] });
  expect(server.requests[0]!.body).toMatchObject(body);
  const blocks = server.requests.map(({ body }) => body.messages.flatMap(({ content }) => content));
  if (!mark) return expect(blocks[1]).toEqual(['Rules', 'Ideas\n\nParent\n\nRewrite it']);
  expect(blocks[1].map(({ text }) => text).join('')).toBe('RulesIdeas\n\nParent\n\nRewrite it');
  const marked = blocks.map((all) => all.filter((block) => mark in block).map(({ text }) => text.trim()));
  expect(marked).toEqual([['Rules'], ['Rules', 'Parent'], ['Rules']]);
});

test("nothing in the process's environment reaches an endpoint that has no key", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID']) vi.stubEnv(`OPENAI_${name}`, KEY);
  vi.stubEnv('OPENAI_CUSTOM_HEADERS', `x-gateway: ${KEY}`);
  const { model, server } = await modelOn(() => 'Hello', { apiKeyEnv: undefined });
  await ask(model);
  expect(server.requests[0]!.headers.authorization).toBeUndefined();
  expect(JSON.stringify(server.requests)).not.toContain(KEY);
});

test('a login and a query in the base URL are sent, and never shown', async () => {
  const server = await serve(({ headers, path }) => ({
    status: 400,
    body: `${headers.authorization} ${path} p@ssword`,
  }));
  const baseUrl = `${server.url.replace('//', '//me:p%40ssword@')}?api-version=1&key=abc123xyz`;
  const completion = await ask(catalogOf({ models: [{ model: 'm', baseUrl }] }).models[0]!);
  const login = btoa('me:p@ssword');
  expect(server.requests).toMatchObject([
    { path: '/v1/chat/completions?api-version=1&key=abc123xyz', headers: { authorization: `Basic ${login}` } },
  ]);
  expect(JSON.stringify(completion)).toContain('api-version=1');
  expect(JSON.stringify(completion)).not.toMatch(new RegExp(`ssword|abc123xyz|${login}`));
});

test('a redirect is not followed', async () => {
  const other = await serve(() => 'Hello');
  const { model } = await modelOn(() => ({ status: 307, headers: { location: `${other.url}/chat/completions` } }));
  const fault = { kind: 'blocked', message: expect.stringContaining('Give the final address') };
  expect(await ask(model)).toMatchObject({ fault, usage: FREE });
  expect(other.requests).toEqual([]);
});

test.each([
  ['stream_options', 422, { detail: [{ loc: ['body', 'stream_options'], msg: 'Extra inputs are not permitted' }] }],
  ['stream_options', 400, { error: { message: 'Unrecognized request argument supplied: stream_options' } }],
  ['stream', 400, { error: { message: 'Your organization must be verified to stream this model.', param: 'stream' } }],
  [
    'max_tokens',
    400,
    { error: { message: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead." } },
  ],
])('a server that turns down %s (%i) costs one free call', async (field, status, body) => {
  const { model, server } = await modelOn((request) => (field in request.body ? { status, body } : 'Hello'), {
    maxOutputTokens: 100,
  });
  for (const completion of await Promise.all([ask(model), ask(model)])) {
    expect(completion).toMatchObject({ fault: { kind: 'transient', adapted: true }, usage: FREE });
  }
  expect(await ask(model)).toMatchObject({ reply: { text: 'Hello' } });
  expect(server.requests).toHaveLength(3);
});

test('a withdrawn request is not sent, but one already sent is seen through', async () => {
  const withdrawal = new AbortController();
  const { model, server } = await modelOn(() => (withdrawal.abort(), 'Paid for'));
  expect(await ask(model, { withdraw: withdrawal.signal })).toMatchObject({ reply: { text: 'Paid for' } });
  expect(await ask(model, { withdraw: withdrawal.signal })).toMatchObject({
    fault: { kind: 'withdrawn' },
    usage: FREE,
  });
  expect(server.requests).toHaveLength(1);
});

test('an abandoned request is dropped, and its prompt is counted', async () => {
  const abandon = new AbortController();
  let onClose!: () => void;
  const closed = new Promise<void>((resolve) => (onClose = resolve));
  const { model } = await modelOn(() => (response) => (response.on('close', onClose), abandon.abort()));
  const completion = await ask(model, { abort: abandon.signal });
  expect(completion).toMatchObject({ fault: { kind: 'withdrawn' }, usage: { estimated: true } });
  expect(completion.usage.inputTokens).toBeGreaterThan(0);
  await closed;
});
