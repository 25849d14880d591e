import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import tar from 'tar-stream';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { unpack, zip } from '../../server/problems/archive.ts';
import { asText, under, without } from '../problems/samples.ts';
import { expectRefusal, guessing, problemFiles, startApi } from './support.ts';

let api;
beforeAll(async () => {
  api = await startApi();
  await api.client.submit({ files: problemFiles('guess') });
});
afterAll(() => api.close());

function tarOf(files, headers = {}) {
  const pack = tar.pack();
  for (const [name, content] of Object.entries(files)) pack.entry({ name, ...headers[name] }, content);
  pack.finalize();
  return buffer(pack);
}

function formOf(parts) {
  const form = new FormData();
  for (const part of parts) form.append(...part);
  return form;
}

/** A search that only scores the seed and the guesses given. */
async function searchWith(problem, guesses, more = {}) {
  const seeds = guesses.map((guess) => ({ code: guessing(guess) }));
  const best = Math.max(...guesses);
  const { id } = await api.client.start({ problem, seeds, budget: { candidates: 1, targetScore: 0 }, ...more });
  for await (const event of api.client.events(id)) expect(event.id).toBeGreaterThan(0);
  expect((await api.client.candidate(`${id}-${guesses.indexOf(best) + 1}`)).status).toBe('scored');
  return id;
}

describe('uploads', () => {
  const files = problemFiles('packed', { 'data/größe.csv': 'a,b\n1,2\n' });
  const blobs = Object.entries(files).map(([path, text]) => [path, new Blob([text])]);

  test('a new problem is scored and checked', async () => {
    const { status, body } = await api.post('/problems', { files });
    expect(status).toBe(201);
    expect(body).toMatchObject({ name: 'packed', version: 1, seedScore: 1, check: { repeatable: true }, notes: [] });
  });

  test.each([
    ['JSON that curl calls a form', () => JSON.stringify({ files })],
    ['JSON as PowerShell saves it', () => Buffer.from(`\uFEFF${JSON.stringify({ files })}`, 'utf16le')],
    ['a zip', () => zip(files)],
    ['a zip from macOS', () => zip({ ...under('My problem/', files), '__MACOSX/._seed.ts': 'x', '.DS_Store': 'x' })],
    ['a tar', () => tarOf(files)],
    ['a tar.gz', async () => gzipSync(await tarOf(under('./', files)))],
    ['a form with paths as file names', () => formOf(blobs.map(([path, blob]) => ['files', blob, `folder/${path}`]))],
    ['a form with paths as field names', () => formOf(blobs.map(([path, blob]) => [path, blob, 'upload']))],
    ['a form of text fields', () => formOf(Object.entries(files))],
    ['a form with one zip', () => formOf([['file', new Blob([zip(files)]), 'packed.zip']])],
  ])('the same files as %s are the same version', async (_, body) => {
    expect(await api.post('/problems', await body())).toMatchObject({ status: 200, body: { version: 1 } });
  });

  test('they come back as they were sent', async () => {
    expect((await api.get('/problems/packed/files')).body).toEqual({ files });
    const archive = await api.client.request('GET', '/problems/packed/archive');
    expect(asText(await unpack(new Uint8Array(await archive.arrayBuffer())))).toEqual(files);
  });

  test('two at once make one version', async () => {
    const replies = await Promise.all([1, 2].map(() => api.post('/problems', { files: problemFiles('twice') })));
    expect(replies.map(({ status, body }) => [status, body.version]).sort()).toEqual([
      [200, 1],
      [201, 1],
    ]);
  });

  test('a check stores nothing', async () => {
    const { body } = await api.post('/checks', { files: problemFiles('tried') });
    expect(body).toMatchObject({ name: 'tried', seedScore: 1 });
    expectRefusal(await api.get('/problems/tried'), 404, /no problem "tried"/);
  });

  test("an importer's report stays with the problem", async () => {
    const files = {
      'initial_program.py': 'def f():\n    return 1\n',
      'evaluator.py': 'def evaluate(path):\n    return {"combined_score": 1}\n',
      'config.yaml': 'max_iterations: 7\ncheckpoint_interval: 3\n',
    };
    expectRefusal(await api.post('/problems?name=moved', { files }), 422, /RAMIFY_RUNTIMES=isolate,process/);
    const { body } = await api.post('/problems', { files: problemFiles('noted', { 'seeds/a.py': 'x = 1\n' }) });
    expect(body.notes).toEqual([expect.stringContaining('seeds/a.py is left out')]);
    expect((await api.get('/problems/noted')).body.notes).toEqual(body.notes);
    expect((await api.post('/problems/noted/check')).body.notes).toEqual(body.notes);
  });
});

