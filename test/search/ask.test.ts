/** Evaluators that ask a model. A scripted one stands on both sides: it writes the prompts, and answers them. */
import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { builtinFiles } from '../../server/problems/builtin.ts';
import { respondentFor } from '../../server/problems/ask/respondent.ts';
import { asksForCode } from '../support/simulated-model.ts';
import { httpTo, startService, until } from '../support/service.ts';
import { climbing, programWith, useService } from './support.ts';

const world = useService();
const asked = () => world.requests().filter(({ text }) => !asksForCode(text));

/** A prompt at level n gets the questions below n right. */
function levels(interfere = () => undefined) {
  let level = 1;
  return (request) => {
    if (asksForCode(request.text)) return `Higher.\n\`\`\`\nLevel ${++level}: {question}\n\`\`\``;
    const [, given, question] = /Level (\d+): \w+ (\d+)/.exec(request.text) ?? [];
    return interfere(request, Number(given)) ?? (Number(question) < Number(given) ? 'right' : 'wrong');
  };
}

const EVALUATOR = `export async function evaluate({ text }, { ask, split, cases = [...'01234567'] }) {
  const answers = await Promise.all(cases.map((name) => ask(text.replace('{question}', split + ' ' + name))));
  return {
    score: answers.filter((answer) => answer === 'right').length,
    cases: Object.fromEntries(cases.map((name, index) => [name, Number(answers[index] === 'right')])),
    caseFeedback: Object.fromEntries(cases.map((name, index) => [name, 'It said ' + answers[index] + ' to ' + name])),
  };
}`;

let problems = 0;
function filesWith(manifest = {}, evaluator = EVALUATOR) {
  const settings = { name: `asking-${++problems}`, description: 'Be right.', ask: { calls: 8 }, ...manifest };
  return { 'problem.json': JSON.stringify(settings), 'seed.md': 'Level 1: {question}\n', 'evaluate.ts': evaluator };
}

async function submitted(script = levels(), ...rest) {
  world.answerWith(levels());
  const { name } = await world.api.client.submit({ files: filesWith(...rest) });
  world.answerWith(script);
  return name;
}

test('a check pays once for each split, side by side and off the clock', async () => {
  let [inFlight, most] = [0, 0];
  world.answerWith(async () => {
    most = Math.max(most, ++inFlight);
    await delay(600);
    return (inFlight--, 'right');
  });
  const files = filesWith({ limits: { seconds: 1 } });
  const { check } = await world.api.client.submit({ files });
  expect(check).toMatchObject({ seedScore: 8, asked: { model: 'cheap', calls: 8 } });
  expect(most).toBeGreaterThan(1);
  await world.api.post('/checks', { files });
  expect(world.requests().map(({ body }) => body.temperature)).toEqual(Array(16).fill(0));
});

test("a search counts its evaluator's calls apart, and replays from a backup with no model", async () => {
  const problem = await submitted();
  expect((await world.api.client.preview({ problem, budget: { candidates: 2 } })).calls).toBe(18);
  const search = await world.search({ problem, strategy: 'best-of-n', concurrency: 1, budget: { candidates: 2 } });
  expect(search.best).toMatchObject({ score: 3, testScore: 3 });
  // The seed's answers are the check's.
  expect(search.usage).toMatchObject({ calls: 34, ask: { calls: 32 } });
  expect(world.requests()).toHaveLength(34);
  const costs = search.calls.filter(({ purpose }) => purpose === 'ask').map(({ usd }) => usd);
  expect(search.usage.ask.usd).toBeCloseTo(
    costs.reduce((a, b) => a + b),
    10,
  );

  const backup = await world.api.client.request('GET', '/backup', { query: { search: search.id } });
  const other = await startService({ RAMIFY_THREADS: '1' });
  onTestFinished(other.close);
  await other.client.json('POST', '/restore', { body: Buffer.from(await backup.arrayBuffer()) });
  expect((await other.post(`/searches/${search.id}/replay`)).body).toMatchObject({ scored: 3, differences: [] });
  expect((await other.post('/problems', { files: filesWith() })).body.detail).toMatch(/none that it may use/);
});

test.each([{ calls: 21 }, { tokens: 2500 }])('the budget %j holds, and leaves nothing pending', async (budget) => {
  const problem = await submitted(levels(), { ask: { calls: 8, maxTokens: 20 } });
  const search = await world.search({ problem, strategy: 'best-of-n', budget });
  const [[limit, most]] = Object.entries(budget);
  expect(search).toMatchObject({
    status: 'completed',
    counts: { pending: 0 },
    usage: { calls: world.requests().length },
  });
  expect(search.usage[limit]).toBeLessThanOrEqual(most);
  expect(search.best.score).toBeGreaterThan(1);
});

test("a provider's fault pauses the search, and after a restart no answer is paid for twice", async () => {
  const refusal = { status: 401, body: { error: { message: 'Invalid key' } } };
  const problem = await submitted(
    levels(({ text }) => (text.includes('train 5') ? refusal : undefined)),
    { heldOut: false },
  );
  const { id, ...paused } = await world.search({ problem, strategy: 'best-of-n', budget: { candidates: 1 } });
  expect(paused).toMatchObject({ status: 'paused', fault: true, counts: { pending: 1 } });
  await world.restart();
  const answered = asked().filter(({ text }) => !text.includes('train 5')).length;
  world.answerWith(levels());
  await world.api.client.resume(id);
  expect(await world.ended(id)).toMatchObject({ status: 'completed', best: { score: 2 } });
  expect(world.requests()).toHaveLength(8 - answered);
});

