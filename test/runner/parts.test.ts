import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { waiting } from '../../server/api/views/waiting.ts';
import { improvingSteps, isRealGain } from '../../server/problems/gain.ts';
import { Manifest } from '../../server/problems/manifest.ts';
import { editable } from '../../server/problems/repository.ts';
import { patchBetween } from '../../server/programs/patch.ts';
import { readReply } from '../../server/programs/replies/read.ts';
import { syntaxFault } from '../../server/programs/syntax.ts';
import { Random } from '../../server/random.ts';
import { Expectation, faultInText } from '../../server/runner/guards.ts';
import { isSlower, overall, race } from '../../server/runner/race.ts';
import { sandboxAdvice, seatbelt } from '../../worker/process/confinement.ts';
import { onDisk } from '../problems/samples.ts';
import { gitAt } from './support.ts';

const printed = (stdout, stderr = '') => ({ stdout, stderr });
const scoreIn = (outcome, metric) => new Expectation(outcome, metric).scoreIn(outcome);

test.each([
  ['METRIC val_loss=1.2\n', 'val_loss', 1.2],
  ['val_loss: 3\nval_loss: -2.5e-3\nbye', 'val_loss', -0.0025],
  ['{"best_val_loss": 9, "val_loss": 0.5, "val_loss_2": 7}', 'val_loss', 0.5],
  ['ops/s (p50) = 1,234,567.5\r\n', 'ops/s (p50)', 1_234_567.5],
  ['val_loss: nan', 'val_loss', expect.stringContaining('no finite number')],
  ['epoch 1\nf1 score of run2 is 0.75.\n\n', undefined, 0.75],
  ['12\ndone', undefined, expect.stringContaining('no number')],
])('the score in %j', (stdout, metric, score) => {
  expect(scoreIn(printed(stdout), metric)).toEqual(score);
});

test('any number is read back as it was printed, on either stream', () => {
  const numbers = fc.double({ noNaN: true, noDefaultInfinity: true }).filter((value) => value !== 0);
  const isRead = (value) =>
    scoreIn(printed(`${value}\n`), undefined) === value && scoreIn(printed('', `m=${value}`), 'm') === value;
  fc.assert(fc.property(numbers, isRead), { seed: 1 });
});

test('a last line that a candidate adds is not taken for the score', () => {
  const expectation = new Expectation(printed('took 5 ms\n'), undefined);
  expect(expectation.scoreIn(printed('took 6 ms\n1\n'))).toBe(6);
  expect(expectation.scoreIn(printed('took 6 ms\ntook 1 ms\n'))).toMatch(/2 times/);
});

test("tests inside a Rust file stay as they are, and a program's own exits may stay too", () => {
  const lib = 'fn f() { std::process::exit(1) }\n#[cfg(test)]\nmod tests {\n    fn t() { assert!(f()); }\n}\n';
  const faultIn = (text) => faultInText({ 'lib.rs': lib }, { 'lib.rs': text }, undefined);
  expect(faultIn(`// exit(0)\nfn on_exit() {}\n${lib}`)).toBeUndefined();
  expect(faultIn(lib.replace('assert!(f());', ''))).toMatch(/changes the tests/);
  expect(faultIn(`fn g() { std::process::exit(0) }\n${lib}`)).toMatch(/ends the process/);
});

/** A simulated clock: runs take `ms`, drift slowly, and one in five is stretched up to threefold. */
function clock(ms, seed) {
  const random = new Random(seed);
  const uniform = () => random.below(1e6) / 1e6;
  let drift = 1;
  return async (side) =>
    ms[side] * (drift *= 1.002) * (1 + 0.1 * uniform()) * (uniform() < 0.2 ? 1 + 2 * uniform() : 1);
}

test('on a simulated busy machine a race is unbiased, and calls only a slower workload slower', async () => {
  const races = (candidate, start = 50) =>
    Promise.all(Array.from({ length: 100 }, (_, seed) => race(clock({ candidate, start }, seed), seed, true)));
  const same = await races(50);
  expect(overall(same).speedup).toBeCloseTo(1, 1.7);
  expect(same.filter(isSlower)).toEqual([]);
  expect((await races(60)).filter(isSlower).length).toBeGreaterThan(90);
  expect((await races(50_000, 5000)).filter(isSlower).length).toBeGreaterThan(90);
});

test('a gain counts only beyond noise, and each champion ends a step', () => {
  const manifest = (more) => Manifest.parse({ name: 'a', description: 'b', ...more });
  const at = (score, margin) => ({ score, interval: margin ? [score - margin, score + margin] : null });
  const timed = manifest({ repository: { edit: 'a', time: 'b' } });
  expect([at(1.02, 0.03), at(1.5, 0), at(1.04, 0.03)].map((best) => isRealGain(at(0.9, 0.01), best, timed))).toEqual([
    false,
    false,
    true,
  ]);
  const lower = manifest({ direction: 'minimize' });
  expect([at(9, 1), at(8, 1), at(12, 0)].map((best) => isRealGain(at(10, 1), best, lower))).toEqual([
    false,
    true,
    false,
  ]);
  const line = [true, false, true, true, false].map((champion, number) => ({ champion, number }));
  expect(improvingSteps(line).map((step) => step.map(({ number }) => number))).toEqual([[1, 2], [3], [4]]);
});