describe('bad input is refused with its place, and stores nothing', () => {
  const changed = (changes) => ({ files: problemFiles('bad', changes) });
  const manifest = (line) => changed({ 'problem.yaml': `name: bad\ndescription: x\n${line}\n` });
  test.each([
    ['malformed JSON', '{"files": {', 400, /not valid JSON/],
    ['no body', undefined, 422, /files: missing/],
    ['an unknown field', { file: {} }, 422, /unknown key "file". Did you mean "files"/],
    ['malformed YAML', manifest('limits: [1'), 422, /^problem\.yaml:\d/],
    ['an unknown key', manifest('directon: minimize'), 422, /^problem\.yaml:3.*Did you mean "direction"/],
    ['an unknown strategy', manifest('search: { strategy: modelfree }'), 422, /Did you mean "model-free"/],
    ['no seed', { files: without(problemFiles('bad'), 'seed.ts') }, 422, /no seed/],
    ['no evaluator', { files: without(problemFiles('bad'), 'evaluate.ts') }, 422, /no evaluator/],
    ['an evaluator with no export', changed({ 'evaluate.ts': 'export const x = 1;' }), 422, /evaluate\.ts.*export/s],
    ['a seed with no export', changed({ 'seed.ts': 'export const gess = () => 1;' }), 422, /export.*guess/],
    ['a syntax error', changed({ 'seed.ts': '\nexport const guess = (;' }), 422, /seed\.ts:2/],
    ['a seed that throws', changed({ 'seed.ts': guessing('(null as any).x') }), 422, /seed\.ts:2/],
    ['an invalid seed', changed({ 'seed.ts': guessing(-1) }), 422, /seed is invalid: Guess from 0/],
    ['a path that leaves the folder', changed({ '../x.ts': '' }), 422, /leaves the folder/],
    ['a zip that is cut short', zip(problemFiles('bad')).subarray(0, 200), 422, /damaged or cut short/],
    ['a 7z archive', Buffer.from('377abcaf271c00040102030405', 'hex'), 415, /not a zip, tar or tar\.gz/],
  ])('%s', async (_, body, status, detail) => {
    expectRefusal(await api.post('/problems', body), status, detail);
    expect((await api.get('/problems/bad')).status).toBe(404);
  });

  test('a link in an archive, and a malformed form', async () => {
    const link = { 'data/a': { type: 'symlink', linkname: 'elsewhere' } };
    const archive = await tarOf(problemFiles('bad', { 'data/a': '' }), link);
    expectRefusal(await api.post('/problems', archive), 422, /data\/a is a link/);
    const headers = { 'content-type': 'multipart/form-data; boundary=b' };
    expectRefusal(await api.post('/problems', 'no parts', headers), 400, /multipart body is malformed/);
  });
});

describe('scoring one program', () => {
  const score = (body) => api.post('/problems/guess/evaluations', body);

  test('takes code or files', async () => {
    const scored = { status: 'scored', score: 8, metrics: { half: 4 }, feedback: 'Guessed 8', error: null };
    expect(await score({ code: guessing(8) })).toMatchObject({ status: 200, body: scored });
    const files = { 'index.ts': "export { guess } from './other.ts';", 'other.ts': guessing(8) };
    expect((await score({ files })).body).toMatchObject(scored);
  });

  test('hands over split, seed and params', async () => {
    const evaluate = 'export const evaluate = (_, { split, seed, params }) =>\n';
    const files = problemFiles('echo', {
      'problem.yaml': 'name: echo\ndescription: x\nlimits: { seconds: 1, memoryMb: 32 }\nparams: { a: 1, b: 1 }',
      'evaluate.ts': `${evaluate}({ score: _.guess(), feedback: JSON.stringify([split, seed, params]) });`,
    });
    await api.client.submit({ files });
    const request = { code: guessing(1), split: 'test', seed: 7, params: { b: 2 } };
    const { body } = await api.post('/problems/echo/evaluations', request);
    expect(JSON.parse(body.feedback)).toEqual(['test', 7, { a: 1, b: 2 }]);
  });

  test('a bad program is a result, and its neighbours keep their scores', async () => {
    const programs = [
      ['{ for (;;); }', /timeout/],
      ['guess() + 1', /error/],
      ['{ for (const all = []; ; ) all.push(new Array(1e6).fill(1)); }', /out-of-memory|timeout/],
      ['NaN', /invalid/],
      ['(;', /error/],
    ];
    const [neighbour, ...replies] = await Promise.all([
      score({ code: guessing(5) }),
      ...programs.map(([body]) => api.post('/problems/echo/evaluations', { code: guessing(body) })),
    ]);
    expect(neighbour.body.score).toBe(5);
    expect(replies).toMatchObject(
      programs.map(([, status]) => ({
        status: 200,
        body: { status: expect.stringMatching(status), score: null, error: expect.any(String) },
      })),
    );
  });

  test.each([
    [{}, 422, /either "code".*or "files"/],
    [{ code: 'x', files: {} }, 422, /either "code".*or "files"/],
    [{ code: 'x', split: 'valid' }, 422, /split/],
    [{ code: 'x', stage: 'ful' }, 422, /Did you mean "full"/],
    [{ code: 'x', version: 9 }, 404, /no version 9. The newest is 1/],
  ])('refuses %j', async (body, status, detail) => expectRefusal(await score(body), status, detail));
});

