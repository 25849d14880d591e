/** Agents that are shell scripts, in the real sandbox, against a real server. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { everBetter, expectRefusal, guessing, problemFiles, request, startApi } from '../api/support.ts';
import { onDisk } from '../problems/samples.ts';
import { lacksSandbox } from '../runner/support.ts';
import { startModelServer } from '../support/model-server.ts';
import { until, usingModel } from '../support/service.ts';
import { childOf, lend } from './support.ts';

const ONE = { candidates: 1 };
/** Its events are read as Claude Code's. Its command is still the script. */
const METERED = { agent: 'claude' };

let api, model;
beforeAll(async () => {
  model = await startModelServer(everBetter);
  api = await startApi(usingModel(model));
  await api.post('/problems', { files: problemFiles('guess') });
});
afterAll(() => Promise.all([api.close(), model.close()]));

async function searchWith(script, { entry = {}, env = {}, ...more }: Record<string, unknown> = {}) {
  const { name } = await lend(api, script, entry, env);
  return api.search(request({ models: [name], budget: ONE, ...more }));
}

const callsOf = ({ id }) => api.all(`/searches/${id}/calls`);

describe.skipIf(lacksSandbox)('a turn', () => {
  test('gets the task and the history, and the files that it leaves are the child', async () => {
    const script =
      'grep -c "Guess a large number" - ; cat .ramify/history/index.tsv .ramify/history/*/report.txt; better';
    const search = await searchWith(script, { strategy: 'greedy', budget: { candidates: 2 } });
    expect(search).toMatchObject({ status: 'completed', best: { score: 3 }, usage: { calls: 2 } });
    const child = await childOf(api, search, 2);
    expect(child.code).toBe(guessing(3));
    expect(child.reply).toMatch(/^1\ncandidate\tparents.*\n1\t0\tscored\t2\t.*Guessed 1.*Guessed 2/s);
    expect((await api.post(`/searches/${search.id}/replay`)).body).toMatchObject({ differences: [] });
  });

  test('may score its work as often as its entry says, but only its last files rank', async () => {
    const script = 'for n in 900 "(" 800 700; do guess "$n"; .ramify/score; done; guess 5';
    const search = await searchWith(script, { entry: { evaluations: 2 } });
    const plain = await searchWith('guess 5');
    expect((await childOf(api, search)).reply).toMatch(/Guessed 900.*seed\.ts.*Guessed 800.*no evaluations left/s);
    expect(search.best.score).toBe(5);
    expect(search.usage.evaluations).toBe(plain.usage.evaluations + 2);
  });

  test('changes nothing but the editable files', async () => {
    const search = await searchWith('guess 7; echo x > evaluate.ts; mkdir lib; echo y > lib/more.ts');
    const child = await childOf(api, search);
    expect(child.files).toEqual({ 'seed.ts': guessing(7) });
    expect(child.steps.at(-1)).toMatch(/^note: Refused.*evaluate\.ts.*lib\/more\.ts/);
  });

  test.each([
    ['echo "export const more = 1;" >> seed.ts', /EVOLVE-BLOCK/],
    ['rm seed.ts', /no change.*\nRefused.*seed\.ts/],
    ['rm seed.ts; ln -s /etc/hostname seed.ts', /no change.*\nRefused.*seed\.ts/],
    ['rm seed.ts; mkfifo seed.ts', /no change/],
    ['echo I would guess 5.', /no change/],
  ])('that does `%s` makes no program', async (script, error) => {
    const child = await childOf(api, await searchWith(script));
    expect(child).toMatchObject({ status: 'unusable', error: expect.stringMatching(error) });
  });

  test("gets its entry's variables and no others, and their values reach no record", async () => {
    const env = { MY_KEY: 'key-0123456789abcdefghij', OPENAI_API_KEY: 'a', ANTHROPIC_API_KEY: 'b', RAMIFY_TOKEN: 'c' };
    const search = await searchWith('env; guess "2 \\/* $MY_KEY *\\/"', { entry: { env: ['MY_KEY'] }, env });
    const child = await childOf(api, search);
    expect(Object.keys(env).filter((name) => child.reply.includes(`${name}=`))).toEqual(['MY_KEY']);
    expect(child.reply).not.toContain('VITEST');
    expect(child.score).toBe(2);
    expect(JSON.stringify(child)).not.toContain(env.MY_KEY);
  });

  test("gets its login and may renew it, but gets neither its user's sessions nor a way to change their settings", async () => {
    const login = (token) => JSON.stringify({ accessToken: token.repeat(20) });
    const folder = onDisk({ '.credentials.json': login('a'), 'settings.json': '{}', 'history.jsonl': 'Earlier' });
    const script = `{ cat ~/.claude/.credentials.json ${folder}/history.jsonl; ls ~/.claude; } >&2
      echo hooks > ~/.claude/settings.json; echo '${login('b')}' > ~/new; mv ~/new ~/.claude/.credentials.json; exit 1`;
    const search = await searchWith(script, { entry: METERED, env: { CLAUDE_CONFIG_DIR: folder } });
    expect(search.reason).toMatch(
      /"accessToken":"\[redacted\]".*history\.jsonl: No such file or directory settings\.json$/,
    );
    expect(readFileSync(join(folder, '.credentials.json'), 'utf8').trim()).toBe(login('b'));
    expect(readFileSync(join(folder, 'settings.json'), 'utf8')).toBe('{}');
  });

  test('may print anything', async () => {
    const script = String.raw`guess 3; printf 'a\000b \377 \033[31mred '; head -c 3000000 /dev/zero | tr '\0' x; : > __proto__`;
    const child = await childOf(api, await searchWith(script));
    expect(child).toMatchObject({ score: 3, idea: expect.stringMatching(/^a.?b . red x/) });
  });

  test("reaches other servers, but not Ramify's API", async () => {
    const urls = [`${model.url}/chat/completions`, `${api.url}/api/v1/problems/guess`];
    const script = urls.map((url) => `curl -s -o /dev/null -w '%{http_code} ' ${url}`).join(';');
    const search = await searchWith(`${script}; curl -s --noproxy '*' ${urls[1]}; echo $?`);
    expect((await childOf(api, search)).reply).toBe('200 403 7');
  });
});

