import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { LENGTHS } from '../../server/api/mcp/reply.ts';
import { loaderFlags } from '../../worker/launch.ts';
import { onDisk, under } from '../problems/samples.ts';
import { dataFolder, startService, until } from '../support/service.ts';
import { fenced, guessing, problemFiles } from './support.ts';

const TOKEN = 'the-operators-long-secret';
const COMMAND = join(import.meta.dirname, '../../server/cli/ramify.ts');
let api;

beforeAll(async () => {
  api = await startService({ RAMIFY_TOKEN: TOKEN });
  await api.client.submit({ files: problemFiles('guess') });
});
afterAll(() => api.close());

/** The SDK's client. `call` gives a reply's facts, with its sections as `text`; `refusal` gives an error's text. */
async function agentOn(transport, options = {}) {
  const client = new Client({ name: 'test', version: '1' }, options);
  const faults = [];
  client.onerror = (error) => faults.push(error);
  await client.connect(transport);
  onTestFinished(() => client.close());
  async function blocks(name, input, isError = false) {
    const result = await client.callTool({ name, arguments: input });
    const texts = result.content.map(({ text }) => text);
    expect(result.isError ?? false, texts[0]).toBe(isError);
    return texts;
  }
  async function call(name, input = {}) {
    const [facts, ...sections] = await blocks(name, input);
    return { ...JSON.parse(facts), text: sections.join('\n') };
  }
  return { client, faults, blocks, call, refusal: async (name, input) => (await blocks(name, input, true))[0] };
}

function overHttp(token = TOKEN, options = {}) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return agentOn(new StreamableHTTPClientTransport(new URL(`${api.url}/mcp`), { requestInit }), options);
}

function overStdio(settings, cwd = onDisk(under('mine/', problemFiles('mine')))) {
  const env = { PORT: '0', RAMIFY_THREADS: '1', ...settings };
  const args = [...loaderFlags, COMMAND, 'mcp'];
  return agentOn(new StdioClientTransport({ command: process.execPath, args, cwd, env, stderr: 'ignore' }));
}

const external = (problem, candidates) => ({
  problem,
  strategy: 'greedy',
  models: ['external'],
  budget: { candidates },
});