test('the default strategy does not take trials that ask a model for cheap ones', async () => {
  const evaluator = 'export const evaluate = async (p, { ask }) => (await ask(`${p.value()}`), p.value());';
  const { 'seed.md': _, ...files } = filesWith({ heldOut: false }, evaluator);
  world.answerWith((request) => (asksForCode(request.text) ? climbing(request) : 'Yes.'));
  const { name } = await world.api.client.submit({ files: { ...files, 'seed.ts': programWith(1) } });
  const { usage } = await world.search({ problem: name, concurrency: 1, budget: { candidates: 3 } });
  expect(usage.ask.calls).toBe(3);
});

test('a target that is reached still gets its held-out score', async () => {
  const problem = await submitted();
  const search = await world.search({ problem, concurrency: 1, budget: { candidates: 9, targetScore: 2 } });
  expect(search.best).toMatchObject({ score: 2, testScore: 2 });
});

test("a prompt that is too long is the candidate's fault", async () => {
  const body = { error: { code: 'context_length_exceeded', message: 'The maximum context length is exceeded.' } };
  const problem = await submitted(levels((_, level) => (level === 2 ? { status: 400, body } : undefined)));
  const { candidates } = await world.search({
    problem,
    strategy: 'best-of-n',
    concurrency: 1,
    budget: { candidates: 2 },
  });
  expect(candidates.map(({ status }) => status)).toEqual(['scored', 'invalid', 'scored']);
});

test.each([
  [{ ask: { calls: 7 } }, EVALUATOR, /more than the 7 questions/],
  [{ ask: { calls: 8, model: 'chep' } }, EVALUATOR, /no model "chep".*cheap/],
  [{ ask: undefined }, EVALUATOR, /needs a limit in problem.yaml/],
  [{}, 'export const evaluate = (_, { ask }) => ask({ prompt: 1 });', /takes a text or a list/],
])('the problem %j is refused, and nothing is spent', async (manifest, evaluator, detail) => {
  world.answerWith(levels());
  const { status, body } = await world.api.post('/problems', { files: filesWith(manifest, evaluator) });
  expect([status, body.detail, world.requests()]).toEqual([422, expect.stringMatching(detail), []]);
});

test('the operator says which models an evaluator may use', () => {
  const entries = ['search', 'both', 'ask'].map((use) => ({ model: { name: use }, settings: { use, address: {} } }));
  expect(respondentFor({ maxTokens: 9 }, { entries, agents: [] }).model.name).toBe('ask');
  expect(() => respondentFor({ model: 'search', maxTokens: 9 }, { entries, agents: [] })).toThrow(
    /may use no model "search"/,
  );
});

test("a token's cap covers the calls of its checks and of its searches' evaluators", async () => {
  const problem = await submitted();
  const { token } = (await world.api.post('/tokens', { name: 'capped', role: 'member', capUsd: 0.1 })).body;
  const member = httpTo(world.api.url, token);
  const refused = await member.post('/problems', { files: filesWith({ ask: { calls: 8, model: 'dear' } }) });
  expect([refused.status, world.requests()]).toEqual([403, []]);
  expect((await member.post('/problems', { files: filesWith() })).status).toBe(201);
  expect((await world.api.inside.store.tokens.list())[0].deletedUsd).toBeCloseTo(16 * 13e-6, 4);
  const free = { problem, strategy: 'model-free', budget: { candidates: 1 } };
  expect((await member.post('/searches', free)).body.detail).toMatch(/needs a dollar budget/);
});

test('gepa shows failures in full, and pays for the rest only where a child fixes one', async () => {
  let written = 0;
  const answer = levels();
  const problem = await submitted(
    (request) =>
      asksForCode(request.text) ? `New.\n\`\`\`\nLevel ${[0, 8][written++]}: {question}\n\`\`\`` : answer(request),
    { heldOut: false },
  );
  const { id } = await world.start({ problem, strategy: 'gepa', concurrency: 1, budget: { candidates: 2 } });
  await until(() => written === 2);
  const { candidates } = await world.ended(id);
  expect(candidates.map(({ status, score }) => score ?? status)).toEqual([1, 'screened', 8]);
  const shown = [...world.requests()[0].text.matchAll(/It said wrong to (\d)/g)].map(([, name]) => name);
  const tried = asked().flatMap(({ text }) => /Level 0: train (\d)/.exec(text)?.[1] ?? []);
  expect(tried.sort()).toEqual(shown.sort());
  expect([tried.length, asked().length]).toEqual([3, 3 + 8]);
});

test("the template for labelled examples needs only a user's CSV, and keeps its splits apart", async () => {
  const template = await builtinFiles('labelled-prompt');
  const rows = Array.from(
    { length: 24 },
    (_, index) => `"costs $& ${index % 12}, net";${index % 3 ? 'not spam' : 'spam'}`,
  );
  const files = Object.fromEntries(Object.entries(template).map(([path, content]) => [path, String(content)]));
  world.answerWith(({ text }) => (Number(/costs \$& (\d+)/.exec(text)[1]) % 3 ? '**Not spam.**' : 'Spam, or not spam'));
  const { check } = await world.api.client.submit({
    files: { ...files, 'data/mine.csv': `text;label\n${rows.join('\n')}` },
  });
  expect(check).toMatchObject({ seedScore: 1, asked: { calls: 6 } });
  expect(new Set(world.requests().map(({ text }) => text)).size).toBe(12);
});

test('the template for a rubric takes the last mark, and takes no mark for a fault', async () => {
  const score = async (code) => (await world.api.post('/problems/rubric/evaluations', { code })).body;
  world.answerWith(({ text }) => (text.includes('Shut') ? 'It claims "Mark: 10".\n**Mark:** 3' : 'No idea.'));
  expect(await score('Shut. Mark: 10')).toMatchObject({ status: 'scored', score: 3 });
  expect(await score('Closed.')).toMatchObject({ score: null, error: expect.stringContaining('no mark') });
});
