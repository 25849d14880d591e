import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { inert } from '../../server/api/views/export.ts';
import { zip } from '../../server/problems/archive.ts';
import { startModelServer } from '../support/model-server.ts';
import { until, usingModel } from '../support/service.ts';
import {
  expectRefusal,
  fenced,
  guessing,
  operationsOf,
  problemFiles,
  request,
  sendRaw,
  startApi,
  waiting,
  withSettings,
} from './support.ts';

const MEGABYTE = 2 ** 20;
/** What PostgreSQL cannot store. */
const ODD = 'a\0b\ud800c';

let api, model;
beforeAll(async () => {
  model = await startModelServer(({ index }) =>
    index === 0
      ? { status: 500, body: { error: { message: ODD } } }
      : `${ODD}\n${fenced(guessing(`${index + 1} /* ${ODD} */`))}`,
  );
  api = await startApi(usingModel(model));
  await api.client.submit({ files: problemFiles('guess') });
});
afterAll(() => Promise.all([api.close(), model.close()]));

const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));

describe('a limit is named in the refusal', () => {
  const withFiles = (changes) => ({ files: problemFiles('large', changes) });
  const withParams = (text) => withFiles({ 'problem.yaml': `name: large\ndescription: x\nparams:\n  ${text}\n` });

  test.each([
    ['/searches', 32],
    ['/problems', 192],
  ])('of a body for %s, before it is sent', async (path, megabytes) => {
    const headers = { 'content-length': megabytes * MEGABYTE + 1 };
    const reply = await sendRaw(api, 'POST', path, headers, (outgoing) => outgoing.flushHeaders());
    expectRefusal(reply, 413, `limit of ${megabytes} MB`);
  });

  test('of a body that comes in chunks', async () => {
    const chunked = (body) =>
      sendRaw(api, 'POST', '/previews', { 'transfer-encoding': 'chunked' }, (outgoing) => outgoing.end(body));
    expect((await chunked(JSON.stringify(request({ strategy: 'model-free' })))).status).toBe(200);
    expectRefusal(await chunked(Buffer.alloc(32 * MEGABYTE + 1, ' ')), 413, /limit of 32 MB/);
  });

  test.each([
    ['64 levels of nesting', () => `${'['.repeat(100_000)}${']'.repeat(100_000)}`],
    ['5000 files', () => zip(many(5001, (index) => [`data/${index}`, '']))],
    ['240 characters', () => withFiles({ [`data/${'a'.repeat(240)}`]: '' })],
    ['2 MB', () => withFiles({ 'seed.ts': guessing(1) + ' '.repeat(2 * MEGABYTE) })],
    ['1 MB', () => withParams(`a: ${'a'.repeat(MEGABYTE)}`)],
    ['32 levels of nesting', () => withParams(`a: ${'['.repeat(40)}${']'.repeat(40)}`)],
    ['20000 values', () => withParams(`a: [${'1,'.repeat(20_001)}]`)],
    ['100 aliases', () => withParams(`a: &a [1]\n  b: [${'*a, '.repeat(101)}]`)],
  ])('of a problem: %s', async (limit, body) => {
    expectRefusal(await api.post('/problems', body()), 413, `past the limit of ${limit}\\.`);
  });

  test('of what an archive unpacks to', async () => {
    const archive = Buffer.from(zip({ 'data/large': 'x' }));
    const declare = (megabytes) => archive.writeUInt32LE(megabytes * MEGABYTE, archive.lastIndexOf('PK\x01\x02') + 24);
    declare(129);
    expectRefusal(await api.post('/problems', archive), 413, /data\/large.*limit of 128 MB/);
    declare(513);
    expectRefusal(await api.post('/problems', archive), 413, /Unpacked.*limit of 512 MB/);
  });

  test('of a program', async () => {
    const score = (body) => api.post('/problems/guess/evaluations', body);
    expectRefusal(await score({ code: ' '.repeat(2 * MEGABYTE + 1) }), 413, /limit of 2 MB/);
    expectRefusal(
      await score({ files: many(201, (index) => [`${index || 'index'}.ts`, '']) }),
      413,
      /limit of 200 files/,
    );
  });

  test('of event streams, until one is closed', async () => {
    const open = () => fetch(`${api.url}/api/v1/events`);
    const streams = [];
    while (streams.length < 500) streams.push(...(await Promise.all(Array.from({ length: 50 }, open))));
    expect(new Set(streams.map(({ status }) => status))).toEqual(new Set([200]));
    expectRefusal(await api.get('/events'), 429, /500 event streams open, which is the limit/);
    await Promise.all(streams.map(({ body }) => body.cancel()));
    await until(() => api.inside.store.journal.listenerCount('committed') < 10);
    const again = await open();
    await again.body.cancel();
    expect(again.status).toBe(200);
  });

  test('of requests in a second, until the next', async () => {
    const limited = await withSettings(api, { requestsPerSecond: 2 });
    const replies = await Promise.all(Array.from({ length: 50 }, () => limited.get('/session')));
    const refused = replies.find(({ status }) => status !== 200);
    expectRefusal(refused, 429, /limit of 2 requests a second.*RAMIFY_RATE/);
    expect(refused.headers.get('retry-after')).toBe('1');
    await until(async () => (await limited.get('/session')).status === 200);
  });
});

