import { setImmediate as tick, setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { chat } from '../../server/models/chat.ts';
import { Draft } from '../../server/models/dialect.ts';
import { receive, REPLY_LIMIT } from '../../server/models/receive.ts';
import type { Scripted } from '../support/model-server.ts';
import { ask, completionOf, counted, delta, eventsOf, finish, KEY, modelOn, say, stream } from './support.ts';

const whole = (message: object, finish_reason?: string) => ({
  status: 200,
  body: { choices: [{ message, finish_reason }] },
});
const raw = (body: string) => ({ status: 200, body });
const AB = [say('A'), say('B'), finish()];

describe('Chat Completions', () => {
  test.each<[string, Scripted, string | null]>([
    ['a stream', stream([delta({ role: 'assistant', content: null }), ...AB, counted(), '[DONE]']), null],
    ['JSON from a server that ignores stream', whole({ content: 'AB' }, 'stop'), null],
    ['JSON with no finish reason', whole({ content: 'AB', refusal: null, reasoning: 7 }), null],
    ['a stream with the wrong content type and CRLF', raw(eventsOf(AB).replaceAll('\n', '\r\n')), null],
    [
      'a stream with a mark, comments and no last blank line',
      raw(`\uFEFF\n: PROCESSING\n\n${eventsOf(AB).trim()}`),
      null,
    ],
    ['a stream that stays open after its end', stream([...AB, '[DONE]'], 'hang'), null],
    ['a stream that is reset after its finish', stream(AB, 'reset'), null],
    ['an unknown finish reason', stream([say('AB'), finish('eos')]), null],
    ['a last chunk that repeats the message', stream([say('AB'), whole({ content: 'AB' }, 'stop').body]), null],
    ['reasoning_content', stream([delta({ reasoning_content: 'x' }), delta({ reasoning_content: 'y' }), ...AB]), 'xy'],
    ['reasoning under both names', stream([delta({ reasoning: 'x', reasoning_content: 'x' }), ...AB]), 'x'],
    [
      'content in parts',
      whole({ content: [{ type: 'thinking', thinking: [{ text: 'x' }] }, { type: 'text', text: 'A' }, 'B'] }),
      'x',
    ],
  ])('reads %s', async (_, answer, reasoning) => {
    expect(await completionOf(answer)).toMatchObject({ reply: { text: 'AB', reasoning, flaw: null } });
  });

  test.each<[Scripted, string]>([
    [stream([say('function f('), finish('length')]), 'cut off'],
    [stream([delta({ reasoning: 'Hmm' }), finish('length')]), 'before the reasoning ended'],
    [stream([say('A'), finish('content_filter')]), 'content filter'],
    [stream([delta({ refusal: 'I cannot' }), delta({ refusal: ' help' }), finish()]), 'refused: I cannot help'],
    [whole({ content: null, reasoning_content: 'Hmm' }, 'stop'), 'reasoning but no answer'],
    [whole({ content: null, tool_calls: [{}] }, 'tool_calls'), 'called a tool'],
    [whole({ content: null }, 'stop'), 'empty'],
  ])('names the flaw of a reply, which is paid for (%#)', async (answer, flaw) => {
    const completion = await completionOf(answer);
    expect(completion).toMatchObject({ reply: { flaw: expect.stringContaining(flaw) } });
    expect(completion.usage.usd).toBeGreaterThan(0);
  });

  test('gives the same text however the bytes are divided', async () => {
    const pieces = fc.array(fc.string({ unit: 'binary' }));
    const property = fc.asyncProperty(pieces, fc.integer({ min: 1, max: 40 }), async (texts, size) => {
      const bytes = Buffer.from(eventsOf([...texts.map(say), finish(), '[DONE]']));
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) =>
        bytes.subarray(i * size, (i + 1) * size),
      );
      const draft = new Draft();
      await receive(new Response(ReadableStream.from(chunks)), chat, draft, () => undefined);
      expect(draft).toMatchObject({ text: texts.join(''), finish: 'stop' });
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

describe('a reply that does not finish', () => {
  test.each<[string, Scripted, object?]>([
    ['broke off', stream([say('Half')])],
    ['broke off', stream([say('Half'), '[DONE]'])],
    ['broke off', stream([say('Half'), '[DONE]'], 'hang')],
    ['insufficient_system_resource', stream([say('Half'), finish('insufficient_system_resource')])],
    ['abort', stream([say('Half'), finish('abort')])],
    ['lost the connection', stream([say('Half')], 'reset')],
    ['garbled', stream([say('Half'), '{"choices":[{"del', ...AB])],
    ['garbled', raw('{"choices":[{"message":{"content":"Half')],
    ['raise stallSeconds', stream([say('Half')], 'hang'), { stallSeconds: 0.1 }],
    [
      'Provider disconnected',
      stream([say('Half'), { ...finish('error'), error: { code: 502, message: 'Provider disconnected' } }]),
    ],
  ])('is a transient fault with estimated usage: %s (%#)', async (cause, answer, settings) => {
    const completion = await completionOf(answer, settings);
    expect(completion).toMatchObject({
      fault: { kind: 'transient', message: expect.stringContaining(cause) },
      usage: { estimated: true },
    });
    expect(Math.min(completion.usage.inputTokens, completion.usage.outputTokens)).toBeGreaterThan(0);
  });

  test('a server that never answers meets firstTokenSeconds', async () => {
    expect(await completionOf(() => undefined, { firstTokenSeconds: 0.1 })).toMatchObject({
      fault: { kind: 'transient', message: expect.stringContaining('raise firstTokenSeconds') },
    });
  });

  test('thinking in silence is not a stall', async () => {
    const completion = await completionOf({ text: 'AB', delayMs: 200 }, { stallSeconds: 0.05 });
    expect(completion).toMatchObject({ reply: { text: 'AB' } });
  });

  test('a server that only keeps the line open meets timeoutSeconds', async () => {
    const drip: Scripted = async (response) => {
      for (; !response.destroyed; await sleep(10)) response.write(': PROCESSING\n\n');
    };
    expect(await completionOf(drip, { timeoutSeconds: 0.2 })).toMatchObject({
      fault: { kind: 'transient', message: expect.stringContaining('raise timeoutSeconds') },
    });
  });

  test.each([
    ['stream', 200, eventsOf([say('x'.repeat(2 ** 16))]), { reply: { flaw: 'The reply was too long to keep' } }],
    ['line', 200, 'x'.repeat(2 ** 20), { reply: { flaw: 'The reply was too long to keep' } }],
    ['error', 500, 'x'.repeat(2 ** 16), { fault: { kind: 'transient' } }],
  ])('an endless %s is dropped', async (_, status, chunk, expected) => {
    const completion = await completionOf(async (response) => {
      for (response.writeHead(status); !response.destroyed; await tick()) {
        await new Promise((resolve) => response.write(chunk, resolve));
      }
    });
    expect(completion).toMatchObject(expected);
    expect(JSON.stringify(completion).length).toBeLessThan(REPLY_LIMIT + 1000);
  });
});

describe('Responses', () => {
  const settings = { api: 'responses' };
  const usage = { input_tokens: 100, output_tokens: 10, input_tokens_details: { cached_tokens: 50 } };
  const output = [
    { type: 'reasoning', summary: [{ type: 'summary_text', text: 'Hmm' }] },
    { type: 'message', content: [{ type: 'output_text', text: 'AB' }] },
  ];
  const start = [
    { type: 'response.created', response: { status: 'in_progress', output: [], error: null } },
    { type: 'response.reasoning_summary_text.delta', delta: 'Hmm' },
    { type: 'response.output_text.delta', delta: 'A' },
    { type: 'response.output_text.delta', delta: 'B' },
  ];
  const ending = (status: string, fields: object) =>
    stream([...start, { type: `response.${status}`, response: { status, usage, ...fields } }]);

  test.each<[string, Scripted]>([
    ['a stream', ending('completed', { output })],
    ['a stream whose last event holds no output', ending('completed', { output: [] })],
    ['plain JSON', { status: 200, body: { status: 'completed', output, usage, error: null } }],
  ])('reads %s', async (_, answer) => {
    const { model, server } = await modelOn(() => answer, {
      ...settings,
      prices: { input: 2, cachedInput: 1, output: 5 },
    });
    expect(await ask(model)).toEqual({
      reply: { text: 'AB', reasoning: 'Hmm', flaw: null },
      usage: { inputTokens: 100, outputTokens: 10, usd: 200 / 1e6, estimated: false },
    });
    expect(server.requests[0]!.path).toBe('/v1/responses');
    expect(Object.keys(server.requests[0]!.body)).toEqual(['model', 'input', 'stream']);
  });

  test.each<[Scripted, object]>([
    [
      ending('incomplete', { incomplete_details: { reason: 'max_output_tokens' } }),
      { reply: { flaw: expect.stringContaining('cut off') } },
    ],
    [
      ending('completed', { output: [{ type: 'message', content: [{ refusal: 'No' }] }] }),
      { reply: { flaw: 'The model refused: No' } },
    ],
    [
      ending('failed', { error: { code: 'server_error', message: 'Oops' } }),
      { fault: { kind: 'transient' }, usage: { inputTokens: 100 } },
    ],
    [stream([{ type: 'error', code: 'rate_limit_exceeded', message: 'Slow' }]), { fault: { kind: 'busy' } }],
    [stream([{ type: 'error', error: { type: 'insufficient_quota' } }]), { fault: { kind: 'blocked' } }],
    [stream(start), { fault: { kind: 'transient' }, usage: { estimated: true } }],
  ])('tells its endings apart (%#)', async (answer, expected) => {
    expect(await completionOf(answer, settings)).toMatchObject(expected);
  });
});

describe('text from a server', () => {
  test('loses a key, even one that is spread over chunks, and what a database cannot store', async () => {
    const halves = [KEY.slice(0, 9), KEY.slice(9)];
    const events = [...halves.map((half) => delta({ content: half, reasoning: half })), say(' \0\uD83D'), finish()];
    expect(await completionOf(stream(events))).toMatchObject({
      reply: { text: '[redacted] \uFFFD\uFFFD', reasoning: '[redacted]' },
    });
  });

  test.each<Scripted>([
    { status: 401, body: { error: { message: `Incorrect API key provided: ${KEY}` } } },
    { status: 500, body: `${'x'.repeat(470)} ${KEY}` },
    { status: 404, body: `No route for ?key=${encodeURIComponent(KEY)}` },
    { status: 502, body: 'No answer from http://me:sk-test-other@127.0.0.1/v1' },
    raw(`{"echo":"${KEY.replace('/', '\\/')}`),
    stream([delta({ refusal: KEY }), finish()]),
  ])('loses a key in a message (%#)', async (answer) => {
    const shown = JSON.stringify(await completionOf(answer));
    expect(shown).toContain('[redacted]');
    expect(shown).not.toContain('sk-test');
  });

  test('keeps a word that merely stands in for a key', async () => {
    const completion = await completionOf('const EMPTY = 0;', { apiKeyEnv: undefined, apiKey: 'EMPTY' });
    expect(completion).toMatchObject({ reply: { text: 'const EMPTY = 0;' } });
  });

  test('of any shape gives a completion with sound usage', async () => {
    const key = fc.constantFrom(
      'choices',
      'delta',
      'message',
      'content',
      'usage',
      'error',
      'finish_reason',
      'prompt_tokens',
      '__proto__',
    );
    let answer: Scripted;
    const { model } = await modelOn(() => answer);
    const values = fc.anything({ key, maxDepth: 4 });
    const property = fc.asyncProperty(values, fc.boolean(), async (value, streams) => {
      answer = streams ? stream([value, finish()]) : { status: 200, body: value };
      const { usage } = await ask(model);
      expect([usage.inputTokens, usage.outputTokens].every((count) => Number.isInteger(count) && count >= 0)).toBe(
        true,
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});
