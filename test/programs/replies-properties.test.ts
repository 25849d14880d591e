import { structuredPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { builtinFiles, builtinNames } from '../../server/problems/builtin.ts';
import { readProblem } from '../../server/problems/read.ts';
import { blocksOf, frameOf } from '../../server/programs/blocks.ts';
import { fingerprint } from '../../server/programs/fingerprint.ts';
import { readReply } from '../../server/programs/replies/read.ts';
import { CAUSES } from '../../server/programs/replies/unusable.ts';
import {
  BODY,
  EDIT,
  edit,
  END,
  fence,
  framed,
  HEAD,
  NEW_BODY,
  outcome,
  PARENT,
  program,
  START,
  TAIL,
} from './replies.fixtures.ts';

const options = { seed: 4, numRuns: 500 };
const line = fc.oneof(
  fc.constantFrom(
    '',
    '  ',
    '}',
    '  x += 1;',
    'x += 1;',
    '\tx += 1; ',
    '// ==========',
    'if (x) {',
    '"$& π"',
    BODY.trim(),
  ),
  fc.stringMatching(/^[a-c (){};=<>+-]{0,6}$/).filter((text) => !/([<=>])\1{4}/.test(text)),
);
const text = fc
  .array(line, { minLength: 1 })
  .map((lines) => `${lines.join('\n')}\n`)
  .filter((code) => code.trim() !== '');
const pair = fc.tuple(text, text).filter(([a, b]) => a !== b);

test('an edit made from any two programs gives the second', () => {
  fc.assert(
    fc.property(pair, fc.constantFrom('seed.ts', 'seed.py', 'seed.txt'), ([a, b], path) => {
      expect(outcome(edit(a, b), program(a, path))).toBe(b);
      expect(outcome(edit(START + a + END, START + b + END), program(framed(a), path))).toBe(framed(b));
    }),
    options,
  );
});

test('so do the hunks of their diff, where lines are unique', () => {
  const numbered = Array.from({ length: 30 }, (_, index) => `${' '.repeat(index % 3)}step(${index});\n`);
  const version = fc.subarray(numbered, { minLength: 2 }).map((lines) => lines.join(''));
  fc.assert(
    fc.property(version, version, (a, b) => {
      fc.pre(a !== b);
      const side = (lines, sign) =>
        lines
          .filter((text) => text[0] !== sign)
          .map((text) => text.slice(1))
          .join('\n');
      const { hunks } = structuredPatch('', '', a, b, '', '', { context: 1 });
      expect(outcome(hunks.map(({ lines }) => edit(side(lines, '+'), side(lines, '-'))).join(''), program(a))).toBe(b);
    }),
    options,
  );
});

const INNER = `function f(x) {\n  ${START}  x += 1;\n  ${END}  x *= 2;\n  ${START}  return x;\n  ${END}}\n`;
const parents = [PARENT, program(INNER), program(framed(BODY) + INNER, 'seed.py', { 'util.py': 'x = 1\n' })];
const SCRAPS = [
  START,
  END,
  HEAD,
  BODY,
  NEW_BODY,
  TAIL,
  INNER,
  EDIT,
  '<<<<<<< SEARCH\n',
  '=======\n',
  '>>>>>>> REPLACE\n',
  '```\n',
  '```diff\n',
  'util.py\n',
  '__proto__\n',
  'x = 1\n',
  '...\n',
  '/*',
  '*/',
  '`',
  '"""',
  '}\n',
  '\r',
  '\0',
  '\ud800',
  '<think>',
  '</think>',
  '-',
  '+',
];
const scraps = fc
  .array(fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...SCRAPS) }, fc.string({ unit: 'binary' })))
  .map((parts) => parts.join(''));
const quoted = fc.tuple(fc.nat(200), fc.nat(200)).map(([from, length]) => framed(BODY).slice(from, from + length));
const reply = fc.oneof(
  scraps,
  scraps.map((code) => fence(code)),
  fc.tuple(fc.oneof(quoted, scraps), scraps).map(([a, b]) => edit(a, b)),
);

test('any text gives a known cause, or a child whose frozen text is its parent’s', () => {
  const block = fc.constantFrom(undefined, 0);
  fc.assert(
    fc.property(reply, fc.constantFrom(...parents), block, (answer, parent, index) => {
      const reading = readReply(answer, parent, index === undefined ? {} : { block: { path: parent.entry, index } });
      const frames = ({ files }) => Object.entries(files).map(([path, code]) => [path, frameOf(code)]);
      if ('program' in reading) expect(frames(reading.program)).toEqual(frames(parent));
      else expect(Object.values(CAUSES)).toContain(reading.unusable.split('\n')[0]);
    }),
    { ...options, numRuns: 3000 },
  );
});

// Work that grows with the square of a megabyte takes many minutes, so the test's own time limit is the check.
test.each([' ', 'a', '(', '"\\', '/[', '=======\n', '<think>', '```\n', '```a\n', START, BODY])(
  'a megabyte of %j is read',
  (part) => {
    const flood = part.repeat(1e6 / part.length);
    for (const answer of [
      `x${flood}${EDIT}`,
      fence(`${NEW_BODY}${flood}x`),
      edit(`x${flood}x`, 'x'),
      edit('* 2', `${flood}x`),
    ]) {
      const reading = readReply(answer, PARENT);
      expect('program' in reading ? fingerprint(reading.program) : reading.unusable).toMatch(/^[^]{20,5000}$/);
    }
  },
);

test.each(builtinNames())('the seed of %s comes back the same, however it is sent', async (name) => {
  const { seed } = readProblem(await builtinFiles(name));
  const code = seed.files[seed.entry];
  if (!code.includes('return ')) return expect(readReply(fence(code, ''), seed).program).toEqual(seed);
  const bodies = blocksOf(code).map(({ start, end }) => code.slice(start, end));
  for (const sent of [code, code.replace(/^.*EVOLVE-BLOCK.*\n/gm, ''), bodies.join('')]) {
    expect(fingerprint(readReply(fence(sent), seed).program)).toBe(fingerprint(seed));
    const changed = readReply(fence(sent.replaceAll('return ', 'return +')), seed).program;
    expect(fingerprint(changed)).not.toBe(fingerprint(seed));
    expect(changed.files[seed.entry].replaceAll('return +', 'return ').split(/\s+/)).toEqual(code.split(/\s+/));
  }
  expect(readReply(fence(code), seed).program).toEqual(seed);
});
