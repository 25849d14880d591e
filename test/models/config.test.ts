import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Refusal } from '../../server/errors.ts';
import { providerNames } from '../../server/models/providers.ts';
import { readModelConfig } from '../../server/models/config.ts';
import { configOf, KEY } from './support.ts';

const LOCAL = 'http://127.0.0.1:8080/v1';
const addressOf = (entry: object, env: Record<string, string>) =>
  configOf({ models: [{ model: 'm', ...entry }] }, env).models[0]!.address;

describe('the default model', () => {
  test('needs a name, and says so when only a key is set', () => {
    expect(configOf('')).toMatchObject({ models: [], notes: [] });
    expect(configOf('models:\n', { OPENAI_API_KEY: KEY, RAMIFY_MODEL: ' ' })).toMatchObject({
      models: [],
      notes: [expect.stringContaining('Set RAMIFY_MODEL')],
    });
  });

  test('is at OpenAI unless a base URL is set, which needs no key', () => {
    expect(configOf('', { RAMIFY_MODEL: 'm', OPENAI_API_KEY: `${KEY}\r\n` }).models).toMatchObject([
      {
        name: 'm',
        capField: 'max_completion_tokens',
        address: { url: 'https://api.openai.com/v1', headers: { authorization: `Bearer ${KEY}` } },
      },
    ]);
    const { address } = configOf('', { RAMIFY_MODEL: 'm', OPENAI_BASE_URL: LOCAL }).models[0]!;
    expect([address.url, address.headers]).toEqual([LOCAL, {}]);
    expect(() => configOf('', { RAMIFY_MODEL: 'm' })).toThrow('OPENAI_API_KEY is not set');
  });

  test('comes before those of the file, unless the file lists it', () => {
    const names = (RAMIFY_MODEL: string) =>
      configOf({ models: [{ name: 'a', model: 'id' }] }, { RAMIFY_MODEL, OPENAI_BASE_URL: LOCAL }).models.map(
        (m) => m.name,
      );
    expect([names('b'), names('a'), names('id')]).toEqual([['b', 'a'], ['a'], ['a']]);
  });
});

describe('a key goes only where it was paired', () => {
  const env = { OPENAI_API_KEY: KEY, OPENAI_ORG_ID: 'org-1', ANTHROPIC_API_KEY: 'anthropic-key' };

  test.each([
    { baseUrl: LOCAL },
    { provider: 'ollama' },
    { provider: 'openai', baseUrl: LOCAL },
    { provider: 'anthropic', baseUrl: LOCAL },
    { baseUrl: 'http://api.openai.com/v1' },
    { baseUrl: 'https://api.openai.com.example/v1' },
  ])('not to %j', (entry) => {
    expect(addressOf(entry, env).headers).toEqual({});
  });

  test('each provider gets its own', () => {
    expect(addressOf({ provider: 'anthropic' }, env).headers).toEqual({ authorization: 'Bearer anthropic-key' });
    expect(addressOf({ provider: 'openai' }, env).headers).toEqual({
      authorization: `Bearer ${KEY}`,
      'openai-organization': 'org-1',
    });
    expect(() => addressOf({ provider: 'deepseek' }, env)).toThrow('DEEPSEEK_API_KEY is not set');
  });

  test('OPENAI_BASE_URL takes OPENAI_API_KEY away from OpenAI', () => {
    const moved = { ...env, OPENAI_BASE_URL: `${LOCAL}/` };
    expect(addressOf({}, moved)).toMatchObject({ url: LOCAL, keySource: 'OPENAI_API_KEY' });
    expect(addressOf({ baseUrl: 'http://127.0.0.1:8080/other/v1' }, moved).headers).toEqual({});
    expect(() => addressOf({ provider: 'openai' }, moved)).toThrow('belongs to OPENAI_BASE_URL');
  });

  test.each([{ apiKeyEnv: 'OPENAI_API_KEY' }, { apiKey: '${OPENAI_API_KEY}' }])('or where %j names it', (entry) => {
    expect(addressOf({ baseUrl: LOCAL, ...entry }, env)).toMatchObject({ keySource: 'OPENAI_API_KEY', secrets: [KEY] });
  });
});