test('a result past its limits is cut short or refused, and says so', async () => {
  const evaluate = 'export const evaluate = (program) => ({ score: 1, ...Object(program.guess()) });';
  await api.client.submit({ files: problemFiles('echo', { 'evaluate.ts': evaluate }) });
  const returning = (value) => api.client.evaluate('echo', { code: guessing(`(${value})`) });
  expect((await returning("{ feedback: 'x'.repeat(17000) }")).feedback).toMatch(/^x{16000}… \(1000 more characters\)$/);
  expect((await returning('{ metrics: Array(201).fill(1) }')).error).toMatch(/metrics.*at most 200/);
  expect((await returning('{ cases: Array(10001).fill(1) }')).error).toMatch(/cases.*at most 10000/);
  const { logs } = await returning("Array(1000).fill().forEach(() => console.log('x'.repeat(1000)))");
  expect(logs.length).toBeLessThan(17_000);
  expect(logs.slice(-100)).toMatch(/further output is left out/);
});

describe('NUL and lone surrogates', () => {
  const cleaned = expect.stringMatching(/a\uFFFD?b\uFFFDc/);

  test('from files, an evaluator, a model and a request are stored', async () => {
    const odd = JSON.stringify(ODD);
    const files = problemFiles('odd', {
      'problem.yaml': `name: odd\ndescription: ${odd}\nparams: { ${odd}: ${odd} }\n`,
      'data/odd.txt': ODD,
      'evaluate.ts': `export function evaluate(program) {
        console.log(${odd});
        if (program.guess() === 3) throw new Error(${odd});
        return { score: program.guess(), feedback: ${odd}, metrics: { ${odd}: 1 }, picture: '<svg>' + ${odd} + '</svg>' };
      }`,
    });
    await api.client.submit({ files });
    const search = await api.search(
      request({ problem: 'odd', label: ODD, seeds: [{ code: guessing(`0 /* ${ODD} */`) }] }),
    );
    const { id } = search;
    expect(search).toMatchObject({ status: 'completed', label: cleaned, counts: { scored: 3, error: 1 } });
    expect(await api.client.candidate(`${id}-2`)).toMatchObject({
      code: cleaned,
      reply: cleaned,
      feedback: cleaned,
      logs: cleaned,
      prompt: cleaned,
    });
    expect((await api.client.candidate(`${id}-3`)).error).toEqual(cleaned);
    expect((await api.all(`/searches/${id}/calls`))[0]).toMatchObject({
      status: 'failed',
      error: expect.stringMatching(/b.c/),
    });
    expect((await api.client.replay(id)).differences).toEqual([]);
  });

  test('from steering, an outside model and a token are stored', async () => {
    const id = await waiting(api, { budget: { candidates: 1 } });
    await api.client.guide(id, ODD);
    await api.client.inject(id, { code: `throw ${JSON.stringify(ODD)}; // ${ODD}` });
    const { body } = await api.post('/external/prompts', { search: id, wait: 60 });
    await api.post(`/external/prompts/${body.lease}`, { reply: ODD });
    expect(await api.ended(id)).toMatchObject({ counts: { error: 1, unusable: 1 } });
    expect((await api.all(`/searches/${id}/history`)).map(({ type }) => type)).toContain('guidance');
    await api.post('/tokens', { name: ODD });
    expect(await api.all('/tokens')).toMatchObject([{ name: cleaned }]);
    const evaluation = { code: guessing(1), params: { [ODD]: ODD } };
    expect((await api.client.evaluate('guess', evaluation)).score).toBe(1);
  });

  test('in any address break no query', async () => {
    const odd = 'a%00b%ED%A0%80';
    const query = ['after', 'problem', 'comparison', 'searches', 'name'].map((name) => `${name}=${odd}`).join('&');
    for (const { method, path } of operationsOf(api.document)) {
      const reply = await fetch(`${api.url}/api/v1${path.replace(/\{\w+\}/g, odd)}?${query}`, { method });
      await reply.body?.cancel();
      expect(reply.status, `${method} ${path}`).toBeLessThan(500);
    }
    expect((await api.get('/health')).status).toBe(200);
  });
});

test('no text in an export starts a formula, wherever a spreadsheet splits it', () => {
  const unit = fc.constantFrom(...'=+-@＝; \t\r\n"\',a1');
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      const safe = inert(text);
      expect(safe.replaceAll("'", '')).toBe(text.replaceAll("'", ''));
      for (const cell of safe.split(/[;\t\r\n]/)) expect(cell).not.toMatch(/^[ "]*[=+\-@＝]/);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
