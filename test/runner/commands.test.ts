/** The commands on a repository, as real processes. The model is a scripted one. */
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { readEnvironment } from '../../server/config.ts';
import { endAll, launch } from '../ops/processes.ts';
import { onDisk } from '../problems/samples.ts';
import { startModelServer } from '../support/model-server.ts';
import { startService, until, usingModel } from '../support/service.ts';
import { gitAt, lacksSandbox, PROJECT, repositoryOf } from './support.ts';

const FLAGS = ['--edit', 'src', '--test', 'sh test.sh', '--score', 'sh score.sh', '--metric', 'points'];
const GREEDY = [
  '--strategy',
  'best-of-n',
  '--settings',
  '{"selection": {"kind": "ranked", "size": 1}}',
  '--concurrency',
  '1',
];

const edit = (idea, from, to) => `${idea}\n\nsrc/lib.sh\n<<<<<<< SEARCH\n${from}\n=======\n${to}\n>>>>>>> REPLACE`;
/** Adds one to the value of the program that it is shown. */
function counting({ text }, first = '') {
  const [line, value] = [...text.matchAll(/^value\(\) \{ echo (\d+); \}/gm)].at(-1);
  return edit(`Count <b>past</b> ${value}.`, line, `${first}value() { echo ${Number(value) + 1}; }`);
}

let api, model, script;
beforeAll(async () => {
  model = await startModelServer((request) => script(request));
  api = await startService(usingModel(model));
});
afterAll(() => Promise.all([api.close(), model.close()]));
afterEach(endAll);

function userAt(cwd) {
  const temporary = onDisk({});
  const settings = { PATH: process.env.PATH, HOME: onDisk({}), TMPDIR: temporary, RAMIFY_URL: api.url };
  const start = (...args) => launch(args, settings, cwd);
  async function json(...args) {
    const command = start(...args, '--json');
    expect(await command.ended, command.stderr).toBe(0);
    return { ...JSON.parse(command.stdout), said: command.stderr };
  }
  return { start, json, leftovers: () => readdirSync(temporary).filter((name) => name.startsWith('ramify')) };
}

