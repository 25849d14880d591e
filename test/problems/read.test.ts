import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Refusal } from '../../server/errors.ts';
import { decodeFile, decodeText } from '../../server/problems/decode.ts';
import { jobFor, testSeed, trainSeed } from '../../server/problems/job.ts';
import { PROBLEM_LIMITS } from '../../server/problems/limits.ts';
import { readProgram } from '../../server/problems/program.ts';
import { readProblem } from '../../server/problems/read.ts';
import { SAMPLE, under, without } from './samples.ts';

const clean = readProblem(SAMPLE);
const withSettings = (yaml, files = {}) => ({
  ...SAMPLE,
  'problem.yaml': `name: a\ndescription: b\n${yaml}`,
  ...files,
});
const noSeed = without(SAMPLE, 'seed.ts');
const WINDOWS = { '’': '\x92', '€': '\x80' };

describe('files as people save them', () => {
  it.each([
    ['a byte order mark', (text) => Buffer.from(`\uFEFF${text}`)],
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['CR', (text) => Buffer.from(text.replaceAll('\n', '\r'))],
    ['UTF-16', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['UTF-16 without a mark', (text) => Buffer.from(text, 'utf16le')],
    ['big-endian UTF-16', (text) => Buffer.from(text, 'utf16le').swap16()],
    [
      'Windows-1252',
      (text) =>
        Buffer.from(
          text.replace(/[’€]/g, (sign) => WINDOWS[sign]),
          'latin1',
        ),
    ],
    ['NUL padding', (text) => Buffer.from(text.padEnd(512, '\0'))],
  ])('reads %s like the clean file', (_, save) => {
    const saved = Object.fromEntries(Object.entries(SAMPLE).map(([path, text]) => [path, save(text)]));
    expect(readProblem(saved)).toEqual(clean);
  });

  it.each(['é', 'café', 'Zürich,ß\n', 'É€ é', 'BMI,größe\n1,2\n', 'x,y\n12,345\n', '[1,2,3,4,5,6]'])(
    'gives %j one version in every encoding',
    (text) => {
      const hashOf = (content) => readProblem({ ...SAMPLE, 'data/short.csv': content }).hash;
      const [marked, bare] = [`\uFEFF${text}`, `${text}\n\n`].map((each) => Buffer.from(each, 'utf16le'));
      const windows = Buffer.from(text.replace('€', WINDOWS['€']), 'latin1');
      for (const bytes of [Buffer.from(text), windows, marked, Buffer.from(marked).swap16()])
        expect(hashOf(bytes)).toBe(hashOf(text));
      expect(hashOf(bare)).toBe(hashOf(`${text}\n\n`));
    },
  );

  it.each(['./', 'cafe/', 'Desktop\\cafe\\'])('takes off the wrapping %s, litter and secrets', (prefix) => {
    const litter = { '.DS_Store': 'x', '.env': 'KEY=1', '.git/HEAD': 'x', 'env/pyvenv.cfg': '', 'env/bin/a': '' };
    const files = { ...under(prefix, { ...SAMPLE, ...litter }), '__MACOSX/cafe/._seed.ts': 'x' };
    expect(readProblem(files).hash).toBe(clean.hash);
  });

  it.each([
    ['data/a.bin', Buffer.from('AB\r\n')],
    ['data/a.dat', Buffer.from(new Int16Array([1, 2, 300, 13, 10]).buffer)],
    ['data/a', Buffer.from(new Float64Array([0.1, 0.7]).buffer)],
  ])('leaves the bytes of %s alone', (path, bytes) => {
    expect(readProblem({ ...SAMPLE, [path]: bytes }).files[path]).toEqual(bytes);
  });

  it('stores no NUL and no lone surrogate, even from an escape', () => {
    const problem = readProblem(withSettings('params: { "a\\0": "\\ud800" }', { 'notes.md': 'a\0b\ud800' }));
    expect(problem.files['notes.md']).toBe('ab\uFFFD');
    expect(problem.manifest.params).toEqual({ 'a\uFFFD': '\uFFFD' });
  });

  it('takes what was plainly meant', () => {
    const yaml =
      '```yaml\nname: 2048\ndescription:\u00A0b\ndirection: Minimise\ntimed: yes\nparams:\nlimits:\n\u00A0 seconds: "5"\n```';
    const meant = { name: '2048', direction: 'minimize', timed: true, params: {}, limits: { seconds: 5 } };
    expect(readProblem({ ...SAMPLE, 'problem.yaml': yaml }).manifest).toMatchObject(meant);
  });

  it('reads JSON with tabs, comments and a trailing comma', () => {
    const json = '// Mine\n{\n\t"name": "a",\n\t"description": "b",\n}';
    expect(readProblem({ ...without(SAMPLE, 'problem.yaml'), 'problem.json': json }).manifest.description).toBe('b');
  });
});

describe('the layout', () => {
  it('finds every part, and keeps from the evaluator what is for the search', () => {
    const problem = readProblem({
      ...noSeed,
      'seed/index.ts': 'export * from "./lib/a.ts";',
      'seed/lib/a.ts': 'export const a = 1;',
      'reference.ts': 'export const a = 2;',
      'seeds/bold.ts': 'export const a = 3;',
      'seeds/whole/main.js': 'export const a = 4;',
      'seeds/README.md': 'Why these',
      'prompts/system.md': 'Be brief.',
      'references/paper.md': 'A paper',
      'references/paper.pdf': Buffer.from('%PDF'),
    });
    expect(problem.seed).toMatchObject({ entry: 'index.ts', files: { 'lib/a.ts': 'export const a = 1;' } });
    expect(problem.seeds).toEqual({
      bold: { entry: 'index.ts', files: { ...problem.seed.files, 'index.ts': 'export const a = 3;' } },
      whole: { entry: 'main.js', files: { 'main.js': 'export const a = 4;' } },
    });
    expect(problem).toMatchObject({ prompts: { system: 'Be brief.' }, references: { 'paper.md': 'A paper' } });
    expect(problem.harness).toMatchObject({ runtime: 'isolate', reference: { entry: 'reference.ts' } });
    expect(Object.keys(problem.harness.files).filter((path) => /^(seeds|prompts|references)/.test(path))).toEqual([]);
    expect(problem.notes).toEqual([expect.stringContaining('README.md'), expect.stringContaining('paper.pdf')]);
  });

  it.each([
    ['seed: src/a.py\nevaluator: ./judge.py', { 'src/a.py': '', 'judge.py': '' }, 'process', 'a.py'],
    ['evaluator: external', { 'seed.jl': '' }, 'external', 'seed.jl'],
    [
      'evaluator: e.py\nbuild: { command: make }',
      { 'seed/main.cpp': '', 'seed/a.h': '', 'e.py': '' },
      'process',
      'main.cpp',
    ],
  ])('picks the runtime for %j', (yaml, files, runtime, entry) => {
    const problem = readProblem(without(withSettings(yaml, files), 'seed.ts'));
    expect([problem.harness.runtime, problem.seed.entry]).toEqual([runtime, entry]);
  });

  it('keeps a file named __proto__', () => {
    const { files } = readProblem({ ...SAMPLE, ['__proto__']: 'text' });
    expect(Object.entries(files)).toContainEqual(['__proto__', 'text']);
  });
});

describe('refusals', () => {
  const aliases = [...'bcdefgh'].map((name, index) => `  ${name}: &${name} [${`*${'abcdefg'[index]},`.repeat(9)}]`);
  it.each([
    [{}, /no problem.yaml\. The folder holds no files/],
    [{ ...without(SAMPLE, 'problem.yaml'), 'problem.yaml.txt': '' }, /Did you mean problem.yaml.txt/],
    [{ ...noSeed, 'Seed.ts': '' }, /no seed\. Did you mean Seed.ts/],
    [{ ...without(SAMPLE, 'evaluate.ts'), 'evaluator.ts': '' }, /no evaluator\. Did you mean evaluator.ts/],
    [withSettings('seed: sed.ts'), /no sed.ts\. Did you mean seed.ts/],
    [{ ...SAMPLE, 'seed.js': '' }, /ambiguous: there are seed.js and seed.ts/],
    [{ ...SAMPLE, 'problem.json': '{}' }, /ambiguous: there are problem.json and problem.yaml/],
    [{ ...noSeed, 'seed/a.ts': '', 'seed/b.ts': '' }, /seed\/ has no entry file/],
    [{ ...SAMPLE, 'prompts/a.md': '', 'prompts/a.txt': '' }, /prompt "a" is ambiguous/],
    [{ ...noSeed, 'seed.py': '' }, /evaluate.ts cannot call seed.py/],
    [withSettings('build: { command: make }'), /"build" in problem.yaml needs a Python evaluator/],
    [{ ...noSeed, 'seed/index.ts': '\n\nlet = = 1' }, /^seed\/index.ts:3: /],
    [{ ...SAMPLE, 'evaluate.ts': '\nexport function (' }, /^evaluate.ts:2: /],
    [{ ...SAMPLE, 'seed.ts': '\n// EVOLVE-BLOCK-START\n' }, /^seed.ts:2: EVOLVE-BLOCK-START is never closed/],
    [{ ...SAMPLE, 'seed.ts': Buffer.from([1, 2, 3, 4, 5]) }, /seed.ts is not a text file/],
    [withSettings('limits:\n  secnods: 1'), /^problem.yaml:4: limits: unknown key "secnods". Did you mean "seconds"/],
    [withSettings('limits: { seconds: -1 }'), /^problem.yaml:3: limits.seconds: /],
    [withSettings('limits:\n\tseconds: 1'), /^problem.yaml:4: .*Indent with spaces/],
    [withSettings('name: again'), /^problem.yaml:3: .*Keep one/],
    [withSettings('params: { a: .inf }'), /^problem.yaml:3: params.a: use a finite number/],
    [withSettings(`params: ${'['.repeat(100_000)}`), /limit of 32 levels/],
    [withSettings('params: &a { a: *a }'), /limit of 32 levels/],
    [withSettings(`params:\n  a: &a [1]\n${aliases.join('\n')}`), /limit of 100 aliases/],
    [withSettings(`params: { a: [${'1,'.repeat(30_000)}] }`), /limit of 20000 values/],
    [withSettings(`# ${'x'.repeat(PROBLEM_LIMITS.yamlBytes)}`), /limit of 1 MB/],
    [{ ...SAMPLE, 'seed.ts': ' '.repeat(PROBLEM_LIMITS.programBytes + 1) }, /seed.ts is past the limit of 2 MB/],
    [{ ...SAMPLE, ...under('data/', { ...Array(5000).fill('') }) }, /limit of 5000 files/],
    [{ ...SAMPLE, '../a': '' }, /"..\/a" leaves the folder/],
    [{ ...SAMPLE, 'C:\\a': '' }, /leaves the folder/],
    [{ ...SAMPLE, './seed.ts': '' }, /two files at seed.ts/],
    [{ ...SAMPLE, data: '' }, /data is both a file and a folder/],
  ])('%#: names the place and the cause', (files, message) => {
    expect(() => readProblem(files)).toThrow(Refusal);
    expect(() => readProblem(files)).toThrow(message);
  });
});

describe('a program that is handed in', () => {
  it('replaces the entry file, or is a whole program', () => {
    expect(readProgram(clean, { code: '\uFEFFa\r\n' })).toEqual({ entry: 'seed.ts', files: { 'seed.ts': 'a\n' } });
    const files = { 'best\\index.js': 'a', 'best\\b.js': 'b' };
    expect(readProgram(clean, { files })).toEqual({ entry: 'index.js', files: { 'index.js': 'a', 'b.js': 'b' } });
  });

  it.each([
    [{}, /either "code"/],
    [{ code: '', files: {} }, /either "code"/],
    [{ files: {} }, /no entry file/],
    [{ files: { '../seed.ts': '' } }, /leaves the folder/],
    [{ code: 'é'.repeat(PROBLEM_LIMITS.programBytes) }, /limit of 2 MB/],
  ])('%#: is refused with the cause', (input, message) => {
    expect(() => readProgram(clean, input)).toThrow(message);
  });
});

it('makes jobs with one seed value for each split of a version', () => {
  const problem = readProblem(withSettings('params: { a: 1, b: 2 }'));
  expect(jobFor(problem, problem.seed)).toMatchObject({ split: 'train', stage: 'full', seed: trainSeed(problem) });
  const job = jobFor(problem, problem.seed, { split: 'test', params: { b: 3 }, seed: undefined });
  expect(job).toMatchObject({ seed: testSeed(problem), params: { a: 1, b: 3 } });
  expect(new Set([trainSeed(problem), testSeed(problem), trainSeed(clean)]).size).toBe(3);
});

describe('properties', () => {
  const options = { seed: 1, numRuns: 300 };
  const spelt = (...parts) => fc.string({ unit: fc.constantFrom(...parts), maxLength: 12 });
  const content = fc.oneof(fc.uint8Array(), spelt('a', '\r', '\n', '\0', '\uFEFF', '\ud800', '\udc00', '\x1a', 'é'));

  it('decoding twice is decoding once', () => {
    const property = fc.property(fc.constantFrom('a.csv', 'a.bin', 'a.dat'), content, (path, raw) => {
      const once = decodeFile(path, raw);
      expect(decodeFile(path, once)).toEqual(once);
    });
    fc.assert(property, options);
  });

  it('text survives each Unicode encoding', () => {
    const property = fc.property(fc.string({ unit: 'grapheme' }), (text) => {
      const marked = Buffer.from(`\uFEFF${text}`, 'utf16le');
      for (const bytes of [Buffer.from(text), marked, Buffer.from(marked).swap16()])
        expect(decodeText(bytes)).toBe(text);
    });
    fc.assert(property, options);
  });

  it('any files are refused, or give a problem that reads again as itself', () => {
    const path = spelt('a', '/', '\\', '.', 'seeds/', 'data/', 'prompts/', '.ts', '__proto__');
    const yaml = spelt(
      'params',
      'limits',
      'stages',
      'timed',
      ': ',
      '\n',
      ' ',
      '- ',
      '[',
      ']',
      '{}',
      '&a ',
      '*a',
      '"',
      '1',
    );
    let accepted = 0;
    const property = fc.property(
      fc.dictionary(path, content, { maxKeys: 2 }),
      fc.option(yaml, { freq: 2 }),
      (files, text) => {
        let problem;
        try {
          problem = readProblem(withSettings(text ?? '', files));
        } catch (error) {
          return void expect(error).toBeInstanceOf(Refusal);
        }
        accepted++;
        expect(readProblem(problem.files)).toEqual(problem);
      },
    );
    fc.assert(property, { ...options, numRuns: 500 });
    expect(accepted).toBeGreaterThan(50);
  });
});