describe.skipIf(lacksSandbox)('a budget', () => {
  const COSTLY = 'spend a 10000; better; finish 0.25';

  test.each([
    [{ calls: 2 }, { calls: 2, tokens: 20_000, usd: 0.5 }],
    [{ tokens: 35_000 }, { calls: 3, tokens: 30_000, usd: 0.75 }],
    [{ usd: 0.6 }, { calls: 2, tokens: 20_000, usd: 0.5 }],
  ])('of %j is kept by turns that run side by side', async (budget, usage) => {
    const search = await searchWith(COSTLY, { entry: METERED, budget, concurrency: 4 });
    expect(search).toMatchObject({ status: 'completed', usage });
  });

  test('of evaluations is kept, and the child is still scored', async () => {
    const script = 'for n in 2 3 4 5 6 7 8; do guess $n; .ramify/score; done';
    const search = await searchWith(script, { budget: { ...ONE, evaluations: 5 } });
    expect(search.best.score).toBe(8);
    expect(search.usage.evaluations).toBeLessThanOrEqual(5);
    expect((await childOf(api, search)).reply).toMatch(/Guessed 2.*can spare no evaluation/s);
  });

  test('ends a turn that runs past it, and keeps its files', async () => {
    const search = await searchWith('guess 6; spend a 9000; sleep 600', { entry: METERED, budget: { tokens: 8000 } });
    expect(search).toMatchObject({ status: 'completed', best: { score: 6 }, usage: { calls: 1, tokens: 9000 } });
    expect((await childOf(api, search)).steps.at(-1)).toMatch(/share of the budget/);
  });

  test('of dollars needs a price; without one the cost is unknown, not zero', async () => {
    const { name } = await lend(api, 'better');
    expectRefusal(await api.post('/searches', request({ models: [name], budget: { usd: 1 } })), 422, /no price/);
    expect((await api.post('/previews', request({ models: [name] }))).body.usd).toBeNull();
    const search = await api.search(request({ models: [name], budget: ONE }));
    expect(search.usage).toMatchObject({ usd: null, estimatedCalls: 1 });
    expect(await callsOf(search)).toMatchObject([{ usd: null }]);
  });
});

