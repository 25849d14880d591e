import { describe, expect, test } from 'vitest';
import { blocksOf, editableSpans, frozenFault, markerFault, withBlock } from '../../server/programs/blocks.ts';

const START = '// EVOLVE-BLOCK-START\n';
const END = '// EVOLVE-BLOCK-END\n';
const bodies = (text) => blocksOf(text).map(({ start, end }) => text.slice(start, end));
const program = (code, others = {}) => ({ entry: 'seed.ts', files: { 'seed.ts': code, ...others } });

describe('blocksOf', () => {
  test.each([
    '// %',
    '  # %',
    '! %',
    '-- %',
    '% %',
    ';; %',
    '/* % */',
    '<!-- % -->',
    '(* % *)',
    '#%',
    '# --- % ---',
    '// %: the rule',
  ])('reads the marker %j', (style) => {
    const marker = (word) => style.replace(/%(?!.*%)/, `EVOLVE-BLOCK-${word}`);
    expect(bodies(`a\n${marker('START')}\nb\n${marker('END')}`)).toEqual(['b\n']);
  });

  test('reads CRLF, a BOM and a marker after code', () => {
    expect(bodies('\uFEFF# EVOLVE-BLOCK-START\r\nb\r\n} // EVOLVE-BLOCK-END\r\n')).toEqual(['b\r\n']);
  });

  test('finds sequential and empty pairs, and takes a nested pair as part of the outer one', () => {
    expect(bodies(`${START}a\n${START}b\n${END}${END}c\n${START}${END}`)).toEqual([`a\n${START}b\n${END}`, '']);
  });

  test.each([
    '// Edit what follows EVOLVE-BLOCK-START.',
    '# EVOLVE-BLOCK-START and EVOLVE-BLOCK-END enclose the rule',
    'const marker = "// EVOLVE-BLOCK-START";',
  ])('takes no marker from %j', (line) => {
    expect(markerFault(`${line}\n`)).toBeUndefined();
  });
});

test('markerFault names the line and the cure', () => {
  expect(markerFault(`a\n${START}b\n`)).toMatch(/^line 2: .*never closed.*Put an EVOLVE-BLOCK-END/);
  expect(markerFault(`${START}${END}${END}`)).toMatch(/^line 3: .*closes nothing/);
});

test('markers in one file freeze the others, unless they are not enforced', () => {
  const marked = program(`${START}a\n${END}`, { 'util.ts': 'b\n', 'artifact.json': '1' });
  expect(editableSpans(marked)).toEqual({ 'seed.ts': [{ start: 22, end: 24 }], 'util.ts': [] });
  expect(editableSpans(marked, false)).toEqual({
    'seed.ts': [{ start: 0, end: 44 }],
    'util.ts': [{ start: 0, end: 2 }],
  });
  expect(editableSpans(program('a\n'))).toEqual({ 'seed.ts': [{ start: 0, end: 2 }] });
});

describe('frozenFault', () => {
  const code = `a;\n${START}b;\n${END}c;\n${START}d;\n${END}`;
  const parent = program(code, { 'util.ts': 'e;\n' });

  test('allows new blocks, a warm start, and anything where there are no markers', () => {
    const child = withBlock(withBlock(parent, 'seed.ts', 1, 'y;'), 'seed.ts', 0, '');
    expect(bodies(child.files['seed.ts'])).toEqual(['', 'y;\n']);
    expect(frozenFault(parent, { ...child, files: { ...child.files, 'artifact.json': '1' } })).toBeUndefined();
    expect(frozenFault(program('a'), program('b', { 'new.ts': '' }))).toBeUndefined();
  });

  test.each([
    [{ 'seed.ts': code.replace('a;', 'x;') }, 'before the first evolve block'],
    [{ 'seed.ts': code.replace('c;', 'x;') }, 'after evolve block 1'],
    [{ 'seed.ts': code.replace(END, '') }, 'marker was added or removed'],
    [{ 'seed.ts': code.replace('b;', '/*').replace('d;', '*/') }, 'runs on into frozen text'],
    [{ 'util.ts': 'x;\n' }, 'util.ts: the file is frozen'],
    [{ constructor: 'x;\n' }, 'constructor is a new file'],
  ])('refuses change %#', (files, message) => {
    expect(frozenFault(parent, program(code, { ...parent.files, ...files }))).toContain(message);
  });

  test('refuses the loss of a file', () => {
    expect(frozenFault(parent, program(code))).toContain('util.ts is gone');
  });
});

test('withBlock takes a file without markers as one block', () => {
  expect(withBlock(program('a\n'), 'seed.ts', 0, 'b')).toEqual(program('b\n'));
  expect(() => withBlock(program('a\n'), 'seed.ts', 1, 'b')).toThrow('no evolve block 1');
});
