import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { json } from 'node:stream/consumers';
import { getRequestListener } from '@hono/node-server';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, onTestFinished } from 'vitest';
import { createApp } from '../../server/api/app.ts';
import { listen } from '../../server/listen.ts';
import { httpTo, startService, until } from '../support/service.ts';

export const guessing = (value) => `// EVOLVE-BLOCK-START\nexport const guess = () => ${value};\n// EVOLVE-BLOCK-END\n`;

export const fenced = (code) => `\`\`\`ts\n${code}\`\`\``;

/** A problem whose score is the program's guess, up to a million. */
export function problemFiles(name, changes = {}) {
  return {
    'problem.yaml': `name: ${name}\ndescription: Guess a large number.\n`,
    'seed.ts': guessing(1),
    'evaluate.ts': `export function evaluate(program) {
  const guess = program.guess();
  if (typeof guess === 'string') return { invalid: guess };
  if (!(guess >= 0 && guess <= 1e6)) return { invalid: 'Guess from 0 to a million.' };
  return { score: guess, metrics: { half: guess / 2 }, feedback: 'Guessed ' + guess };
}
`,
    ...changes,
  };
}

/** A script for the model server whose every reply beats the one before. */
export const everBetter = ({ index }) => fenced(guessing(index + 2));

/** A search that calls the model for every candidate, one at a time. */
export const request = (more = {}) => ({
  problem: 'guess',
  strategy: 'best-of-n',
  concurrency: 1,
  budget: { candidates: 2 },
  ...more,
});

/** A search that waits for replies from outside, and so stays as it is until the test moves it. */
export async function waiting(api, more = {}) {
  const { id } = await api.client.start(request({ models: ['external'], budget: { candidates: 50 }, ...more }));
  await until(async () => (await api.client.search(id)).best);
  return id;
}

/** Answers its next prompt, and returns that prompt. */
export async function answer(api, search, guess) {
  const { body } = await api.post('/external/prompts', { search, wait: 60 });
  expect((await api.post(`/external/prompts/${body.lease}`, { reply: fenced(guessing(guess)) })).status).toBe(204);
  return body.messages.map(({ content }) => content).join('\n');
}

export const bestReaches = (api, id, score) => until(async () => (await api.client.search(id)).best?.score === score);

export const historyOf = async (api, id, type) =>
  (await api.all(`/searches/${id}/history`)).filter((each) => each.type === type);

export function operationsOf(document) {
  return Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      method: method.toUpperCase(),
      path: path.replace('/api/v1', ''),
    })),
  );
}

/** Fails a reply whose status, media type or fields the OpenAPI document does not describe. */
function conformityTo(document) {
  const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(
    { components: document.components },
    'api',
  );
  const operations = operationsOf(document);
  const validators = new Map();
  return (method, address, { status, headers, body }) => {
    const fits = ({ path }) => new RegExp(`^${path.replace(/\{\w+\}/g, '[^/?]+')}(\\?|$)`).test(address);
    const operation = operations.find((each) => each.method === method && fits(each));
    if (!operation) return;
    const described = operation.responses[status < 400 ? status : 'default'];
    const type = headers.get('content-type')?.split(';')[0];
    const where = `${method} ${address} answered ${status} ${type}`;
    expect(described, where).toBeDefined();
    if (status === 204) return;
    expect(Object.keys(described.content), where).toContain(type);
    if (!type.endsWith('json')) return;
    const schema = JSON.stringify(described.content[type].schema).replaceAll('"#/', '"api#/');
    if (!validators.has(schema))
      validators.set(schema, ajv.compile({ ...JSON.parse(schema), unevaluatedProperties: false }));
    const validate = validators.get(schema);
    expect(validate(body) ? [] : validate.errors, where).toEqual([]);
  };
}

/** The service, with every reply to `send`, `get`, `post` and `remove` held against its OpenAPI document. */
export async function startApi(environment = {}) {
  const service = await startService(environment);
  const { body: document } = await service.get('/openapi.json');
  const conform = conformityTo(document);
  function as(token) {
    const http = httpTo(service.url, token);
    async function send(method, path, body = undefined, headers = {}) {
      const reply = await http.send(method, path, body, headers);
      conform(method, path, reply);
      return reply;
    }
    return {
      ...http,
      send,
      get: (path, headers = {}) => send('GET', path, undefined, headers),
      post: (path, body = undefined, headers = {}) => send('POST', path, body, headers),
      remove: (path) => send('DELETE', path),
    };
  }
  return { ...service, ...as(environment.RAMIFY_TOKEN), as, document };
}

/** The same service on another port, with other settings, for the length of a test. */
export async function withSettings({ inside }, changes) {
  const listener = await listen({ host: '127.0.0.1', port: 0 });
  const app = createApp({ ...inside, config: { ...inside.config, ...changes } });
  listener.serve(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  onTestFinished(() => listener.close());
  return httpTo(listener.url);
}

/** For headers that fetch will not send as they are given. `write` sends the body. */
export async function sendRaw({ url }, method, path, headers, write = (outgoing) => outgoing.end()) {
  const outgoing = httpRequest(`${url}/api/v1${path}`, { method, headers, agent: false });
  write(outgoing);
  const [incoming] = await once(outgoing, 'response');
  const body = await json(incoming);
  outgoing.on('error', () => {}).destroy();
  return { status: incoming.statusCode, headers: new Headers(incoming.headers), body };
}

export function expectRefusal({ status, headers, body }, expected, detail) {
  expect({ status, detail: body.detail }).toEqual({ status: expected, detail: expect.stringMatching(detail) });
  expect(headers.get('content-type')).toBe('application/problem+json');
  expect(body).toMatchObject({ type: 'about:blank', title: expect.any(String), status });
}