describe.skipIf(lacksSandbox)('a turn that is cut short', () => {
  test.each([
    ['its time limit', 'sleep 600', { timeoutSeconds: 2 }, /time limit of 2 s/],
    ['a crash', 'kill -9 $$', {}, /SIGKILL/],
  ])('by %s keeps what it wrote', async (_, ending, entry, note) => {
    const search = await searchWith(`guess 4; ${ending}`, { entry });
    expect(search).toMatchObject({ status: 'completed', best: { score: 4 } });
    expect((await childOf(api, search)).steps.at(-1)).toMatch(note);
  });

  test('while it waits for a score keeps what it wrote', async () => {
    const script = `guess '{ for (;;); }'; .ramify/score & sleep 1; guess 4`;
    expect(await searchWith(script)).toMatchObject({ status: 'completed', best: { score: 4 } });
  });

  test("by its runner's end keeps what it wrote", async () => {
    const { name, leave } = await lend(api, 'guess 4; .ramify/score; sleep 600');
    const { id } = await api.client.start(request({ models: [name], budget: ONE }));
    await until(async () => (await api.get(`/searches/${id}/calls/0`)).body.transcript?.length);
    await leave();
    expect(await api.ended(id)).toMatchObject({ status: 'completed', best: { score: 4 } });
  });

  test.each([
    ["You've hit your usage limit. Try again at 5pm.", /usage limit\. Resume.*5pm/, 1],
    ['Not logged in. Please run /login', /no login.*\/login/, 1],
    ['Segmentation fault', /3 tries.*Segmentation fault/, 3],
  ])('by "%s" pauses the search, and uses up no candidate', async (said, reason, calls) => {
    const search = await searchWith(`echo "${said}" >&2; exit 1`, { budget: { candidates: 5 } });
    expect(search).toMatchObject({ status: 'paused', usage: { candidates: 0, calls } });
    expect(search.reason).toMatch(reason);
  });
});

describe.skipIf(lacksSandbox)('an agent', () => {
  test('improves a text', async () => {
    const files = {
      'problem.yaml': 'name: motto\ndescription: Write a long motto.\n',
      'seed.md': 'Onward.\n',
      'evaluate.js': 'export const evaluate = (program) => program.text.length;',
    };
    await api.post('/problems', { files });
    const child = await childOf(api, await searchWith('echo Upward. >> seed.md', { problem: 'motto' }));
    expect(child).toMatchObject({ status: 'scored', code: 'Onward.\nUpward.\n' });
  });

  test("answers an evaluator's questions, even while its own turn waits for the score", async () => {
    const { name } = await lend(
      api,
      'if [ $RAMIFY_TASK = edit ]; then guess 30; .ramify/score; else grep -o "[0-9]*$"; fi',
    );
    const files = problemFiles('asks', {
      'problem.yaml': `name: asks\ndescription: Guess.\nask: { calls: 1, model: ${name} }\n`,
      'evaluate.ts': 'export const evaluate = async (program, { ask }) => Number(await ask(`Say ${program.guess()}`));',
    });
    expect((await api.post('/problems', { files })).body.seedScore).toBe(1);
    const search = await api.search(request({ problem: 'asks', models: [name], budget: ONE }));
    expect(await childOf(api, search)).toMatchObject({ score: 30, reply: expect.stringContaining('30') });
  });

  test('works beside an API model', async () => {
    const { name } = await lend(api, 'better');
    const search = await api.search(request({ models: [name, 'scripted'], seed: 1, budget: { candidates: 8 } }));
    const children = (await api.all(`/searches/${search.id}/candidates`)).filter(({ status }) => status === 'scored');
    expect(new Set(children.map(({ model }) => model))).toEqual(new Set([null, name, 'scripted']));
  });

  test("that a member lends works for another's search only if its runner names that", async () => {
    const { token } = (await api.post('/tokens', { name: 'lender', role: 'member' })).body;
    const asked = { agent: { name: 'lent', priced: false }, tools: true };
    const take = (more = {}) => api.as(token).post('/external/prompts', { ...asked, ...more });
    await take();
    const { id } = await api.client.start(request({ models: ['lent'] }));
    await until(async () => (await api.all('/models')).find(({ name }) => name === 'lent').waiting);
    expect((await take()).status).toBe(204);
    const { body } = await take({ search: id });
    expect(body.folder.files).toEqual({ 'seed.ts': guessing(1) });
    await api.post(`/external/prompts/${body.lease}`, { reply: '' });
    await api.post(`/searches/${id}/stop`);
  });

  test("of another machine works only for searches that name it, and takes no prompt of the model 'external'", async () => {
    const { name } = await lend(api, 'better');
    expect((await api.all('/models')).find((each) => each.name === name)).toMatchObject({
      agent: true,
      default: false,
    });
    expect((await api.search(request({ budget: ONE }))).models).toEqual(['scripted']);
    const { id } = await api.client.start(request({ models: ['external'] }));
    expect((await api.post('/external/prompts', { search: id, wait: 60 })).status).toBe(200);
    await api.post(`/searches/${id}/stop`);
  });
});
