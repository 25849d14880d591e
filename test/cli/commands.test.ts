/** Commands against a running server. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { SearchDetail } from '../../server/api/schemas/searches.ts';
import { init } from '../../server/cli/commands/init.ts';
import { builtinFiles, builtinNames } from '../../server/problems/builtin.ts';
import { readFolder } from '../../server/problems/folder.ts';
import { readProblem } from '../../server/problems/read.ts';
import { bestReaches, everBetter, fenced, guessing, problemFiles, request } from '../api/support.ts';
import { onDisk, under } from '../problems/samples.ts';
import { startModelServer } from '../support/model-server.ts';
import { startService, usingModel } from '../support/service.ts';
import { userWith } from './support.ts';

let api, model, script;
beforeAll(async () => {
  model = await startModelServer((call) => script(call));
  api = await startService(usingModel(model));
  await api.client.submit({ files: problemFiles('guess') });
});
beforeEach(() => void (script = everBetter));
afterAll(() => Promise.all([api.close(), model.close()]));

const user = (files = {}) => userWith({ PORT: new URL(api.url).port }, files);
const printing = (code, out) => ({ code, out: expect.stringMatching(out) });
const refusing = (err) => ({ code: 1, out: '', err: expect.stringMatching(err) });

describe('run', () => {
  test('prints the search and writes its best, which a resume replaces and another run does not', async () => {
    const { json, read, cwd } = user();
    const run = () => json('run guess --strategy best-of-n --candidates 2');
    const { file, ...search } = await run();
    expect(SearchDetail.parse(search)).toEqual(await api.client.search(search.id));
    expect(search).toMatchObject({ status: 'completed', usage: { candidates: 2 } });
    expect(read(file)).toBe(guessing(search.best.score));

    const resumed = await json(`resume ${search.id} --candidates 3`);
    const other = await run();
    expect(readdirSync(cwd).sort()).toEqual(['guess', `guess-best-${other.id}.ts`, 'guess-best.ts']);
    expect(read('guess-best.ts')).toBe(guessing(resumed.best.score));
  });

  test("keeps the best's artifact beside it, and a fork goes on from that", async () => {
    const { json, read } = user({
      'guess/problem.yaml': 'name: climb\ndescription: Go on from warmStart.\nheldOut: false\n',
      'guess/evaluate.ts': 'export const evaluate = ({ guess }) => ({ score: guess(), artifact: guess() });',
    });
    script = () => fenced(guessing('(warmStart ?? 0) + 10'));
    const { best, artifact } = await json('run ./guess --strategy greedy --calls 1');
    expect([best.score, artifact, read(artifact)]).toEqual([11, 'climb-best-artifact.json', '11']);

    const fork = await api.client.fork(best.id, { strategy: 'greedy', models: ['external'], budget: { calls: 1 } });
    await bestReaches(api, fork.id, 21);
    expect((await api.client.search(fork.id)).seedScore).toBe(11);
    await api.post(`/searches/${fork.id}/stop`);
  });

  test('with --dry-run prints the first prompt and an estimate, and calls nothing', async () => {
    const calls = model.requests.length;
    const expected = /Guess a large number.*guess = \(\) => 1.*Estimate: 7 calls, \d+ tokens/s;
    expect(await user().ramify('run guess --dry-run --calls 7')).toMatchObject(printing(0, expected));
    expect(model.requests).toHaveLength(calls);
  });

  test('fails on a wrong key, as does models', async () => {
    const { ramify } = user();
    expect(await ramify('models')).toMatchObject(printing(0, /^scripted +ok/));
    script = () => ({ status: 401, body: { error: { message: 'Incorrect API key provided' } } });
    expect(await ramify('models')).toMatchObject(printing(1, /^scripted +FAILED.*OPENAI_API_KEY/));
    const paused = /is paused.*OPENAI_API_KEY.*Carry on with: ramify resume \w+/s;
    expect(await ramify('run guess --strategy best-of-n --calls 50')).toMatchObject(printing(1, paused));
  });
});

test('a search is listed, downloaded, exported and replayed', async () => {
  const { id, best } = await api.search(request());
  const { ramify, json, read } = user();
  expect(await ramify('searches guess')).toMatchObject(printing(0, `^id .*\n${id} +guess +best-of-n +completed`));
  expect(await ramify('best')).toMatchObject({ code: 0, out: guessing(best.score) });
  expect(await json('best guess -o found/')).toMatchObject({ id: best.id, file: 'found/guess-best.ts' });
  await json(`export ${id} --format csv -o all.csv`);
  expect(read('all.csv')).toBe((await api.get(`/searches/${id}/export?format=csv`)).body);
  expect(await json(`replay ${id}`)).toEqual({ rebuilt: 2, scored: 3, differences: [] });
});

test('score takes a file as Windows saves it, and fails without a score', async () => {
  const saved = Buffer.from(`\uFEFF${guessing(8).replaceAll('\n', '\r\n')}`, 'utf16le');
  const { ramify } = user({ 'good.ts': saved, 'bad.ts': guessing("'\\x1b[2J'") });
  expect(await ramify('score guess good.ts')).toMatchObject({ code: 0, out: 'Score: 8\nhalf: 4\nGuessed 8\n' });
  expect(await ramify('score guess bad.ts')).toMatchObject({ code: 1, out: 'invalid: \uFFFD[2J\n' });
});

describe('compare', () => {
  test('tabulates each strategy and variant against the control, and ends with a verdict', async () => {
    const { code, out } = await user().ramify('compare guess --seeds 2 --candidates 2 --variant default={"repairs":3}');
    expect([code, out]).toEqual([0, expect.stringMatching(/^strategy +held out .*\nNo (clear )?winner: [^\n]*\n$/s)]);
    for (const row of [/^default +\d.* to .* to /m, /^default {"repairs":3} +\d/m, /^best-of-n +\d/m])
      expect(out).toMatch(row);
  });

  test('with --dry-run prints an estimate and the warnings', async () => {
    const expected = /start 6 searches.*Estimate: 42 calls.*warning: .*nothing to research/s;
    const line = 'compare guess --strategies deepevolve --calls 7 --dry-run';
    expect(await user().ramify(line)).toMatchObject(printing(0, expected));
  });
});

test('a token is created, listed and revoked', async () => {
  const { ramify, json } = user();
  const { out } = await ramify('token create ann --cap 5');
  const session = async () => (await api.get('/session', { authorization: `Bearer ${out.trim()}` })).body;
  expect(await session()).toMatchObject({ name: 'ann', role: 'member' });
  const [{ id, capUsd }] = (await json('token list')).items;
  await json(`token revoke ${id}`);
  expect([capUsd, (await session()).role]).toEqual([5, null]);
});

describe('init', () => {
  test('makes a problem that passes its check, and overwrites nothing', async () => {
    const { ramify } = user();
    expect(await ramify('init mine')).toMatchObject(printing(0, /ramify check mine\n.*ramify run mine/));
    expect(await ramify('check mine')).toMatchObject(printing(0, /^mine: the seed scores.*No warnings/s));
    expect(await ramify('init guess')).toMatchObject(refusing(/would be overwritten/));
  });

  test.each(builtinNames())('copies %s whole, under a name of its own', async (template) => {
    const folder = join(onDisk({}), 'My problem');
    const log = vi.spyOn(console, 'log').mockImplementation(() => {});
    await init.parseAsync([folder, '--template', template], { from: 'user' }).finally(() => log.mockRestore());
    const [copy, original] = [readProblem(await readFolder(folder)), readProblem(await builtinFiles(template))];
    expect(copy.manifest).toEqual({ ...original.manifest, name: 'My-problem' });
    expect(copy.files).toMatchObject({ ...original.files, 'problem.yaml': expect.any(String) });
  });
});

test('check fails on an evaluator that can be gamed, and a run by its name warns of that', async () => {
  const files = problemFiles('lax', { 'evaluate.ts': 'export const evaluate = (program) => program.guess();' });
  const warning = /warning: The answer "huge"/;
  expect(await user(under('lax/', files)).ramify('check lax')).toMatchObject(printing(1, warning));
  await api.client.submit({ files });
  expect((await user().ramify('run lax --candidates 1')).err).toMatch(warning);
});

test.each([
  ['run guess --candidate 5', /Did you mean --candidates/],
  ['run guess --calls 0.5', /--calls.*whole number above 0/],
  ['run gess', /no folder or problem "gess". Did you mean "guess"/],
  ['run typo', /problem\.yaml:3: unknown key "directon". Did you mean "direction"/],
  ['serve', /^Port \d+ is in use/],
])('"ramify %s" says what is wrong', async (line, message) => {
  const typo = problemFiles('typo', { 'problem.yaml': 'name: typo\ndescription: x\ndirecton: minimize\n' });
  const refusal = await user(under('typo/', typo)).ramify(line);
  expect(refusal).toMatchObject(refusing(message));
  expect(refusal.err).not.toMatch(/^ +at /m);
});

test('an address at which something else answers is named', async () => {
  expect(await user().ramify(`best --url ${model.url}`)).toMatchObject(refusing(/does not answer as Ramify does/));
});
