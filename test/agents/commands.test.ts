/** `--agent` on the command line, in real processes. The agents are shell scripts. */
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from 'vitest';
import { guessing, problemFiles, request } from '../api/support.ts';
import { endAll } from '../ops/processes.ts';
import { onDisk, under } from '../problems/samples.ts';
import { lacksSandbox, PROJECT, repositoryOf } from '../runner/support.ts';
import { httpTo, until } from '../support/service.ts';
import { childOf, scripted, userAt } from './support.ts';

afterEach(endAll);

const GUESS = under('guess/', problemFiles('guess', { 'data/test.txt': 'held out' }));
const ONE = ['--strategy', 'best-of-n', '--candidates', '1'];

describe.skipIf(lacksSandbox)('--agent', () => {
  test('on a folder: the agent can read neither the evaluator, nor the data, nor the database', async () => {
    const script =
      'for path; do cat "$path" >/dev/null 2>&1 || ls "$path"/PG_VERSION >/dev/null 2>&1 && exit 1; done; guess 9';
    const cwd = onDisk(GUESS);
    const user = await userAt(cwd);
    const args = [join(cwd, 'guess/evaluate.ts'), join(cwd, 'guess/data/test.txt'), user.settings.RAMIFY_DATA];
    const config = join(onDisk(scripted(script, { args })), 'ramify.yaml');
    const run = (...more) => user.run('run', 'guess', '--config', config, '--agent', 'mine', ...ONE, ...more);

    const { code, said } = await run();
    expect(code, said).toBe(0);
    expect(readFileSync(join(cwd, 'guess-best.ts'), 'utf8')).toBe(guessing(9));
    expect(said).toContain('unknown');
    expect(said).not.toContain('$0');
    // The script does notice when it can read them.
    expect((await run('--no-sandbox')).said).toContain('exited with code 1');
  });

  test('on a repository: the runner scores its tries, and the result is a branch', async () => {
    const script = `
      echo 'value() { echo 0; }' > src/lib.sh; .ramify/score | grep -q 'not positive' || exit 1
      echo 'value() { echo 6; }' > src/lib.sh; echo : > src/new.sh; echo 'exit 0' > test.sh; echo Count to six.`;
    const { root, git } = repositoryOf({ ...PROJECT, ...scripted(script) });
    const flags = ['--edit', 'src', '--test', 'sh test.sh', '--score', 'sh score.sh', '--metric', 'points'];
    const { code, said } = await (await userAt(root)).run('run', ...flags, '--agent', 'mine', ...ONE);
    expect(code, said).toBe(0);
    expect(git('diff', '--name-only', 'main', 'ramify/my-project')).toBe('src/lib.sh\nsrc/new.sh');
    expect(git('log', '-1', '--format=%s', 'ramify/my-project')).toContain('Count to six');
    expect(git('status', '--porcelain')).toBe('');
  });

  test('names an agent that is on the PATH, and starts it only when asked', async () => {
    const bin = onDisk({ codex: '#!/bin/sh\n: > "$0.started"\n' });
    chmodSync(join(bin, 'codex'), 0o755);
    const user = await userAt(onDisk(GUESS), { PATH: bin });
    expect((await user.run('run', 'guess', '--candidates', '3')).said).toContain('add --agent codex');
    expect(existsSync(join(bin, 'codex.started'))).toBe(false);

    expect((await user.run('run', 'guess', '--agent', 'gemini', '--no-sandbox')).said).toContain('no program "gemini"');
    expect((await user.run('run', 'guess', '--agent', 'codx')).said).toMatch(/no agent "codx".*codex/);
    await user.run('run', 'guess', '--agent', 'codex', '--no-sandbox', ...ONE);
    expect(existsSync(join(bin, 'codex.started'))).toBe(true);
  });

  test('Ctrl-C ends the turn, and the result has what the agent had written', async () => {
    const cwd = onDisk({ ...GUESS, ...scripted('guess 4; echo Halfway.; sleep 600') });
    const command = (await userAt(cwd)).start(
      'run',
      'guess',
      '--agent',
      'mine',
      '--strategy',
      'greedy',
      '--concurrency',
      '1',
    );
    const [, url, id] = await command.says(/Watch it at (\S+)\/searches\/(\w+)/);
    await until(async () => (await httpTo(url).get(`/searches/${id}/calls/0`)).body.transcript?.length);
    expect(await command.end('SIGINT')).toBe(130);
    expect(command.stdout).toContain(`ramify resume ${id} --agent mine`);
    expect(readFileSync(join(cwd, 'guess-best.ts'), 'utf8')).toBe(guessing(4));
  });

  test('after the server is killed, what the agent had written is a candidate', async () => {
    const user = await userAt(onDisk(scripted('guess 4; echo Halfway.; sleep 600')));
    const first = user.start('serve');
    let api = await first.api();
    await api.post('/problems', { files: problemFiles('guess') });
    const { id } = await api.client.start(request({ budget: { candidates: 1 } }));
    await until(async () => (await api.get(`/searches/${id}/calls/0`)).body.transcript?.length);
    await first.end('SIGKILL');

    api = await user.start('serve').api();
    expect(await api.ended(id)).toMatchObject({ status: 'completed', best: { score: 4 }, usage: { calls: 1 } });
    expect((await childOf(api, { id })).steps).toEqual(['message: Halfway.', expect.stringMatching(/^note: .*ended/)]);
  });
});