test('git applies a patch between any two programs', () => {
  const text = fc
    .array(fc.constantFrom('a\n', 'b\n', '\n', '-- c\n', 'é'), { maxLength: 12 })
    .map((lines) => lines.join(''));
  const files = fc.dictionary(fc.constantFrom('a.js', 'b c.js', 'd/é.py'), text);
  const long = (word) => ({ 'a.js': Array.from({ length: 1100 }, (_, line) => word + line).join('\n') });
  const isApplied = (before, after) => {
    const [folder, wanted] = [onDisk(before), onDisk(after)];
    const patch = join(onDisk({}), 'patch');
    writeFileSync(patch, patchBetween({ entry: '', files: before }, { entry: '', files: after }));
    gitAt(folder)('apply', '--allow-empty', '--whitespace=nowarn', patch);
    expect(gitAt(folder)('diff', '--no-index', folder, wanted)).toBe('');
  };
  fc.assert(fc.property(files, files, isApplied), { seed: 1, numRuns: 25, examples: [[long('a'), long('b')]] });
});

test("a reply may add and remove files within a repository's patterns, and no others", () => {
  const parent = {
    entry: 'src/a.js',
    files: { 'src/a.js': 'export const a = 1;\n', 'src/b.js': 'export const b = 2;\n' },
  };
  const read = (reply) => readReply(reply, parent, { isEditable: editable({ edit: ['src/**/*.js', '!src/vendor'] }) });
  const adding = (path) => `Add it.\n\n${path}\n\`\`\`js\nexport const c = 3;\n\`\`\`\n`;
  expect(Object.keys(read(adding('src/c.js')).program.files)).toEqual(['src/a.js', 'src/b.js', 'src/c.js']);
  expect(read('src/x/a.js\n<<<<<<< SEARCH\n=======\nlet c;\n>>>>>>> REPLACE').program.files['src/x/a.js']).toBe(
    'let c;\n',
  );
  expect(read('It is unused.\n\nDELETE `src/a.js`').program).toEqual({
    entry: 'src/b.js',
    files: { 'src/b.js': parent.files['src/b.js'] },
  });
  for (const reply of [adding('test.js'), adding('src/c.test.js'), adding('src/vendor/c.js'), 'DELETE test.js'])
    expect(read(reply).unusable).toMatch(/^The reply changes a file that may not change/);
  expect(readReply('DELETE src/b.js', parent).unusable).toBe('The reply holds no code.');
});

test("a file in a dialect is left to the repository's own tools", () => {
  const flow = { entry: 'a.js', files: { 'a.js': 'export const a: ?number = 1;' } };
  expect(syntaxFault(flow, flow)).toBeUndefined();
  expect(syntaxFault(flow, { entry: 'a.js', files: { 'a.js': 'let a;' } })).toMatch(/^a.js:1/);
});

test('a search waits for a worker only while none has its runtime', async () => {
  const listing = { search: { status: 'running', models: [] }, problem: { runtime: 'process' } };
  const among = (runtimes) => waiting({ workers: async () => [{ runtimes }] }, listing, '');
  expect(await among(['isolate'])).toMatchObject({ command: 'ramify worker --runtimes process' });
  expect(await among(['isolate', 'process'])).toBeNull();
});

test.each([
  [{ hasBubblewrap: false }, /apt install bubblewrap/],
  [{ hasAppArmor: true }, /Ubuntu 24.04[^]*apparmor_parser/],
  [{ hasAppArmor: true, isContainer: true }, /--security-opt seccomp=unconfined/],
  [{ platform: 'win32' }, /WSL/],
])('where no sandbox starts on %j, the advice gives the fix', (host, advice) => {
  const usual = { platform: 'linux', hasBubblewrap: true, isContainer: false, hasAppArmor: false };
  expect(sandboxAdvice({ ...usual, ...host })).toMatch(advice);
});

test('the profile for macOS names what is hidden and writable, and opens the network only when asked', async () => {
  const access = {
    hidden: ['/Users'],
    readable: ['/Users/me/.tool'],
    writable: ['/work tree'],
    temporary: '/t',
    network: 'none',
  };
  const wrap = await seatbelt();
  const line = wrap('true', access);
  expect(line).toMatch(/sandbox-exec[^]*\(deny default/);
  expect(line).toMatch(/\(deny file-read\*\s+\(subpath "\/Users"\)/);
  expect(line).toMatch(/\(allow file-write\*\s+\(subpath "\/work tree"\)/);
  expect([line, wrap('true', { ...access, network: 'all' })].map((each) => each.includes('(allow network*)'))).toEqual([
    false,
    true,
  ]);
});
