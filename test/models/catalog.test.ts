import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Catalog } from '../../server/models/catalog.ts';
import { pricesOf } from '../../server/models/listing.ts';
import { providerNames, providers } from '../../server/models/providers.ts';
import { makeCertificate } from '../support/certificate.ts';
import { ask, catalogOf, configOf, counted, finish, KEY, modelOn, say, serve, stream } from './support.ts';

const folder = mkdtempSync(join(tmpdir(), 'ramify-catalog-'));
afterAll(() => rmSync(folder, { recursive: true }));

describe('the table of prices', () => {
  const settingsOf = (entry) => configOf({ models: [{ apiKey: KEY, ...entry }] }).models[0]!;

  test.each(providerNames.filter((name) => providers[name].example))('knows the example for %s', (provider) => {
    const settings = settingsOf({ provider, model: providers[provider].example });
    expect(pricesOf(settings)!.output).toBeGreaterThan(0);
    expect(settings.contextTokens).toBeGreaterThan(100_000);
  });

  test('goes by the address, and gives way to the settings', () => {
    const model = 'gpt-5.4';
    const fromEnvironment = configOf({}, { RAMIFY_MODEL: model, OPENAI_API_KEY: KEY }).models[0]!;
    expect(pricesOf(fromEnvironment)).toMatchObject({ input: 2.5, cachedInput: 0.25, output: 15 });
    expect(pricesOf(settingsOf({ model, baseUrl: 'https://mine.openai.azure.com/openai/v1' }))).toBeDefined();
    expect(pricesOf(settingsOf({ model, provider: 'ollama' }))).toBeUndefined();
    expect(pricesOf(settingsOf({ model: 'unheard-of' }))).toBeUndefined();
    const own = settingsOf({ model, prices: { input: 1, output: 2 }, contextTokens: 5000 });
    expect([pricesOf(own), own.contextTokens]).toEqual([{ input: 1, output: 2 }, 5000]);
  });

  test('charges a long prompt, a service tier and a peak hour at their own rates', async () => {
    const long = stream([say('Hi'), finish(), counted({ prompt_tokens: 1e6, completion_tokens: 1e6 })]);
    const { model } = await modelOn(() => long, { provider: 'openai', model: 'gpt-5.4', prices: undefined });
    expect((await ask(model)).usage.usd).toBe(5 + 22.5);
    expect(pricesOf(settingsOf({ model: 'gpt-5.4', parameters: { service_tier: 'priority' } }))!.output).toBe(30);

    onTestFinished(() => void vi.useRealTimers());
    const deepseek = settingsOf({ provider: 'deepseek', model: 'deepseek-flash' });
    const at = (hour) => (vi.setSystemTime(`2026-12-01T${hour}:00:00Z`), pricesOf(deepseek)!.output);
    expect(at('02')).toBe(2 * at('12'));
  });
});

describe('what is set in the app', () => {
  function open(name, settings = {}) {
    const catalog = new Catalog(configOf(settings), join(folder, name), {});
    onTestFinished(() => catalog.close());
    return catalog;
  }

  test('outlasts a restart, but a key stays behind when ramify.yaml moves its model', async () => {
    const [first, second] = [await serve(() => 'Hi'), await serve(() => 'Hi')];
    const at = ({ url }) => ({ models: [{ model: 'm', baseUrl: url }] });
    const catalog = open('restart.json', at(first));
    catalog.saveKey('m', KEY);
    catalog.save({ model: 'added', baseUrl: first.url, api: 'chat' }, '${KEY}');
    for (const model of open('restart.json', at(first)).models) await ask(model);
    await ask(open('restart.json', at(second)).model('m'));
    const keys = [...first.requests, ...second.requests].map(({ headers }) => headers.authorization);
    expect(keys).toEqual([`Bearer ${KEY}`, 'Bearer ${KEY}', undefined]);
  });

  test('reaches a search that already holds the model', async () => {
    const catalog = open('held.json');
    const held = catalog.model('m');
    catalog.save({ model: 'm', baseUrl: (await serve(() => 'Hi')).url, api: 'chat' });
    expect(await ask(held)).toMatchObject({ reply: { text: 'Hi' } });
    catalog.forget('m');
    expect(await ask(held)).toMatchObject({ fault: { kind: 'blocked' } });
  });

  test('is refused when damaged, with no word of what it holds', () => {
    writeFileSync(join(folder, 'damaged.json'), `{"keys": [{"apiKey": ${KEY}`);
    expect(() => open('damaged.json')).toThrow(/^Cannot read \S+damaged.json: it is damaged(?![^]*sk-test)/);
  });
});

describe('the network', () => {
  const { certFile, cert, key } = makeCertificate(folder);

  async function listening(server) {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    return server.address().port;
  }

  /** The proxy leads every tunnel to the one model server. */
  async function proxied() {
    const port = await listening(
      createSecureServer({ cert, key }, (_, response) => stream([say('Hi'), finish()])(response)),
    );
    const tunnels: string[] = [];
    const proxy = createServer().on('connect', ({ url, headers }, socket) => {
      tunnels.push(url!);
      if (headers['proxy-authorization'] !== `Basic ${btoa('me:secret')}`) return socket.end('HTTP/1.1 407 No\r\n\r\n');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      const onward = connect(port, '127.0.0.1');
      for (const end of [socket, onward]) end.on('error', () => {});
      socket.pipe(onward).pipe(socket);
    });
    return { port, tunnels, proxy: `127.0.0.1:${await listening(proxy)}` };
  }
  const askAt = (baseUrl, env) => ask(catalogOf({ models: [{ model: 'm', baseUrl }] }, env).models[0]!);

  test('HTTPS_PROXY and NODE_EXTRA_CA_CERTS hold when they come from .env, and loopback is direct', async () => {
    const { port, tunnels, proxy } = await proxied();
    const env = { HTTPS_PROXY: `me:secret@${proxy}`, NODE_EXTRA_CA_CERTS: certFile };
    expect(await askAt('https://model.test/v1', env)).toHaveProperty('reply');
    expect(await askAt(`https://localhost:${port}/v1`, env)).toHaveProperty('reply');
    expect(tunnels).toEqual(['model.test:443']);
    expect(await askAt(`https://localhost:${port}/v1`, {})).toMatchObject({
      fault: { message: expect.stringContaining('NODE_EXTRA_CA_CERTS') },
    });
  });

  test('a proxy that refuses is named, and NO_PROXY goes round it', async () => {
    const { tunnels, proxy } = await proxied();
    const { fault } = await askAt('https://model.test/v1', { https_proxy: `http://${proxy}/path` });
    expect(fault).toMatchObject({ kind: 'blocked', message: expect.stringContaining('refused by the proxy') });
    // Loopback, under a name that is not known as such.
    const url = (await serve(() => 'Hi')).url.replace('127.0.0.1', '0.0.0.0');
    expect(await askAt(url, { HTTP_PROXY: proxy, NO_PROXY: 'a.test, 0.0.0.0' })).toHaveProperty('reply');
    expect(tunnels).toHaveLength(1);
    expect(await askAt(url, { HTTP_PROXY: proxy })).toHaveProperty('fault');
  });

  test('a wrong setting is refused by name', () => {
    expect(() => catalogOf({}, { HTTPS_PROXY: 'ftp://proxy' })).toThrow(/^HTTPS_PROXY is not/);
    expect(() => catalogOf({}, { NODE_EXTRA_CA_CERTS: join(folder, 'absent.pem') })).toThrow(/NODE_EXTRA_CA_CERTS/);
  });
});
