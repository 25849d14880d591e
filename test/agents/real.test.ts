/**
 * The four agents themselves, from npm, with a new home folder, a dummy key and a scripted provider on loopback.
 * CI runs the lightest, and `npm test -- --mode slow test/agents` all of them.
 */
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdtemp, rename } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { guessing, problemFiles, request } from '../api/support.ts';
import { endAll } from '../ops/processes.ts';
import { onDisk } from '../problems/samples.ts';
import { lacksSandbox } from '../runner/support.ts';
import { lacks } from '../support/outside.ts';
import { startService } from '../support/service.ts';
import { LOGINS, SAVED_TOKEN, settingsFor, startStandIn, toolsIn, USAGE } from './stand-in.ts';
import { childOf, userAt } from './support.ts';

const AGENTS = [
  { name: 'gemini', from: '@google/gemini-cli@0.72.0', usd: null },
  { name: 'claude', from: '@anthropic-ai/claude-code@2.1.358', usd: expect.any(Number) },
  { name: 'codex', from: '@openai/codex@0.177.3', usd: null },
  { name: 'opencode', from: 'opencode-ai@1.19.5', usd: expect.closeTo(0.0044, 6) },
];
const IS_THOROUGH = process.env.MODE === 'slow';

/** Its program, which stays in the temporary folder for the next run. */
async function install(name, from) {
  const folder = join(tmpdir(), `ramify-agent-${from.replace(/\W/g, '-')}`);
  if (!existsSync(folder)) {
    const draft = await mkdtemp(`${folder}-`);
    const npm = (args, env) => promisify(execFile)('npm', [...args, '--prefix', draft], { env });
    await npm(['install', '--ignore-scripts', '--no-audit', from], process.env);
    // These put their program in place with a script, which may start it.
    if (['claude', 'opencode'].includes(name)) await npm(['rebuild'], { PATH: process.env.PATH, HOME: draft });
    await rename(draft, folder);
  }
  return join(folder, 'node_modules/.bin', name);
}

let api;
beforeAll(async () => {
  api = await startService();
  await api.post('/problems', { files: problemFiles('guess') });
});
afterAll(() => api.close());
afterEach(endAll);

describe.skipIf(lacksSandbox).each(IS_THOROUGH ? AGENTS : AGENTS.slice(0, 1))('$name', ({ name, from, usd }) => {
  let command;
  beforeAll(async () => void (command = await install(name, from).catch(console.warn)), 300_000);
  beforeEach(({ skip }) => skip(lacks(from, command)));

  async function attach(script, { hasKey = true, login = {} } = {}) {
    const provider = await startStandIn(script);
    onTestFinished(() => provider.close());
    const { env = {}, home = {} } = settingsFor(provider.url, hasKey)[name];
    const models = [{ agent: name, command }];
    // Whatever else it would fetch or report ends at the stand-in too.
    const proxies = { HTTP_PROXY: provider.url, HTTPS_PROXY: provider.url };
    const settings = { ...env, ...proxies, HOME: onDisk({ ...home, ...login }) };
    const user = await userAt(onDisk({ 'ramify.yaml': JSON.stringify({ models }) }), settings);
    await user.start('attach', '--url', api.url, '--agent', name).says(/can now work/);
    return provider;
  }
  const search = () => api.search(request({ models: [name], budget: { candidates: 1 } }));

  test('reads, edits and scores through its own tools', async () => {
    const steps = [
      ['read', 'seed.ts'],
      ['write', 'seed.ts', guessing(42)],
      ['run', '.ramify/score'],
    ];
    await attach(() => ({ steps, closing: 'Guessed higher.' }));
    const ended = await search();
    expect(ended).toMatchObject({ reason: expect.stringContaining('budget'), best: { score: 42 } });
    expect(ended.usage).toMatchObject({ calls: 1, estimatedCalls: 0, tokens: 4 * (USAGE.input + USAGE.output), usd });
    const child = await childOf(api, ended);
    expect(child.idea).toBe('Guessed higher.');
    expect(child.steps).toEqual([
      expect.stringMatching(/^(read|run): .*seed\.ts/),
      'edit: seed.ts',
      expect.stringMatching(/^run: .*\.ramify\/score/),
      'message: Guessed higher.',
    ]);
    expect(child.call.transcript[2].output).toContain('Guessed 42');
  });

  describe.runIf(IS_THOROUGH)('thoroughly', () => {
    test('answers a question with no tools, on a saved login', async () => {
      const { requests } = await attach(() => ({ steps: [], closing: 'ready' }), {
        hasKey: false,
        login: LOGINS[name],
      });
      const { items } = (await api.post(`/probes?model=${name}`)).body;
      expect(items).toMatchObject([{ ok: true, detail: expect.stringContaining('"ready"') }]);
      expect(JSON.stringify(requests.at(-1).headers)).toContain(SAVED_TOKEN);
      expect(requests.flatMap(toolsIn).join()).not.toMatch(/bash|shell|exec|write|edit|read/i);
    });

    // Gemini CLI tells a day's quota from a minute's by these.
    const details = [{ '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: [{ quotaId: 'PerDay' }] }];
    const refusal = (status, type, message) => ({ status, body: { error: { type, code: status, message, details } } });
    test.each([
      ['a wrong key', refusal(401, 'authentication_error', 'Invalid API key'), true, /no login/],
      ['no login', refusal(401, 'authentication_error', 'No API key was given'), false, /no login/],
      ['a usage limit', refusal(429, 'usage_limit_reached', 'You exceeded your daily quota'), true, /usage limit\./],
    ])('pauses its search at %s', { timeout: 300_000 }, async (_, reply, hasKey, reason) => {
      await attach(() => reply, { hasKey });
      expect(await search()).toMatchObject({
        reason: expect.stringMatching(reason),
        usage: { candidates: 0, calls: 1 },
      });
    });
  });
});
