import { beforeAll, describe, expect, it } from 'vitest';
import { expectHighest } from '../support/best.ts';
import { until } from '../support/service.ts';
import { climbing, editOf, programWith, REWRITES, rewriteTo, useService } from './support.ts';

const world = useService();
let problem;

beforeAll(async () => {
  problem = await world.submit(`// The evaluator's secret.
    if (value < 0) return { invalid: 'The value must not be negative.' };
    return { score: value, feedback: 'It returned ' + value };`);
});

const statusesOf = ({ candidates }) => candidates.slice(1).map(({ status }) => status);
const editing = { settings: { operators: { rewrite: null, edit: {} } }, ...REWRITES, concurrency: 1 };
const repairing = { ...editing, settings: { ...editing.settings, repairs: 1 } };

describe('the strategy islands with a scripted model', () => {
  let search;

  beforeAll(async () => {
    world.answerWith(climbing);
    search = await world.search({ problem, strategy: 'islands', budget: { candidates: 60 } });
  });

  it('improves on the seed, within its budget', () => {
    expect(search).toMatchObject({ status: 'completed', seedScore: 1, notice: null, usage: { candidates: 60 } });
    expect(search.candidates).toHaveLength(61);
    expect(search.best.score).toBeGreaterThan(10);
    expectHighest(search.best, search.candidates);
  });

  it('crosses two parents, and shows the model both with their feedback', async () => {
    const { id } = search.candidates.find(({ operator }) => operator === 'crossover');
    const child = await world.api.client.candidate(id);
    expect(new Set(child.parents).size).toBe(2);
    for (const parent of await Promise.all(child.parents.map((each) => world.api.client.candidate(each)))) {
      expect(child.prompt).toContain(parent.code.trim());
      expect(child.prompt).toContain(parent.feedback);
    }
    expect(child.reply).toContain(child.code);
    expect(child.call.inputTokens).toBeGreaterThan(0);
  });

  it('breeds on every island, and across them', () => {
    const islandOf = new Map(search.candidates.slice(1).map(({ id, island }) => [id, island]));
    expect(new Set(islandOf.values()).size).toBe(search.settings.islands);
    const hasMigrantParent = ({ parents, island }) => parents.some((id) => (islandOf.get(id) ?? island) !== island);
    expect(search.candidates.some(hasMigrantParent)).toBe(true);
  });

  it("shows the description, and never the evaluator's source", () => {
    for (const { text } of world.requests()) {
      expect(text).toContain('Return a large number.');
      expect(text).not.toContain('secret');
    }
  });

  it('gives a download that scores the same again', async () => {
    const code = new TextDecoder().decode((await world.api.client.best(search.id)).bytes);
    expect((await world.api.client.evaluate(problem, { code })).score).toBe(search.best.score);
  });

  it('replays with no difference and no call', async () => {
    const calls = world.requests().length;
    const report = await world.api.client.replay(search.id);
    // The clock decides which model-free operators run, and one that negates the value makes an invalid child.
    const { scored, invalid = 0 } = search.counts;
    expect(report).toMatchObject({ rebuilt: calls, scored: scored + invalid, differences: [] });
    expect(world.requests()).toHaveLength(calls);
  });

  it('reports in a replay a stored reply or score that was changed', async () => {
    const [first, second] = search.candidates.filter(({ model, status }) => model && status === 'scored');
    const { journal, history } = world.api.inside.store;
    const [one, other] = await Promise.all([first, second].map(({ number }) => history.candidate(search.id, number)));
    const writer = journal.writer();
    writer.put('calls', { ...(await history.call(search.id, one.call)), reply: rewriteTo(12_345) });
    writer.put('candidates', { ...other, score: 54_321 });
    await writer.commit();
    expect((await world.api.client.replay(search.id)).differences).toEqual([
      { candidate: first.id, message: 'Its reply now gives another program.' },
      { candidate: second.id, message: 'Its score 54321 is not that of its evaluation.' },
    ]);
  });
});

