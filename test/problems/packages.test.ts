import { mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { packed } from '../../server/cli/problem.ts';
import { unpack } from '../../server/problems/archive.ts';
import { jobFor } from '../../server/problems/job.ts';
import { packagesFor } from '../../server/problems/probes/packages.ts';
import { readProblem } from '../../server/problems/read.ts';
import { programOf, startScorer } from '../support/scoring.ts';
import { scratchFolder } from '../support/service.ts';

const scorer = startScorer(1);
afterAll(() => scorer.close());

/** A module that exports add(a, b). */
const ADD = Buffer.from('0061736d0100000001070160027f7f017f030201000707010361646400000a09010700200020016a0b', 'hex');

const INSTALLED = {
  'twice/index.js': 'module.exports = (x) => 2 * x; try { require("crypto"); } catch {}',
  'answer/index.js': 'export const answer = 42;',
  'adder/index.js': `import bytes from './add.wasm';
    export const open = async () => (await WebAssembly.instantiate(bytes)).instance.exports;
    export const echo = (text) => new TextDecoder().decode(new TextEncoder().encode(text));`,
  'adder/add.wasm': ADD,
  'reader/index.js': 'import { readFileSync } from "node:fs"; export const read = readFileSync;',
  'old-reader/index.js': 'exports.read = require("fs").readFileSync;',
  'native/index.js': 'module.exports = require("./build/addon.node");',
};

/** The problem as the server would read what the command line sends. */
async function submitted(own, installed = INSTALLED) {
  const folder = await scratchFolder();
  onTestFinished(() => rm(folder, { recursive: true }));
  const files = {
    'problem.yaml': 'name: packages\ndescription: Uses packages.\n',
    'evaluate.ts': 'export const evaluate = (program) => program.f();',
    ...Object.fromEntries(Object.entries(installed).map(([path, text]) => [`node_modules/${path}`, text])),
    ...own,
  };
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
  if (installed === INSTALLED) await symlink(join(process.cwd(), 'node_modules/zod'), join(folder, 'node_modules/zod'));
  return readProblem(await unpack((await packed(folder)).archive));
}

const score = (problem, program = problem.seed) => scorer.score(jobFor(problem, programOf(program)));

test("a program has the seed's packages, and not the evaluator's", async () => {
  const problem = await submitted({
    'seed.ts': 'import twice from "twice"; export const f = () => twice(20);',
    'evaluate.ts': `import type { Context } from 'ramify/evaluator'; import { z } from 'zod'; import { gap } from './gap.ts';
      export const evaluate = (program) => gap(z.number().parse(program.f()));`,
    'gap.ts': 'import { answer } from "answer"; export const gap = (x) => answer - x;',
    'unrelated.test.ts': 'import { read } from "reader"; read();',
  });
  expect(await score(problem)).toMatchObject({ score: 2, error: null });
  expect(await packagesFor(problem, scorer)).toEqual(['twice']);
  expect((await score(problem, 'exports.f = () => require("twice")(21);')).score).toBe(0);
  const files = {
    'index.ts': 'export * from "./b";',
    'b.ts': 'import twice from "twice"; export const f = () => twice(1);',
  };
  expect((await score(problem, { entry: 'index.ts', files })).score).toBe(40);
  for (const code of ['import { answer } from "answer"; export const f = () => answer;', 'require("answer");'])
    expect((await score(problem, code)).error).toMatch(
      /^seed\.ts:1: Cannot import "answer": the only packages are twice/,
    );
});

test('the same packages make the same version, in any folder and once they are no longer installed', async () => {
  const own = { 'seed.ts': 'import twice from "twice"; export const f = () => twice(20);' };
  const first = await submitted(own);
  expect((await submitted(own)).hash).toBe(first.hash);
  expect((await submitted(first.files, {})).hash).toBe(first.hash);
});

test('WebAssembly can be imported from a package or from a file', async () => {
  const problem = await submitted({
    'add.wasm': ADD,
    'seed.ts': `import { open, echo } from 'adder'; import { add } from './add.wasm';
      const other = await open();
      export const f = () => add(other.add(1, 2), Number(echo('é😀') === 'é😀'));`,
  });
  expect(await score(problem)).toMatchObject({ score: 4, error: null });
});

test.each([
  ['reader', `Node's module "node:fs"`],
  ['old-reader', 'the module "fs"'],
  ['native', 'a native addon'],
])('the package %s is refused by name', async (name, need) => {
  const refusal = await submitted({ 'seed.ts': `import * as all from "${name}"; export const f = () => all.read;` })
    .then(async (problem) => (await score(problem)).error)
    .catch((error) => error.message);
  expect(refusal).toContain(`The package "${name}" needs ${need}`);
  expect(refusal).toContain('as a repository');
});
