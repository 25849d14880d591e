/** What needs the real database, sandbox and HTTP: restarts, downloads, and what passes between searches. */
import { Readable } from 'node:stream';
import { gunzipSync } from 'node:zlib';
import { strFromU8, unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { presets as strategies } from '../../server/search/strategy/presets.ts';
import { restoreBackup } from '../../server/store/restore.ts';
import { programWith, rewriteTo, useService } from '../search/support.ts';
import { until } from '../support/service.ts';
import { asksForCode, simulatedModel } from '../support/simulated-model.ts';

const world = useService();
const aside = simulatedModel();
const climbing = (request) => (asksForCode(request.text) ? rewriteTo(request.index + 2) : aside(request));

test('every strategy carries on through a restart, loses no reply and shows nothing of the test split', async () => {
  const problem = await world.submit(`
    if (context.split === 'train') return { score: value, feedback: 'seen in training' };
    context.trace('HELD_OUT', 1);
    return { score: 987654.5, feedback: 'HELD_OUT', metrics: { HELD_OUT: 1 }, cases: { HELD_OUT: 1 }, artifact: 'HELD_OUT' };`);
  world.answerWith(climbing);
  const start = async (strategy) => (await world.start({ problem, strategy, budget: { candidates: 6 } })).id;
  const ids = await Promise.all(Object.keys(strategies).map(start));
  const before = await Promise.all(ids.map(world.ended));

  // The restart comes while replies are on their way, and later ones overtake earlier ones.
  world.answerWith((request) => ({
    text: climbing({ ...request, index: request.index + 1000 }),
    delayMs: 60 - 20 * (request.index % 4),
  }));
  await Promise.all(ids.map((id) => world.api.post(`/searches/${id}/resume`, { budget: { candidates: 16 } })));
  await until(() => world.requests().length > 0);
  await world.restart();

  for (const [index, search] of (await Promise.all(ids.map(world.ended))).entries()) {
    const { strategy, candidates, calls, best } = search;
    expect(search, strategy).toMatchObject({ status: 'completed', reason: 'The budget of 16 candidates is used.' });
    expect(candidates.slice(0, 7), strategy).toMatchObject(
      before[index].candidates.map(({ id, score }) => ({ id, score })),
    );
    expect(
      candidates.filter(({ status }) => status !== 'pending'),
      strategy,
    ).toHaveLength(17);
    expect(
      calls.filter(({ candidate }) => candidate),
      strategy,
    ).toHaveLength(candidates.filter(({ model }) => model).length);
    expect(best.testScore, strategy).toBe(987654.5);
  }
  const prompts = world.server.requests.map(({ text }) => text).join('\n');
  expect(prompts).toContain('seen in training');
  expect(prompts).not.toMatch(/HELD_OUT|987654/);
});

test('under a warm start the download holds the artifact, and scores what the search said', async () => {
  const problem = await world.submit('return { score: value, artifact: value };');
  world.answerWith((request) => (asksForCode(request.text) ? rewriteTo('(warmStart ?? 0) + 10') : 'A note.'));
  const settings = { islands: 1, samples: 1 };
  const { id, best } = await world.search({ problem, strategy: 'simpletes', settings, budget: { candidates: 3 } });
  expect(best.score).toBe(31);

  const download = await fetch(`${world.api.url}/api/v1/searches/${id}/best`);
  const entries = Object.entries(unzipSync(new Uint8Array(await download.arrayBuffer())));
  const files = Object.fromEntries(entries.map(([path, bytes]) => [path, strFromU8(bytes)]));
  expect(files).toEqual({ 'seed.ts': programWith('(warmStart ?? 0) + 10'), 'artifact.json': '21' });
  expect((await world.api.post(`/problems/${problem}/evaluations`, { files })).body.score).toBe(31);
});

test('an artifact is stored once, travels with a backup of its search, and goes with the search', async () => {
  // Prompts show how it begins.
  const problem = await world.submit('return { score: value, artifact: `kept ${value}`.padStart(9000) };');
  world.answerWith(({ index }) => rewriteTo(index + 2));
  const request = { problem, strategy: 'greedy', settings: { warmStart: true }, concurrency: 1 };
  const { id } = await world.search({ ...request, budget: { candidates: 3 } });
  const { client, inside, remove } = world.api;
  const copies = async () => {
    const all = Buffer.from(await (await client.request('GET', '/backup')).arrayBuffer());
    return String(gunzipSync(all)).match(/kept \d/g)?.length ?? 0;
  };
  expect(await copies()).toBe(4);

  const backup = Buffer.from(await (await client.request('GET', `/backup?search=${id}`)).arrayBuffer());
  await remove(`/searches/${id}`);
  expect(await copies()).toBe(0);
  await restoreBackup(inside.store.database.sql, Readable.from(backup));
  expect(await client.json('GET', `/candidates/${id}-3/artifact`)).toMatch(/kept 4$/);
  expect((await client.candidate(`${id}-3`)).files['artifact.json']).toMatch(/kept 3"$/);
});

test('cse takes lessons from earlier searches, and from other problems only where they bear on this one', async () => {
  const learn = async (description, lesson, settings = {}) => {
    world.answerWith((request) => (request.text.includes('lessons from this') ? `1. ${lesson}` : climbing(request)));
    const problem = await world.submit(undefined, { description });
    await world.search({ problem, strategy: 'cse', settings, budget: { candidates: 1 } });
    return world.requests().find(({ text }) => asksForCode(text)).text;
  };
  await learn('Herd goats.', 'Goats follow a bell.');
  await learn('Bake bread.', 'Dough needs rest.');
  const prompt = await learn('Count goats.', 'Nothing new.');
  expect(prompt).toMatch(/From other searches[^]*\(from a gain\) Goats follow a bell\./);
  expect(prompt).not.toContain('Dough');
  expect(await learn('Count goats.', 'Nothing new.', { memory: { lessons: { anyProblem: false } } })).not.toContain(
    'bell',
  );
});

test('a simplified program takes the title from its equal, so that the download is the short one', async () => {
  const problem = await world.submit();
  world.answerWith(() => rewriteTo('7 + 0 * Math.sin(3)'));
  const { best } = await world.search({ problem, strategy: 'best-of-n', budget: { candidates: 1 } });
  const settings = { operators: { rewrite: null, simplify: { evaluations: 50 } } };
  const request = { strategy: 'best-of-n', settings, budget: { candidates: 1, evaluations: 50 } };
  const { id } = await world.ended((await world.api.post(`/candidates/${best.id}/fork`, request)).body.id);
  expect((await world.api.get(`/searches/${id}/best`)).body).toBe(programWith(7));
});

test('values that the evaluator traces are in the prompt', async () => {
  const problem = await world.submit("return context.trace('doubled', 2 * value);");
  world.answerWith(climbing);
  await world.search({ problem, strategy: 'best-of-n', budget: { candidates: 1 } });
  expect(world.requests()[0].text).toContain('Values that the evaluator traced:\ndoubled: 2');
});

test('insights show the grid of lengths where alphaevolve has no declared features, and its advice', async () => {
  world.answerWith(climbing);
  const settings = { memory: { advice: { every: 2 } } };
  const problem = await world.submit();
  const { id, best } = await world.search({
    problem,
    strategy: 'alphaevolve',
    settings,
    concurrency: 1,
    budget: { candidates: 3 },
  });
  const { grid, notes } = (await world.api.get(`/searches/${id}/insights`)).body;
  expect(grid).toMatchObject({ features: [{ name: 'length' }], cells: [{ id: best.id, cell: [0] }] });
  expect(notes.map(({ kind }) => kind)).toEqual(['advice']);
});

function submitWith(prompts) {
  const files = {
    'problem.json': JSON.stringify({ name: 'worded', description: 'Big & <bold>.' }),
    'seed.ts': programWith(1),
    'evaluate.ts': 'export const evaluate = (program) => program.value();',
  };
  return world.api.post('/problems', { files: { ...files, ...prompts } });
}

test('a problem replaces the templates that it names, and no other', async () => {
  await submitWith({ 'prompts/system.md': 'Task: {{description}}', 'prompts/rewrite.txt': 'Think of primes.' });
  world.answerWith(climbing);
  await world.search({ problem: 'worded', strategy: 'best-of-n', budget: { candidates: 1 } });
  const [system, user] = world.requests()[0].messages;
  expect(system.content).toBe('Task: Big & <bold>.');
  expect(user.content).toMatch(/Score: 1\n.+\s+Think of primes\.\s+Say in one sentence/);
});

test.each([
  [{ 'prompts/sistem.md': 'Hello' }, /no such template.*system/],
  [{ 'prompts/system.md': '{{descripton}}' }, /no value named "descripton".*description/],
  [{ 'prompts/system.md': '{{#hasBlocks}}' }, /Close every/],
  [{ 'prompts/system.md': '{{>system}}' }, /cannot include/],
])('a faulty template is refused with its problem: %j', async (prompts, detail) => {
  expect(await submitWith(prompts)).toMatchObject({ status: 422, body: { detail: expect.stringMatching(detail) } });
});