test.each([
  ['/mcp', () => overHttp(), { files: problemFiles('mine') }],
  [
    '/mcp, in the newest protocol',
    () => overHttp(TOKEN, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    { files: problemFiles('mine') },
  ],
  ['stdio', () => overStdio({ RAMIFY_URL: api.url, RAMIFY_TOKEN: TOKEN }), { folder: 'mine' }],
])('over %s, an agent submits a problem, answers its prompts and reviews the best', async (_, connect, folder) => {
  const { call, faults } = await connect();
  expect(await call('check_problem', folder)).toMatchObject({ name: 'mine', seedScore: 1, repeatable: true });
  expect(await call('submit_problem', folder)).toMatchObject({ name: 'mine', version: 1 });
  expect((await call('read_problem', { problem: 'mine' })).text).toContain(guessing(1));
  expect(await call('score_program', { problem: 'mine', code: guessing(4) })).toMatchObject({ score: 4 });

  const { search } = await call('start_search', external('mine', 3));
  const [guesses, prompts] = [[7, -1, 9], []];
  for (let taken; (taken = await call('take_prompt', { search })).lease;) {
    prompts.push(taken.text);
    if (prompts.length === 1) await call('steer_search', { search, action: 'guide', text: 'Stay below ten.' });
    await call('answer_prompt', { lease: taken.lease, reply: fenced(guessing(guesses.shift())) });
  }
  expect(prompts).toHaveLength(3);
  expect(prompts[0]).toContain('Guess a large number.');
  expect(prompts[2]).toContain('Stay below ten.');

  const news = await call('wait_for_news', { search, untilEnd: true });
  expect(news).toMatchObject({ status: 'completed', outcomes: { scored: 3, invalid: 1 } });
  expect(news.text).toContain('Guess from 0 to a million.');
  const { best, text, ...review } = await call('read_best', { search });
  expect({ best, ...review }).toMatchObject({ best: { score: 9 }, seed: { score: 1 }, gainBeyondNoise: true });
  expect(text).toMatch(/Guessed 9[^]*scored 9[^]*scored 7[^]*^-.*=> 1;\n\+.*=> 9;/m);
  expect((await call('read_candidate', { candidate: best.id })).text).toContain(guessing(9));
  expect(await call('score_program', { problem: 'mine', candidate: best.id, split: 'test' })).toMatchObject({
    score: 9,
  });
  expect((await call('steer_search', { search, action: 'exclude', candidate: best.id })).best.score).toBe(7);
  expect((await call('list')).searches[0]).toEqual({ id: search, problem: 'mine', status: 'completed', best: 7 });
  expect(faults).toEqual([]);
});

describe('/mcp', () => {
  test('a viewer reads, and is refused every write and the evaluator', async () => {
    const { search } = await (await overHttp()).call('start_search', external('guess', 1));
    const { token } = (await api.post('/tokens', { name: 'reader', role: 'viewer' })).body;
    const viewer = await overHttp(token);
    expect((await viewer.call('wait_for_news', { search, seconds: 0 })).status).toBe('running');
    const writes = {
      check_problem: { files: problemFiles('other') },
      submit_problem: { files: problemFiles('other') },
      score_program: { problem: 'guess', code: guessing(2) },
      start_search: external('guess', 1),
      steer_search: { search, action: 'stop' },
      take_prompt: { search },
      answer_prompt: { lease: 'any', reply: '' },
    };
    const { tools } = await viewer.client.listTools();
    const writers = tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name);
    expect(writers.sort()).toEqual(Object.keys(writes).sort());
    for (const [name, input] of Object.entries({ ...writes, read_problem: { problem: 'guess', source: true } }))
      expect(await viewer.refusal(name, input)).toContain('needs the role member');
    expect((await api.client.search(search)).status).toBe('running');
  });

  test('needs a token, and refuses pages from elsewhere', async () => {
    const statusWith = async (headers) => (await fetch(`${api.url}/mcp`, { method: 'POST', headers })).status;
    expect(await statusWith({})).toBe(401);
    expect(await statusWith({ authorization: 'Bearer wrong' })).toBe(401);
    expect(await statusWith({ authorization: `Bearer ${TOKEN}`, origin: 'https://elsewhere.example' })).toBe(403);
  });

  test("no tool takes a path on the server's disk, and no schema needs a $ref", async () => {
    const { client, refusal } = await overHttp();
    expect(JSON.stringify((await client.listTools()).tools)).not.toMatch(/"folder":|\$ref/);
    const folder = onDisk(problemFiles('on-disk'));
    expect(await refusal('submit_problem', { folder })).toContain('unknown key "folder"');
  });

  test('errors name the cause and the fix', async () => {
    const { refusal, call } = await overHttp();
    expect(await refusal('start_search', { problem: 'guess', budget: {} })).toContain('give at least one hard limit');
    expect(await refusal('start_search', { problem: 'guess', budget: { cals: 1 } })).toContain('Did you mean "calls"?');
    expect(await refusal('read_best', { search: '../tokens' })).toContain('There is no search "../tokens"');
    expect(await refusal('score_program', { problem: 'guess' })).toContain('Give one of');
    expect(await refusal('answer_prompt', { lease: 'old', reply: '' })).toContain('Take a new lease');
    expect(await refusal('read_more', { cursor: 'old' })).toContain('Repeat the call');
    const { search } = await call('start_search', { problem: 'guess', budget: { candidates: 1 } });
    expect(await refusal('take_prompt', { search })).toContain('Start one with models: ["external"]');
    expect(await refusal('steer_search', { search, action: 'guide' })).toContain('text: missing');
  });

  test('a long text is cut, and read_more gives the rest of it exactly', async () => {
    const { call, blocks } = await overHttp();
    const code = `${guessing(1)}// ${'🌱'.repeat(15_000)}\n// ${'🌱'.repeat(15_000)}\n`;
    await call('submit_problem', { files: problemFiles('long', { 'seed.ts': code }) });
    const parts = [(await blocks('read_problem', { problem: 'long' })).at(-1)];
    const note = /\n\[Cut: \d+ more characters.* cursor (\S+)\]$/;
    for (let cursor; (cursor = note.exec(parts.at(-1))?.[1]);) parts.push(...(await blocks('read_more', { cursor })));
    expect(parts.map((part) => part.length < LENGTHS.main + 200 && part.isWellFormed())).toEqual([true, true, true]);
    expect(parts.map((part) => part.replace(note, '')).join('')).toBe(`# Seed\n## seed.ts\n${code}`);
  });
});

test('ramify mcp starts its own server when the one that it used goes, and pauses its searches at the end', async () => {
  const RAMIFY_DATA = await dataFolder();
  const first = await startService({ RAMIFY_DATA });
  onTestFinished(() => first.close());
  const project = { ...under('mine/', problemFiles('mine')), '.env': 'DATABASE_URL=the-projects-own\n' };
  const { call, client, faults } = await overStdio({ RAMIFY_DATA, PORT: new URL(first.url).port }, onDisk(project));
  await call('submit_problem', { folder: 'mine' });
  const { search } = await call('start_search', external('mine', 5));
  await until(async () => (await first.client.search(search)).best);
  await first.client.pause(search);
  const [news] = await Promise.all([call('read_best', { search }), first.close()]);
  expect(news).toMatchObject({ status: 'paused', best: { score: 1 } });
  expect(await call('steer_search', { search, action: 'resume' })).toMatchObject({ status: 'running' });
  await client.close();
  expect(faults).toEqual([]);

  const later = await startService({ RAMIFY_DATA });
  onTestFinished(() => later.close());
  expect((await later.client.search(search)).status).toBe('paused');
});
