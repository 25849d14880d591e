import { describe, expect, test } from 'vitest';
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
} from './replies.fixtures.ts';

const [OLD, NEW] = ['  const waste = gap * 2;', '  const waste = gap * 3;'];

describe('an edit applies', () => {
  test.each(
    Object.entries({
      'as it should be': EDIT,
      'with five marks': EDIT.replace(/([<=>])\1{6}/g, '$1$1$1$1$1'),
      'with nine marks': EDIT.replace(/([<=>])\1{6}/g, '$&$1$1'),
      'with a stray > after SEARCH': EDIT.replace('SEARCH', 'SEARCH>'),
      'with CRLF': EDIT.replaceAll('\n', '\r\n'),
      'with a second divider': EDIT.replace('>>>>>>>', '=======\n>>>>>>>'),
      'with a divider for its closer': `${EDIT.replace('>>>>>>> REPLACE', '=======')}That is all.`,
      'closed only by its fence': fence(EDIT.replace('>>>>>>> REPLACE\n', '')),
      'without indentation': edit('const waste = gap * 2;\nreturn -waste;', 'const waste = gap * 3;\nreturn -waste;'),
      'indented too far': edit(BODY.replace(/^(?=.)/gm, '    '), NEW_BODY.replace(/^(?=.)/gm, '    ')),
      'indented as a whole': EDIT.replace(/^(?=.)/gm, '   '),
      'with indentation lost in SEARCH alone': edit(OLD.trim(), NEW),
      'with trailing spaces and blank lines': edit(
        `\n${OLD}  \n\n  return -waste;\n\n`,
        `\n${NEW}\n  return -waste;\n\n`,
      ),
      'to part of a line': edit('gap * 2', 'gap * 3'),
      'with paired dots': edit(
        `function rank(gap: number): number {\n  ...\n${OLD}\n  // ...`,
        `function rank(gap: number): number {\n  ...\n${NEW}\n  // ...`,
      ),
      'in a fence': `seed.ts\n${fence(EDIT)}`,
      'in a fence of four': `\`\`\`\`ts\nseed.ts\n${EDIT}\`\`\`\``,
      'with fences inside': edit(fence(OLD), fence(NEW)),
      'with the file name inside': edit(`seed.ts\n${OLD}`, NEW),
      'under a wrong file name': `solution.js\n${EDIT}`,
      'that quotes the markers': edit(START + BODY + END, START + NEW_BODY + END),
      'that adds markers': edit(BODY, START + NEW_BODY + END),
      'that drops markers': edit(START + BODY + END, NEW_BODY),
      'that quotes frozen text loosely': edit(
        `${HEAD.replace(';\n', '; ')}${START}${BODY}`,
        `${HEAD.replace(';\n', '; ')}${START}${NEW_BODY}`,
      ),
      'when it is sent twice': EDIT + EDIT,
      'after an earlier one': edit('* 2', '* 9') + edit('* 9', '* 3'),
      'beside a fence that illustrates it': `${EDIT}Now:\n${fence('rank(1); // -3')}`,
      'under Search and Replace headings': `### Search:\n${fence(OLD)}\n### Replace:\n${fence(NEW)}`,
      'as a unified diff': fence(
        `--- a/seed.ts\n+++ b/seed.ts\n@@ -6,2 +6,2 @@\n-${OLD}\n+${NEW}\n   return -waste;`,
        'diff',
      ),
      'with an empty SEARCH and a function defined anew': edit('', NEW_BODY),
    }),
  )('%s', (_, reply) => {
    expect(readReply(reply, PARENT)).toMatchObject({ form: 'edit', program: program(framed(NEW_BODY)) });
  });

  test('an empty SEARCH appends, and an empty REPLACE deletes', () => {
    expect(outcome(edit('', 'const more = 1;'))).toBe(framed(`${BODY}const more = 1;\n`));
    expect(outcome(edit('', 'b;'), program('a;'))).toBe('a;\nb;\n');
    expect(outcome(edit(OLD, ''))).toBe(framed(BODY.replace(`${OLD}\n`, '')));
  });

  test('lines of = in the source or in a new docstring are text', () => {
    const code = (value) => `"""\nTitle\n=======\n"""\n# ==========\nx = ${value}\n`;
    expect(outcome(edit(code(1), code(2)), program(code(1), 'seed.py'))).toBe(code(2));
    expect(outcome(edit('x = 1', code(2)), program('x = 1\n', 'seed.py'))).toBe(code(2));
  });

  test('Python keeps its relative indentation', () => {
    const parent = program('def f(x):\n    if x:\n        x += 1\n    return x\n', 'seed.py');
    expect(outcome(edit('if x:\n    x += 1', 'while x:\n    x -= 1\nx = 2'), parent)).toBe(
      'def f(x):\n    while x:\n        x -= 1\n    x = 2\n    return x\n',
    );
    expect(outcome(edit('if x:\nx += 1', 'if x:\nx += 2'), parent)).toContain(CAUSES.noMatch);
  });

  test('a second match in frozen text does not count', () => {
    expect(outcome(edit('}', '} // done'))).toBe(framed(BODY.replace('}', '} // done')));
  });

  test('CRLF in the parent, and text that is not ASCII, are kept', () => {
    expect(outcome(edit('π = 3;', 'π = "≈😀$&";\nb;'), program('a;\r\nπ = 3;\r\n'))).toBe(
      'a;\r\nπ = "≈😀$&";\r\nb;\r\n',
    );
  });

  test('frozen text may change where blocks are not enforced', () => {
    expect(outcome(edit('= 10', '= 11'), PARENT, { enforceBlocks: false })).toContain('LIMIT = 11');
  });
});

