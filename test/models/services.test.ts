import { describe, expect, test } from 'vitest';
import { probeModel } from '../../server/models/probe.ts';
import type { Script, Scripted } from '../support/model-server.ts';
import { catalogOf, counted, delta, finish, FREE, KEY, modelOn, never, serve, stream } from './support.ts';

describe('a probe', () => {
  test.each<[Scripted, boolean, string]>([
    ['ready', true, 'It answered "ready".'],
    [{ text: 'ready', usage: null }, true, 'reports no usage'],
    [stream([delta({ reasoning: 'Hmm' }), finish('length'), counted({ completion_tokens: 30 })]), true, 'small cap'],
    ['', false, 'empty'],
    [{ status: 401 }, false, 'Check TEST_KEY'],
  ])('makes one tiny call and reports on it (%#)', async (answer, ok, words) => {
    const { model, server } = await modelOn(() => answer);
    expect(await probeModel(model)).toMatchObject({ name: 'm', ok, detail: expect.stringContaining(words) });
    expect(server.requests).toMatchObject([{ body: { max_tokens: 32 } }]);
  });

  test('passes a server that the client can adapt to, and ends at one that it cannot', async () => {
    const refusal = { status: 400, body: 'stream_options is unknown' };
    const { model } = await modelOn(({ body }) => (body.stream_options ? refusal : 'ready'));
    expect(await probeModel(model)).toMatchObject({ ok: true });
    expect(await probeModel((await modelOn(() => refusal)).model)).toMatchObject({ ok: false });
  });

  test('leaves room for a fixed allowance for thinking', async () => {
    const { model } = await modelOn(({ body }) => (Number(body.max_tokens) > 1024 ? 'ready' : { status: 400 }), {
      parameters: { thinking: { type: 'enabled', budget_tokens: 1024 } },
    });
    expect(await probeModel(model)).toMatchObject({ ok: true });
  });

  test('gives up on a silent server', async () => {
    const { model } = await modelOn(() => () => undefined);
    expect(await probeModel(model, 0.1)).toMatchObject({ ok: false, detail: expect.stringContaining('No answer') });
  });
});

describe('the embedder', () => {
  async function embedderOn(script: Script) {
    const server = await serve(script);
    const embeddings = { model: 'e', baseUrl: server.url, prices: { input: 2 }, contextTokens: 100 };
    return { server, embedder: catalogOf({ embeddings }).embedder! };
  }
  const answer = (usage?: object) => ({ status: 200, body: { data: [{ embedding: [0.25, -1] }], usage } });

  test.each([{ prompt_tokens: 5, total_tokens: 5 }, { total_tokens: 5 }])(
    'asks for floats and reads %j',
    async (usage) => {
      const { embedder, server } = await embedderOn(() => answer(usage));
      expect(await embedder.embed('code', never)).toEqual({
        vector: [0.25, -1],
        usage: { inputTokens: 5, outputTokens: 0, usd: 10 / 1e6, estimated: false },
      });
      expect(server.requests).toMatchObject([
        { path: '/v1/embeddings', body: { input: 'code', encoding_format: 'float' } },
      ]);
    },
  );

  test('sends neither an empty text nor one beyond the context', async () => {
    const { embedder, server } = await embedderOn(() => answer());
    await embedder.embed('', never);
    const { usage } = await embedder.embed('word '.repeat(1000), never);
    expect(server.requests[0]!.text).not.toBe('');
    expect(server.requests[1]!.text.split(' ').length).toBeLessThan(100);
    expect(usage.estimated).toBe(true);
  });

  test.each<[Scripted, string]>([
    [{ status: 401 }, 'blocked'],
    [{ status: 429 }, 'busy'],
    [{ status: 200, body: { data: [{ embedding: 'AAAA' }] } }, 'transient'],
  ])('reports a fault (%#)', async (scripted, kind) => {
    const { embedder } = await embedderOn(() => scripted);
    expect(await embedder.embed('code', never)).toMatchObject({ fault: { kind } });
    expect(await embedder.embed('code', AbortSignal.abort())).toMatchObject({
      fault: { kind: 'withdrawn' },
      usage: FREE,
    });
  });
});

describe('research', () => {
  async function researchOn(answer: Scripted, settings: object = {}) {
    const server = await serve(() => answer);
    const url = `${new URL(server.url).origin}?language=en`;
    return { server, research: catalogOf({ research: { url, apiKeyEnv: 'TEST_KEY', ...settings } }).research! };
  }

  test('sends the query as text and tidies what is found', async () => {
    const results = [null, { title: 'Packing', url: 'https://example.org/', content: ` Best fit ${KEY}\0` }];
    const { research, server } = await researchOn({ status: 200, body: { results } });
    expect(await research('a&format=html #b', never)).toEqual([
      { title: 'Packing', source: 'https://example.org/', text: 'Best fit [redacted]\uFFFD' },
    ]);
    expect(server.requests).toMatchObject([
      { path: '/search?language=en&q=a%26format%3Dhtml+%23b&format=json', headers: { authorization: `Bearer ${KEY}` } },
    ]);
  });

  test('says why it failed', async () => {
    await expect((await researchOn({ status: 403 })).research('q', never)).rejects.toThrow(/HTTP 403.*format=json/);
    const silent = await researchOn(() => undefined, { timeoutSeconds: 0.1 });
    await expect(silent.research('q', never)).rejects.toThrow('no answer in 0.1 s');
  });
});