describe('the file', () => {
  const text = '# café\r\nmodels:\r\n  - model: é\r\n    provider: ollama\r\n';

  test.each([
    ['UTF-8 with a mark', Buffer.from(`\uFEFF${text}`)],
    ['UTF-16LE', Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['UTF-16LE without a mark', Buffer.from(text, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
  ])('may be saved as %s', (_, bytes) => {
    expect(configOf(bytes).models).toMatchObject([{ name: 'é', weight: 1, api: 'chat' }]);
  });

  test('may share settings through anchors', () => {
    const { models } = configOf('models:\n  - &a { model: a, provider: vllm, weight: 3 }\n  - { <<: *a, model: b }');
    expect(models[1]).toMatchObject({ name: 'b', weight: 3 });
  });

  test.each([`${LOCAL}/`, `${LOCAL}/chat/completions`, 'http://${PLACE}/v1'])(
    'may give the base URL as %s',
    (baseUrl) => {
      expect(addressOf({ baseUrl }, { PLACE: '127.0.0.1:8080' }).url).toBe(LOCAL);
    },
  );

  test('must exist if it was named', () => {
    expect(() => readModelConfig({ file: 'absent.yaml', env: {} })).toThrow(/Cannot read .*absent\.yaml/);
  });

  test.each([
    [`models:\n  - model: m\n    apiKey: ${KEY}: x`, 'line 3'],
    ['models: []\nmodels: []', 'line 2'],
    ['models: *absent', 'alias'],
    ['model: m', 'Did you mean "models"?'],
    ['models: { fast: { model: m } }', 'give a list'],
    ['__proto__: { models: [] }', 'unknown key'],
    [{ models: [{ model: 'a' }, { model: 'b', name: 'a' }] }, 'two models are called "a"'],
    ...(
      [
        [{ baseURL: LOCAL }, 'models[0]: unknown key "baseURL". Did you mean "baseUrl"?'],
        [{ temperature: 1 }, 'unknown key "temperature"'],
        [{ name: 'external' }, '"external" is kept'],
        [{ provider: 'olama' }, 'ollama'],
        [{ baseUrl: `user:${KEY}@localhost:8080` }, 'not an http:// or https:// address'],
        [{ apiKeyEnv: KEY }, 'not its value'],
        [{ apiKeyEnv: 'ABSENT' }, 'ABSENT is not set'],
        [{ apiKey: '${constructor}' }, 'constructor is not set'],
        [{ apiKey: `${KEY}\u200B` }, 'Copy the key again'],
        [{ apiKey: KEY, apiKeyEnv: 'KEY' }, 'not both'],
        [{ headers: { 'api-key': `${KEY}\nx: y` } }, 'HTTP does not allow'],
        [{ parameters: { max_tokens: 5 } }, 'set maxOutputTokens'],
        [{ parameters: { n: 2 } }, 'one reply'],
        [{ prices: { input: 1 } }, 'prices.output: missing'],
        [{ concurrency: 0 }, 'concurrency'],
        [{ contextTokens: 100, maxOutputTokens: 100 }, 'room for the prompt'],
      ] as [object, string][]
    ).map(([entry, message]): [object, string] => [{ models: [{ model: 'm', ...entry }] }, message]),
  ])('is refused with the cause and without the key: %j', (content, message) => {
    const read = () => configOf(content, { OPENAI_BASE_URL: LOCAL });
    expect(read).toThrow(Refusal);
    expect(read).toThrow(message);
    expect(read).not.toThrow(KEY);
  });

  test('is read or refused, whatever it holds', () => {
    const pieces = [
      'models:',
      '\n',
      '  ',
      '- ',
      'model: m',
      'baseUrl: ',
      'http://a:%@b',
      '${',
      '}',
      '[',
      '*a',
      '&a ',
      '<<: ',
    ];
    const texts = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string()), { maxLength: 12 });
    const property = fc.property(texts, (parts) => {
      try {
        return Array.isArray(configOf(parts.join('')).models);
      } catch (error) {
        return error instanceof Refusal;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

test('the example file and every snippet in the manual are valid', () => {
  const manual = readFileSync('docs/models.md', 'utf8');
  const example = readFileSync('ramify.example.yaml', 'utf8');
  const snippets = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map((match) => match[1]!);
  const env = Object.fromEntries(((manual + example).match(/\b\w+_API_KEY/g) ?? []).map((name) => [name, KEY]));
  for (const snippet of snippets) configOf(snippet, env);
  for (const name of providerNames) expect(snippets.join('')).toContain(`provider: ${name}`);

  expect(configOf(example, env).models).toHaveLength(1);
  expect(configOf(example.replace(/^( *)# (?= *(- )?[a-z]\w*:( |$))/gm, '$1'), env)).toMatchObject({
    models: { length: 3 },
    embeddings: {},
    research: {},
  });
});