describe('an edit is unusable', () => {
  test.each([
    ['noMatch', EDIT + edit('return nothing;', 'return 1;')],
    ['noMatch', edit('aste = gap', 'aste = 1')],
    ['noMatch', edit(`function rank(gap: number): number {\n...\n  return -waste;`, 'function rank() {')],
    ['manyMatches', edit('waste', 'loss')],
    ['applied', edit('  const waste = gap;', OLD)],
    ['unchanged', edit(OLD, OLD)],
    ['frozen', edit('const LIMIT = 10;', 'const LIMIT = 11;')],
    ['frozen', edit(END, '')],
    ['frozen', edit(START + BODY + END, START + NEW_BODY)],
    ['placeholder', edit(BODY, 'function rank(gap) {\n  // ... existing code ...\n}')],
    ['cutOff', `${EDIT}<<<<<<< SEARCH\n  return -waste;\n=======\n  return -`],
    ['cutOff', `${EDIT}<<<<<<< SEARCH\n  return`],
    ['malformed', `<<<<<<< SEARCH\n${OLD}\n>>>>>>> REPLACE`],
    ['malformed', `${EDIT}<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE`],
  ])('as %s (%#)', (cause, reply) => {
    expect(outcome(reply).split('\n')[0]).toBe(CAUSES[cause]);
  });

  test('when misquoted, and shows the closest lines', () => {
    const message = outcome(edit('  const waste = gap * 2; // twice\n  return -waste', 'return 0;'));
    expect(message).toContain(`seed.ts:6:\n\`\`\`\n${OLD}\n  return -waste;\n`);
  });

  test('when SEARCH is only part of a number', () => {
    expect(outcome(edit('x = 1', 'x = 2'), program('x = 1.5;\nmax = 1;\n'))).toContain(CAUSES.noMatch);
  });
});

describe('with several files', () => {
  const parent = program('const n = 1;\nrun();\n', 'index.ts', { 'lib/util.ts': 'const n = 1;\nhelp();\n' });
  const change = edit('const n = 1;', 'const n = 2;');

  test.each([
    `lib/util.ts\n${change}`,
    `**File: \`util.ts\`**\n\n${fence(change)}`,
    `In ./seed/lib/util.ts:\n${change}`,
    fence(`lib/util.ts\n${change}`),
    fence(change, 'ts lib/util.ts'),
    change.replace('SEARCH', 'SEARCH lib/util.ts'),
    `lib/util.ts\n${edit('help();', 'help(); ')}${change}${edit('help(); ', 'help();')}`,
    `index.ts\n${edit('const n = 1;\nhelp();', 'const n = 2;\nhelp();')}`,
  ])('an edit finds its file (%#)', (reply) => {
    expect(readReply(reply, parent).program.files).toEqual({
      ...parent.files,
      'lib/util.ts': 'const n = 2;\nhelp();\n',
    });
  });

  test('an edit that fits two files must name one', () => {
    expect(outcome(change, parent)).toContain('index.ts:1, lib/util.ts:1');
  });

  test('an imported file can be added, but never outside the program', () => {
    const adding = (path) =>
      readReply(
        `${edit('run();', "import './more.ts';\nimport { m } from './more.ts';")}${path}\n${edit('', 'export const m = 1;')}`,
        parent,
      );
    expect(adding('more.ts').program.files['more.ts']).toBe('export const m = 1;\n');
    for (const path of ['../more.ts', '/more.ts'])
      expect(Object.keys(adding(path).program.files).join()).not.toContain(path);
  });
});
