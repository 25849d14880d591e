import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { estimatePromptTokens, estimateTokens, tokenCeiling } from '../../server/models/tokens.ts';
import { ask, completionOf, counted, finish, modelOn, say, stream } from './support.ts';

const prices = { input: 10, cachedInput: 1, cacheWrite: 20, output: 100 };
const upstream = { upstream_inference_cost: 0.25 };
const usageOf = async (events: unknown[], settings: object = { prices }) =>
  (await completionOf(stream(events), settings)).usage;

test.each<[string, object, number, number]>([
  ['plain counts', {}, 10, 2000],
  ['reasoning within the output', { completion_tokens_details: { reasoning_tokens: 8 }, total_tokens: 110 }, 10, 2000],
  ['thinking in the total alone', { total_tokens: 150 }, 50, 6000],
  ['cache reads and writes', { prompt_tokens_details: { cached_tokens: 50, cache_write_tokens: 20 } }, 10, 1750],
  ["DeepSeek's cache hits", { prompt_cache_hit_tokens: 100 }, 10, 1100],
  ['more hits than tokens', { prompt_cache_hit_tokens: 900 }, 10, 1100],
  ['empty details', { prompt_tokens_details: null, cost: 'free' }, 10, 2000],
  ['a cost from the provider', { cost: 0.5 }, 10, 500_000],
  ["the user's own key at OpenRouter", { cost: 0, is_byok: true, cost_details: upstream }, 10, 250_000],
  ['a fee on top of that', { cost: 0.125, is_byok: true, cost_details: upstream }, 10, 375_000],
  ["OpenRouter's key, whose cost is the whole", { cost: 0.25, is_byok: false, cost_details: upstream }, 10, 250_000],
  ['no word of whose key it is', { cost: 0.25, cost_details: upstream }, 10, 250_000],
  ["the user's own key and no cost for it", { cost: 0, is_byok: true, cost_details: null }, 10, 2000],
])('usage with %s', async (_, reported, outputTokens, microdollars) => {
  expect(await usageOf([say('A'), finish(), counted(reported)])).toEqual({
    inputTokens: 100,
    outputTokens,
    usd: microdollars / 1e6,
    estimated: false,
  });
});

test('the last usage that is not null counts, wherever it is attached', async () => {
  const events = [
    counted({ completion_tokens: 1 }),
    say('A'),
    { ...counted(), ...finish() },
    { choices: [], usage: null },
  ];
  expect(await usageOf(events)).toMatchObject({ outputTokens: 10, estimated: false });
});

test.each([
  undefined,
  {},
  { prompt_tokens: 0, completion_tokens: 0, cost: 0 },
  { prompt_tokens: 9 },
  { prompt_tokens: -1 },
])('usage of %j is estimated, and never zero', async (usage) => {
  const { inputTokens, outputTokens, usd, estimated } = await usageOf([say('Some words'), { ...finish(), usage }]);
  expect(estimated).toBe(true);
  expect(Math.min(inputTokens, outputTokens, usd!)).toBeGreaterThan(0);
});

test('a count from the middle of a cut stream is only a floor', async () => {
  const usage = await usageOf([counted({ completion_tokens: 1 }), say('word '.repeat(50))]);
  expect(usage).toMatchObject({ inputTokens: 100, estimated: true });
  expect(usage.outputTokens).toBeGreaterThanOrEqual(50);
});

test('an estimate stays within the cap, and fills it when the reply was cut off', async () => {
  const settings = { maxOutputTokens: 20 };
  expect(await usageOf([say('word '.repeat(50)), finish()], settings)).toMatchObject({ outputTokens: 20 });
  expect(await usageOf([finish('length')], settings)).toMatchObject({ outputTokens: 20 });
});

test('the price of a call assumes the highest rate, and is unknown without prices', async () => {
  expect((await modelOn(() => 'A', { prices })).model.price(100, 10)).toBe(3000 / 1e6);
  const { model } = await modelOn(() => 'A', { prices: undefined });
  expect([model.price(100, 10), (await ask(model)).usage.usd]).toEqual([null, null]);
});

test('a prompt that the server cut, as Ollama does, draws a warning', async () => {
  const { model } = await modelOn(({ text }) => ({
    text: 'A',
    usage: { prompt_tokens: text.length / 5 > 4096 ? 2048 : Math.ceil(text.length / 5), completion_tokens: 1 },
  }));
  const warningAt = async (words: number) =>
    (await ask(model, { messages: [{ role: 'user', parts: ['word '.repeat(words)] }] })).warning;
  expect(await warningAt(4000)).toBeUndefined();
  expect(await warningAt(4200)).toContain('OLLAMA_CONTEXT_LENGTH');
});

test('a cap that the server ignored draws a warning', async () => {
  const answer = stream([say('A'), finish(), counted({ completion_tokens: 500 })]);
  expect((await completionOf(answer, { maxOutputTokens: 100 })).warning).toContain('capField');
});

describe('token counts', () => {
  // Each count is for 100 repeats, by the tokenizer of SmolLM2 or of GPT-2, whichever made more.
  test.each([
    ['for (const bin of bins) {\n  if (bin.room >= item) return bin;\n}\n', 2400],
    ['[0.7071067811865476, 0.13397459621556135],\n', 4200],
    ['q3Zx9KpLw7VbN2mRtY8u+fHs/JdGc4Ae', 3101],
    ['xqzvkwjfhpgbmdlrtnsycuaoie', 1800],
    ['找到半径之和最大的圆堆积。', 2500],
  ])('the ceiling for %j is above %i, and within three times that', (text, tokens) => {
    const ceiling = tokenCeiling([{ role: 'user', parts: [text.repeat(100)] }]);
    expect(ceiling).toBeGreaterThan(tokens);
    expect(ceiling).toBeLessThan(3 * tokens);
  });

  test('the ceiling is never below the estimate, nor much above the size in bytes', () => {
    const texts = fc.array(fc.oneof(fc.string({ unit: 'grapheme' }), fc.string(), fc.lorem()), { minLength: 1 });
    const property = fc.property(texts, (parts) => {
      const messages = [{ role: 'user' as const, parts }];
      expect(tokenCeiling(messages)).toBeGreaterThan(estimatePromptTokens(messages));
      expect(tokenCeiling(messages)).toBeLessThan(1.5 * Buffer.byteLength(parts.join('\n\n')) + 100);
    });
    fc.assert(property, { seed: 1 });
  });

  test('numbers cost more than prose of the same length', () => {
    expect(estimateTokens('')).toBe(0);
    expect(estimateTokens('0.12345678, '.repeat(50))).toBeGreaterThan(2 * estimateTokens('plain words '.repeat(50)));
  });
});