describe.skipIf(lacksSandbox)('ramify on a repository', () => {
  test("run hands back a branch, a patch and a report, and changes nothing of the user's", async () => {
    const files = {
      ...PROJECT,
      'src/lib.sh': '# Counts.\r\nvalue() { echo 1; } #\r\n',
      'NOTES.md': 'Mind the gap.',
      'other.txt': 'a',
    };
    const { root, git } = repositoryOf(files);
    git('branch', 'ramify/my-project');
    const dirty = { 'other.txt': 'b', 'src/new.sh': ':\n', 'diary.txt': 'private', '.env': 'KEY=env-secret' };
    for (const [path, text] of Object.entries(dirty)) writeFileSync(join(root, path), text);
    for (const hook of ['post-checkout', 'reference-transaction', 'post-index-change']) {
      writeFileSync(join(root, '.git/hooks', hook), '#!/bin/sh\ntouch hooked\n');
    }
    const state = () => [
      git('--no-optional-locks', 'status', '--porcelain'),
      git('rev-parse', 'HEAD', 'ramify/my-project'),
      git('worktree', 'list'),
      ...['.git/index', 'src/lib.sh'].map((path) => readFileSync(join(root, path), 'latin1')),
    ];
    const before = state();
    for (const hook of readdirSync(join(root, '.git/hooks'))) chmodSync(join(root, '.git/hooks', hook), 0o755);
    script = ({ text }) => {
      const [line, value] = [...text.matchAll(/^value\(\) \{ echo (\d+); \} #/gm)].at(-1);
      return edit(`Count <b>past</b> ${value}.`, line, line.replace(value, Number(value) + 1));
    };

    const { json, leftovers } = userAt(root);
    const heldOut = ['--held-out', 'echo held-out-secret; sh score.sh'];
    const result = await json('run', ...FLAGS, ...heldOut, '--read', '*.md', ...GREEDY, '--candidates', '2');
    expect(result).toMatchObject({
      branch: 'ramify/my-project-2',
      file: '.ramify/my-project-best.patch',
      best: { score: 3, testScore: 3 },
    });
    expect([state(), leftovers()]).toEqual([before, []]);
    expect(git('log', '--format=%s', `HEAD..${result.branch}`).split('\n')).toEqual([
      'Count <b>past</b> 2',
      'Count <b>past</b> 1',
      'Start where the search did',
    ]);
    expect(git('log', '-1', '--format=%b', result.branch)).toContain('points: 3, from 2.');
    expect(git('diff', '--name-only', 'HEAD', result.branch).split('\n')).toEqual([
      'other.txt',
      'src/lib.sh',
      'src/new.sh',
    ]);
    expect(git('show', `${result.branch}:src/lib.sh`)).toBe('# Counts.\r\nvalue() { echo 3; } #');
    git('apply', '--check', result.file);
    const prompts = model.requests.map(({ text }) => text).join();
    expect(prompts).toContain('Mind the gap.');
    expect(prompts).not.toMatch(/secret|private/);

    expect((await api.get(`/searches/${result.id}/best?format=patch`)).body).toContain('+value() { echo 3; }');
    expect((await api.client.problem('my-project')).tamperProof).toBe(false);
    expect(await json('best', result.id)).toMatchObject({ branch: result.branch });
    const page = readFileSync(join(root, (await json('report', result.id)).file), 'utf8');
    expect(page).toMatch(/from 1 to 3[^]*Held out[^]*Count &lt;b&gt;past[^]*class="added">\+value[^]*2 calls/);
    expect(page).not.toMatch(/secret|score\.sh|<b>|<script|\b(src|href)=/);
    expect(git('status', '--short')).not.toContain('report');
  });

  test('a search outlives Ctrl-C and kill -9, says that it waits, and takes a runner elsewhere', async () => {
    const { root } = repositoryOf();
    const { start, json, leftovers } = userAt(root);
    await json('init', ...FLAGS, '--name', 'durable');
    script = (request) => counting(request, 'sleep 0.2\n');
    const scored = async (id, count) => until(async () => (await api.client.search(id)).best?.score >= count);

    const first = start('run', ...GREEDY, '--candidates', '1000');
    const [, id] = await first.says(/searches\/(\w+)/);
    await scored(id, 2);
    expect(await first.end('SIGINT')).toBe(130);
    expect([first.stdout, leftovers()]).toEqual([expect.stringMatching(/branch ramify\/durable[^]*ramify resume/), []]);

    const second = start('resume', id);
    await scored(id, (await api.client.search(id)).best.score + 1);
    await second.end('SIGKILL');
    expect(gitAt(root)('worktree', 'list').split('\n')).toHaveLength(1);

    const clone = onDisk({});
    gitAt(clone)('clone', root, '.');
    const bystander = userAt(clone).start('resume', id);
    await bystander.says(/waits for a runner.*\n +ramify attach \w+ --url \S+ --edit src --test 'sh test.sh'/);
    const unarmed = userAt(clone).start('attach', id);
    expect([await unarmed.ended, unarmed.stderr]).toEqual([
      1,
      expect.stringContaining('takes no command from a server'),
    ]);

    const { score } = (await api.client.search(id)).best;
    const attached = start('attach', id);
    await scored(id, score + 1);
    expect((await api.client.search(id)).waiting).toBeNull();
    await api.client.stop(id);
    expect([await attached.end('SIGINT'), leftovers()]).toEqual([0, []]);
  });

  test('compare holds one runner for all its searches', async () => {
    script = counting;
    const flags = [...FLAGS, '--name', 'compared', '--strategies', 'reflexion', '--seeds', '1', '--candidates', '1'];
    const { searches } = await userAt(repositoryOf().root).json('compare', ...flags);
    expect(searches.map(({ best }) => best.score)).toEqual([2, 2]);
  });

  test('with no gain there is no branch', async () => {
    const { root, git } = repositoryOf();
    script = () => edit('Do nothing.', 'value() { echo 1; }', 'value() { :; echo 1; }');
    const command = userAt(root).start('run', ...FLAGS, '--name', 'idle', ...GREEDY, '--candidates', '1');
    expect([await command.ended, command.stdout]).toEqual([0, expect.stringContaining('No gain')]);
    expect([git('branch', '--list'), existsSync(join(root, '.ramify/idle-best.patch'))]).toEqual(['* main', false]);
  });
});

test("a repository's .env steers nothing, and gives models only where it speaks of Ramify", () => {
  const application = 'PORT=1\nDATABASE_URL=postgres://app\nMODEL_KEY=k\n';
  const read = (files, inRepository) => {
    const cwd = process.cwd();
    process.chdir(onDisk(files));
    try {
      const { PORT, DATABASE_URL, MODEL_KEY } = readEnvironment({}, { inRepository });
      return [PORT === '1', DATABASE_URL === 'postgres://app', MODEL_KEY === 'k'];
    } finally {
      process.chdir(cwd);
    }
  };
  expect(read({ '.env': application }, false)).toEqual([true, true, true]);
  expect(read({ '.env': application }, true)).toEqual([false, false, false]);
  expect(read({ '.env': application, '.ramify/repositories/a-1.json': '' }, false)).toEqual([false, false, false]);
  expect(read({ '.env': `${application}RAMIFY_MODEL=m` }, true)).toEqual([false, false, true]);
});
