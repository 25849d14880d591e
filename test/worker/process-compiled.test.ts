import { describe, expect, test } from 'vitest';
import { builtinFiles } from '../../server/problems/builtin.ts';
import { jobFor } from '../../server/problems/job.ts';
import { readProblem } from '../../server/problems/read.ts';
import { findProgram, lacks } from '../support/outside.ts';
import { lacksNumpy, lacksSandbox, useRuntime } from './process.support.ts';

const { score, scorer } = useRuntime();
const open = useRuntime({ unsandboxed: true });
const skipped = lacksSandbox();
const [noCompiler, noNumpy] = [lacks('g++', findProgram('g++')), lacksNumpy()];

/** A shell script stands in for a compiled program where the compiler is not what is tested. */
function script(text, body, { command = 'cp seed.sh main', seconds = 60, ...rest } = {}) {
  const programOf = (source) => ({ entry: 'seed.sh', files: { 'seed.sh': source } });
  return {
    program: programOf(text),
    reference: programOf('cat'),
    harness: { build: { command, run: 'sh main', seconds } },
    evaluator: `def evaluate(program, context):\n    ${body}`,
    ...rest,
  };
}

describe.skipIf(skipped)('a compiled program', () => {
  test.each([
    ['in', score],
    ['without', open.score],
  ])('is given input, and its output and time are read, %s a sandbox', async (_, score) => {
    const body = `big = 'x' * 3_000_000
    run = program.run(big)
    return {'score': run.seconds, 'artifact': [run.output == 'new\\n' + big, program.run(b'b').output]}`;
    const result = await score(script('test -e mark || echo new; touch mark; echo note >&2; sleep 0.2; cat', body));
    expect(result).toMatchObject({ error: null, artifact: [true, 'new\nb'], logs: 'note\nnote\n' });
    expect(result.score).toBeGreaterThanOrEqual(0.2);
  });

  test('need not read its input', async () => {
    const result = await score(script('echo 4', `return int(program.run('x' * 3_000_000).output)`));
    expect(result).toMatchObject({ error: null, score: 4 });
  });

  test('races the reference', async () => {
    const body = `return context.time('run', lambda n: [str(n)], lambda a, b, _: None if a == b else f'{a} is not {b}', 2)`;
    expect(await score(script('printf 0', body))).toMatchObject({ status: 'invalid', error: '0 is not 1' });
  });

  test.each([
    ['echo 1; echo bad input >&2; exit 3', {}, 'error', /^The program exited with code 3.*bad input/],
    ['kill -SEGV $$', {}, 'error', /SIGSEGV/],
    ['head -c 50000000 /dev/zero', {}, 'error', /printed more than 32 MB/],
    ['sleep 100', { limits: { seconds: 3 } }, 'timeout', /3 s/],
    ['', { command: 'sleep 100', seconds: 0.2 }, 'timeout', /The build took more than 0.2 s/],
    ['', { command: 'cat /problem/evaluate.py' }, 'error', /^The build failed: .*No such file/],
  ])('fails by %j %j', async (text, options, status, error) => {
    const result = await score(script(text, 'return len(program.run().output)', options));
    expect(result).toMatchObject({ status, blame: 'program', error: expect.stringMatching(error) });
  });
});

describe.skipIf(skipped)('the gallery', () => {
  async function scoreEdited(name, from = '', to = '') {
    const problem = readProblem(await builtinFiles(name));
    const { entry, files } = problem.seed;
    expect(files[entry]).toContain(from);
    return scorer.score(jobFor(problem, { entry, files: { [entry]: files[entry].replace(from, to) } }));
  }

  test.skipIf(noCompiler)(
    'graph-coloring scores its seed, refuses a clash, and passes on what the compiler says',
    async () => {
      const [seed, clash, broken] = await Promise.all([
        scoreEdited('graph-coloring'),
        scoreEdited('graph-coloring', '= lowest;', '= 0;'),
        scoreEdited('graph-coloring', '= lowest;', '= lowets;'),
      ]);
      expect(seed.score).toBeGreaterThan(40);
      expect(seed.score).toBeLessThan(55);
      expect(clash).toMatchObject({ status: 'invalid', error: expect.stringContaining('share a color') });
      expect(broken).toMatchObject({ status: 'error', blame: 'program' });
      expect(broken.error).toMatch(/^seed.cpp:17: The build failed: error: .lowets. was not declared.*\n[^]*= lowets;/);
    },
  );

  test.skipIf(noNumpy)('denoising scores its seed, and gives 0 for doing nothing', async () => {
    const seed = await scoreEdited('denoising');
    expect(seed.score).toBeGreaterThan(4);
    expect(seed.picture).toContain('<polyline');
    expect((await scoreEdited('denoising', 'width = 1.5', 'return samples')).score).toBe(0);
  });

  test
    .skipIf(noNumpy)
    .each(['None', 'samples[1:]', 'samples * np.nan', 'samples * 1e300', '[[1], [1, 2]]', '[10**400] * 1024'])(
    'denoising refuses %s',
    async (junk) => expect((await scoreEdited('denoising', 'width = 1.5', `return ${junk}`)).status).toBe('invalid'),
  );
});

describe.skipIf(skipped)('a build', () => {
  test("starts from the cache that the reference's build filled, and no other can change that", async () => {
    const command = 'cat seed.sh >> $XDG_CACHE_HOME/log; echo "echo $(cat $XDG_CACHE_HOME/log)" > main';
    const body = `return {'score': 1, 'feedback': program.run('').output}`;
    for (const text of ['-one', '-two'])
      expect(await score(script(text, body, { command }))).toMatchObject({ feedback: `cat${text}\n` });
  });

  test.skipIf(!findProgram('rustc'))("finds the user's Rust", async () => {
    const command = 'rustc --version && cp seed.sh main';
    expect(await score(script('echo 4', `return int(program.run('').output)`, { command }))).toMatchObject({
      score: 4,
    });
  });
});
