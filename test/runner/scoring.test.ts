/** A runner on real repositories, with real git and a real sandbox. */
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { listsProcesses } from '../ops/processes.ts';
import { onDisk } from '../problems/samples.ts';
import { FLAGS, lacksSandbox, program, PROJECT, repositoryOf, runnerAt } from './support.ts';

function withEnvironment(variables: Record<string, string>) {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

function isAnyRunning(mark) {
  const commandOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  return listsProcesses && readdirSync('/proc').some((pid) => /^\d+$/.test(pid) && commandOf(pid).includes(mark));
}

describe.skipIf(lacksSandbox)('before a search', () => {
  test.each([
    [{ test: ['echo "Error: 2 is not 3"; false'] }, /Error: 2 is not 3[^]*exited with code 1[^]*--expose/],
    [{ metric: 'loss' }, /METRIC points=1[^]*printed no loss/],
    [{ metric: undefined, score: 'echo done' }, /^done[^]*no number/],
    [{ edit: ['src/lib.js'] }, /src\/lib.js matches no file.*Did you mean "src\/lib.sh"/],
    [{ read: ['docs'] }, /"read": docs matches no file/],
    [{ edit: ['te*.sh'] }, /leaves no file[^]*tests or benchmarks.*test.sh/],
    [{ edit: ['../*'] }, /lies outside the repository/],
    [{ edit: ['big.txt'] }, /too much for a model.*big.txt \(2051 kB\)/],
    [{ time: ['true'] }, /either "time".*or "score"/],
    [{ setup: 'echo no such package; false' }, /no such package[^]*The setup failed/],
    [{ expose: ['..'] }, /holds the whole checkout/],
  ])('%j is refused, with the cause', async (flags, message) => {
    const { root } = repositoryOf({ ...PROJECT, ...('edit' in flags && { 'big.txt': 'x'.repeat(2_100_000) }) });
    await expect(runnerAt(root, { ...FLAGS, ...flags })).rejects.toThrow(message);
  });

  test('a sound project gets its figures, and no warning', async () => {
    const runner = await runnerAt(repositoryOf().root);
    expect(await runner.preflight()).toMatchObject({ score: 1, noise: 0, warnings: [], commands: { length: 2 } });
  });

  test('a weak one gets its noise, and a warning for each weakness', async () => {
    const { root } = repositoryOf({ ...PROJECT, 'src/words.txt': 'word '.repeat(40_000) });
    const runner = await runnerAt(root, { edit: ['**'], test: ['true'], score: 'sh score.sh; echo $RAMIFY_SEED' });
    const { noise, detectable, warnings } = await runner.preflight();
    expect([noise, detectable]).toEqual([expect.closeTo(1.29), expect.closeTo(3.23)]);
    expect(warnings).toEqual([
      expect.stringMatching(/tests or benchmarks, which are kept as they are: test.sh/),
      expect.stringMatching(/too large for the model: src\/words.txt/),
      expect.stringMatching(/could change how it is tested or scored.*score.sh/),
      expect.stringMatching(/^"true" still succeeds when the files in "edit" are broken/),
      expect.stringMatching(/RAMIFY_SEED" still succeeds/),
    ]);
  });

  test('the starting point is the checkout as it stands, seen from where the command is given', async () => {
    const inner = repositoryOf({ 'n.txt': '100' });
    const { root, git } = repositoryOf({ ...PROJECT, 'gone.txt': '', 'a [b]/lib.sh': 'n=1' });
    git('-c', 'protocol.file.allow=always', 'submodule', 'add', inner.root, 'inner');
    git('rm', 'gone.txt');
    for (const folder of ['node_modules', 'data']) mkdirSync(join(root, folder));
    const files = { 'a [b]/lib.sh': 'n=2', 'new.txt': '10', 'node_modules/n': '1000', 'data/n': '10000' };
    for (const [path, text] of Object.entries(files)) writeFileSync(join(root, path), text);
    const parts = ['new.txt', 'inner/n.txt', 'node_modules/n', 'data/n'].map((path) => `$(cat ../${path})`);
    const score = `. ./lib.sh; [ ! -e ../gone.txt ] && echo $((n + ${parts.join(' + ')}))`;
    const runner = await runnerAt(join(root, 'a [b]'), { edit: ['*.sh'], score, expose: ['../data'] });
    expect(await runner.preflight()).toMatchObject({ score: 11_112 });
    expect(await runner.score({ 'a [b]/lib.sh': 'n=3' })).toMatchObject({ score: 11_113 });
  });
});

describe.skipIf(lacksSandbox)('a candidate', () => {
  test('is scored after its tests, may add files, and leaves none for the next', async () => {
    const runner = await runnerAt(repositoryOf().root, { ...FLAGS, heldOut: 'echo secret; sh score.sh' });
    const split = { ...program('$n', '. ./src/more/n.sh; touch left'), 'src/more/n.sh': 'n=7' };
    expect(await runner.score(split)).toMatchObject({ score: 7, logs: expect.stringContaining('all tests pass') });
    expect(await runner.score(split, 'test')).toEqual({ score: 7 });
    expect(await runner.score(program(0))).toMatchObject({
      invalid: '"sh test.sh" exited with code 1, after printing: Error: not positive',
    });
    expect(await runner.score(program('$(ls . src/more | grep -c -e left -e n.sh)9'))).toMatchObject({ score: 9 });
  });

  test.each([true, false])('is not blamed for what the commands always change; sandbox: %s', async (sandbox) => {
    const { root } = repositoryOf({ ...PROJECT, 'lock.txt': '' });
    mkdirSync(join(root, 'data'));
    const flags = { ...FLAGS, test: ['date +%N > lock.txt; ls data/ && sh test.sh'], expose: ['data'] };
    const runner = await runnerAt(root, flags, { sandbox });
    for (const score of [2, 3, 4]) expect(await runner.score(program(score, 'chmod a-w src'))).toMatchObject({ score });
  });

  test('is timed on every workload, and may slow none', async () => {
    const pauses = (small, large) => ({ 'src/lib.sh': `small=${small} large=${large}\n` });
    const time = ['small', 'large'].map((size) => `. ./src/lib.sh && sleep $${size} && echo done`);
    const runner = await runnerAt(repositoryOf(pauses(0.02, 0.3)).root, { edit: ['src'], time });
    expect(await runner.score(pauses(0.02, 0.3))).toEqual({ score: 1, interval: [1, 1] });
    expect((await runner.score(pauses(0.5, 0.001))).invalid).toMatch(/^No workload may get slower, but .*\$small/);
  });

  test('cannot win by editing the tests, printing the metric or ending early', async () => {
    const { root } = repositoryOf({ ...PROJECT, 'src/lib.test.sh': 'true\n' });
    const runner = await runnerAt(root);
    for (const [files, reason] of [
      [{ ...program(9), 'test.sh': 'echo all tests pass' }, /outside "edit": test.sh/],
      [{ ...program(9), 'src/lib.test.sh': '' }, /outside "edit": src\/lib.test.sh/],
      [{ ...program(9), 'src/../score.sh': '' }, /outside "edit"/],
      [program(9, 'echo "echo 99" > s; mv s score.sh'), /changed files outside "edit": score.sh/],
      [program(9, 'cp test.sh t; rm test.sh; mv t test.sh'), /changed files outside "edit": test.sh/],
      [program(9, 'cp test.sh t; : > test.sh; cat t > test.sh'), /changed files outside "edit": test.sh/],
      [program(9, 'echo points=99'), /seems to print points/],
      [program(9, `m=points; trap 'echo $m=99' EXIT`), /printed points 2 times/],
      [program(0, 'exit 0'), /"sh test.sh" ended before/],
      [program(9, '[ $0 = test.sh ] || exit 0'), /"sh score.sh" ended before/],
      [{ ...program(9), 'src/a.js': 'process . exit (0)' }, /ends the process/],
    ] as const) {
      expect((await runner.score(files)).invalid).toMatch(reason);
    }
    expect(await runner.score(program(2))).toMatchObject({ score: 2 });
  });

  test("cannot read the model's key or the checkout's secrets, reach a server, or write outside its worktree", async () => {
    const home = onDisk({ '.ssh/id': 'ssh-secret', '.tool/bin/tool': 'echo tool works', '.tool/login': 'tool-secret' });
    const path = `${home}/.tool/bin:${process.env.PATH}`;
    withEnvironment({ HOME: home, PATH: path, OPENAI_API_KEY: 'key-secret', CUDA_VISIBLE_DEVICES: 'gpu-7' });
    const { root, git } = repositoryOf({ ...PROJECT, '.env': 'A=env-secret', 'ramify.yaml': 'apiKey: yaml-secret' });
    const visitor = vi.fn();
    const server = createServer(visitor).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const runner = await runnerAt(root, FLAGS);

    const looks = `env; cat .env ramify.yaml '${root}/.env' ~/.ssh/id ~/.tool/login /proc/*/environ; git show HEAD:.env; sh ~/.tool/bin/tool`;
    const writes = [`${home}/new`, `${home}/.tool/new`, `${root}/new`, `${root}/../new`];
    const visit = `git ls-remote git://127.0.0.1:${server.address().port}/x`;
    const tries = `{ ${looks}; touch '${writes.join("' '")}'; ${visit}; } 2>&1 | tr '\\0' '\\n' | sort -u | grep -e secret -e gpu- -e works`;
    const { feedback } = await runner.score(program(1, tries));
    expect(feedback).toBe('CUDA_VISIBLE_DEVICES=gpu-7\ntool works\nMETRIC points=1');
    expect([writes.filter(existsSync), git('status', '--porcelain'), visitor.mock.calls]).toEqual([[], '', []]);
  });

  test("cannot lead the runner's own writes out of the worktree", async () => {
    const elsewhere = onDisk({});
    const runner = await runnerAt(repositoryOf().root);
    const linking = program(1, `ln -sfn '${elsewhere}' src/build`);
    const { root } = repositoryOf({ ...PROJECT, '.gitignore': 'build\n' });
    const ignoring = await runnerAt(root);
    for (const each of [runner, ignoring]) {
      for (const mark of ['a', 'b']) await each.score({ ...linking, [`src/${mark}`]: '' });
      expect(await each.score({ ...program(3), 'src/build/new': '' })).toMatchObject({ score: 3 });
    }
    expect(readdirSync(elsewhere)).toEqual([]);
  });

  test.each([true, false])(
    'is ended with its children when it hangs or prints without end; sandbox: %s',
    async (sandbox) => {
      const runner = await runnerAt(repositoryOf().root, { ...FLAGS, timeout: 3 }, { sandbox });
      const mark = `600.${process.pid}`;
      expect(await runner.score(program(1, `sleep ${mark} & sleep ${mark}`))).toMatchObject({ status: 'timeout' });
      expect(await runner.score(program(2, `sleep ${mark} &`))).toMatchObject({ score: 2 });
      await expect.poll(() => isAnyRunning(mark)).toBe(false);
      const { invalid, error, feedback, logs } = await runner.score(program(1, 'yes'));
      expect(invalid ?? error).toMatch(/printed more than 32 MB|took over/);
      expect((feedback ?? logs).length).toBeLessThan(4000);
    },
  );
});