describe('what becomes of a reply', () => {
  it('samples best-of-n from the seed alone', async () => {
    world.answerWith(climbing);
    const { id, candidates } = await world.search({ problem, ...REWRITES, budget: { candidates: 8 } });
    expect(new Set(candidates.slice(1).flatMap(({ parents }) => parents))).toEqual(new Set([`${id}-0`]));
  });

  it('does not evaluate a duplicate, whatever its comments and layout', async () => {
    world.answerWith(({ index }) => rewriteTo(index === 0 ? '2' : `  2 /* try ${index} */`));
    const search = await world.search({ problem, ...REWRITES, concurrency: 1, budget: { candidates: 3 } });
    expect(statusesOf(search)).toEqual(['scored', 'duplicate', 'duplicate']);
    expect(search.usage.evaluations).toBe(2);
  });

  it('replays a child that the evaluator refused, as well as those with a score', async () => {
    world.answerWith(({ index }) => rewriteTo([2, -2][index]));
    const { id, counts } = await world.search({ problem, ...REWRITES, budget: { candidates: 2 } });
    expect(counts).toMatchObject({ scored: 2, invalid: 1 });
    expect(await world.api.client.replay(id)).toMatchObject({ scored: 3, differences: [] });
  });

  it('never evaluates a reply that was cut off', async () => {
    world.answerWith(() => ({ text: rewriteTo(99), finishReason: 'length' }));
    const search = await world.search({ problem, ...REWRITES, budget: { candidates: 2 } });
    expect(statusesOf(search)).toEqual(['unusable', 'unusable']);
    expect(search).toMatchObject({ fault: true, usage: { evaluations: 1 }, best: { score: 1 } });
    expect(search.reason).toContain('No candidate was scored');
  });

  it('keeps the text outside the evolve block', async () => {
    world.answerWith(() => `\`\`\`ts\nconst outside = 7;\n${programWith(5)}\`\`\``);
    const { candidates } = await world.search({ problem, ...REWRITES, budget: { candidates: 1 } });
    expect((await world.api.client.candidate(candidates[1].id)).code).toBe(programWith(5));
  });

  it.each([
    ['error', 'missing()', 'seed.ts:3: ReferenceError: missing is not defined'],
    ['error', '1 +', 'seed.ts:3'],
    ['invalid', '-4', 'The value must not be negative.'],
  ])('gives a child that ends as %s (%s) one repair turn', async (status, expression, cause) => {
    world.answerWith(({ index }) => rewriteTo([expression, '-5', '6'][index]));
    const search = await world.search({ problem, ...repairing, budget: { candidates: 3 } });
    expect(search.candidates.slice(1)).toMatchObject([
      { status, score: null },
      { status: 'invalid', operator: 'repair', parents: [`${search.id}-1`] },
      { status: 'scored', operator: 'edit' },
    ]);
    expect(world.requests()[1].text).toContain(cause);
  });

  it('shows the closest lines when an edit does not match', async () => {
    world.answerWith(({ index }) => editOf(index === 0 ? '  return 1000;' : '  return 1;', '  return 8;'));
    const search = await world.search({ problem, ...repairing, budget: { candidates: 2 } });
    expect(statusesOf(search)).toEqual(['unusable', 'scored']);
    expect(world.requests()[1].text.split('What went wrong')[1]).toContain('return 1;');
  });

  it('asks a model that keeps failing at edits for rewrites', async () => {
    world.answerWith(({ text, index }) => (text.includes('SEARCH') ? editOf('absent', 'x') : rewriteTo(index)));
    const search = await world.search({ problem, ...editing, budget: { candidates: 5 } });
    expect(statusesOf(search)).toEqual(['unusable', 'unusable', 'unusable', 'scored', 'scored']);
  });

  it("records a program that brings the sandbox down as one failure, and keeps its neighbours' scores", async () => {
    const limited = await world.submit('return value;', { limits: { seconds: 5, memoryMb: 32 } });
    const hog = '(() => { const map = new Map(); for (let n = 0; ; n++) map.set(n, n); })()';
    world.answerWith(({ index }) => rewriteTo({ 2: hog, 4: 'NaN', 6: 'value()' }[index] ?? index + 2));
    const search = await world.search({ problem: limited, ...REWRITES, budget: { candidates: 9 } });
    const scores = search.candidates.flatMap(({ score }) => score ?? []);
    expect(scores.sort((a, b) => a - b)).toEqual([1, 2, 3, 5, 7, 9, 10]);
    expect(search.status).toBe('completed');
  });
});

describe('a search over time', () => {
  it('repeats exactly, from one seed and one step at a time', async () => {
    const request = { problem, strategy: 'model-free', concurrency: 1, budget: { candidates: 30 } };
    const lineage = ({ candidates }) => candidates.map(({ operator, score, idea }) => [operator, score, idea]);
    const [first, second] = [await world.search(request), await world.search(request)];
    expect(first.notice).toContain('No model is in use');
    expect(lineage(second)).toEqual(lineage(first));
  });

  it('stores and scores the replies that are in flight at a pause', async () => {
    let answer;
    const held = new Promise((resolve) => (answer = resolve));
    world.answerWith((request) => held.then(() => climbing(request)));
    const { id } = await world.start({ problem, ...REWRITES, concurrency: 3, budget: { candidates: 10 } });
    await until(() => world.requests().length === 3);
    await world.api.client.pause(id);
    answer();
    await until(async () => (await world.api.client.search(id)).counts.scored === 4);
    expect(world.requests()).toHaveLength(3);
    await world.api.client.resume(id);
    expect(await world.ended(id)).toMatchObject({ status: 'completed', usage: { calls: 10, candidates: 10 } });
  });

  it('goes on by itself after a restart, and loses no reply', async () => {
    world.answerWith((request) => ({ text: climbing(request), delayMs: 40 }));
    const { id } = await world.start({ problem, ...REWRITES, concurrency: 2, budget: { candidates: 80 } });
    await until(() => world.requests().length > 4);
    await world.restart();
    const search = await world.ended(id);
    expect(search).toMatchObject({ status: 'completed', counts: { scored: 81 }, best: { score: 81 } });
    expect(world.requests()).toHaveLength(80);
  });
});