describe('versions', () => {
  const first = problemFiles('changing');
  const second = { ...first, 'evaluate.ts': first['evaluate.ts'].replace('score: guess', 'score: guess % 10') };
  const board = async (query = '') => (await api.get(`/problems/changing/leaderboard${query}`)).body;
  const scores = async (query = '') => (await board(query)).items.map(({ version, score }) => [version, score]);

  test('a leaderboard holds each program once, over all searches', async () => {
    await api.client.submit({ files: first });
    const search = await searchWith('changing', [19, 52]);
    await searchWith('changing', [52, 35]);
    const { items } = await board();
    expect(items.map(({ rank, score }) => [rank, score])).toEqual([52, 35, 19, 1].map((score, at) => [at + 1, score]));
    expect(items[0].search).toBe(search);
    const { next } = await board('?limit=3');
    expect(await board(`?after=${next}`)).toEqual({ items: items.slice(3), next: null });
    expectRefusal(await api.post('/problems/changing/rescore'), 409, /No earlier version/);
  });

  test('changed files make a version with a leaderboard of its own', async () => {
    const { status, body } = await api.post('/problems', { files: second });
    expect([status, body.version, body.notes]).toEqual([201, 2, [expect.stringMatching(/version 2.*evaluate\.ts/)]]);
    expect(await scores()).toEqual([]);
    expect(await scores('?version=1')).toHaveLength(4);
    const { body: problem } = await api.get('/problems/changing');
    expect(problem).toMatchObject({ version: 2, best: null, versions: [{ version: 2 }, { version: 1 }] });
    expect((await api.client.evaluate('changing', { code: guessing(52), version: 1 })).score).toBe(52);
  });

  test('old programs are scored again under the new one', async () => {
    const { status, body } = await api.post('/problems/changing/rescore');
    expect(status).toBe(201);
    expect(await api.ended(body.id)).toMatchObject({ status: 'completed', fault: false, usage: { candidates: 0 } });
    expect(await scores()).toEqual([9, 5, 2, 1].map((score) => [2, score]));
    expect(await scores('?version=1')).toEqual([52, 35, 19, 1].map((score) => [1, score]));
  });

  test('earlier files give their own version, and say so', async () => {
    const { status, body } = await api.post('/problems', { files: first });
    expect([status, body.version, body.notes]).toEqual([200, 1, [expect.stringMatching(/version 1.*gets 2/)]]);
  });

  test('searches on two versions are not compared', async () => {
    const ids = (await api.all('/searches')).filter(({ problem }) => problem === 'changing').map(({ id }) => id);
    expectRefusal(await api.get(`/curves?searches=${ids}`), 422, /only within one version/);
  });

  test('deleting a problem takes its versions and searches, and no file of another', async () => {
    expect((await api.remove('/problems/changing')).status).toBe(204);
    expect((await api.get('/problems/changing?version=1')).status).toBe(404);
    expect((await api.get('/searches?problem=changing')).body.items).toEqual([]);
    const { store } = api.inside;
    expect(await store.problems.files(await store.problems.find('guess'))).toEqual(problemFiles('guess'));
    expect((await api.post('/problems', { files: second })).body.version).toBe(1);
  });
});

test('a picture is served as an inert image, and follows the best', async () => {
  const picture = '`<svg><script>alert(1)</script><text>${program.guess()}</text></svg>`';
  const evaluate = `export const evaluate = (program) => ({ score: program.guess(), picture: ${picture} });`;
  await api.client.submit({ files: problemFiles('drawn', { 'evaluate.ts': evaluate }) });
  expect((await api.get('/problems/drawn/picture')).body).toContain('<text>1</text>');
  const id = await searchWith('drawn', [7]);
  const { picture: address } = (await api.get('/problems/drawn')).body;
  for (const path of [address.replace('/api/v1', ''), `/candidates/${id}-1/picture`]) {
    const { headers, body } = await api.get(path);
    expect(body).toMatch(/^<svg xmlns="http:\/\/www.w3.org\/2000\/svg">.*<text>7</);
    expect(headers.get('content-security-policy')).toMatch(/^default-src 'none';.* sandbox$/);
    expect(headers.get('x-content-type-options')).toBe('nosniff');
  }
  expectRefusal(await api.get('/problems/guess/picture'), 404, /no picture/);
});

test('problems are listed by name, in pages', async () => {
  const { items: all } = (await api.get('/problems')).body;
  expect(all.find(({ name }) => name === 'bin-packing')).toMatchObject({ builtin: true, direction: 'minimize' });
  const first = (await api.get('/problems?limit=7')).body;
  const rest = (await api.get(`/problems?after=${first.next}`)).body;
  expect([first.items.length, [...first.items, ...rest.items], rest.next]).toEqual([7, all, null]);
  expectRefusal(await api.get('/problems/bin-paking'), 404, /Did you mean "bin-packing"/);
});
