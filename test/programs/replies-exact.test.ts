/** What the model wrote is applied exactly, or the reply is unusable. */
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readReply } from '../../server/programs/replies/read.ts';
import { CAUSES } from '../../server/programs/replies/unusable.ts';
import { edit, END, fence, outcome, program, START } from './replies.fixtures.ts';

const cause = (message) => Object.keys(CAUSES).find((name) => message.startsWith(CAUSES[name]));
const wrap = (text, mark, tag = '') => `${mark}${tag}\n${text}${mark}\n`;
const FREE = { enforceBlocks: false };

describe('a text', () => {
  const parent = program('Be brief.\n', 'seed.md');
  const STEPS = 'Run:\n```sh\nmake test\n```\nThen report.\n';

  test.each([
    STEPS,
    fence('{}', 'json'),
    '1. Run:\n   ```\n   make\n   ```\n2. Report.\n',
    'Show:\n````\nx\n````\nand\n~~~\ny\n~~~\n',
    `Write:\n${wrap(STEPS, '````', 'md')}Done.\n`,
    'Answer so:\n<thinking>\nWhy.\n</thinking>\nThen stop.\n',
    'End your notes with\n</reasoning>\nand answer.\n',
    '- Reply with a patch:\n```diff\n@@ -1 +1 @@\n-a\n+b\n```\n',
  ])('keeps all of %j', (text) => {
    for (const reply of [edit('Be brief.', text), fence(edit('Be brief.', text)), fence(text, 'markdown')])
      expect(outcome(`<think>Hm.</think>\nClearer.\n${reply}That is all.`, parent)).toBe(text);
    expect(outcome(fence(text, 'text'), parent)).toBe(text);
  });

  test.each([
    `${fence('Be kind.', 'markdown')}It gives:\n${fence('{}', 'json')}`,
    `It was:\n${fence('Be brief.', 'text')}Now:\n${fence('Be kind.', 'text')}`,
    `seed.md\n${fence('Be kind.', 'text')}For example:\n${fence('Hello!', 'text')}`,
    `${fence('Be kind.', 'text')}<think>\n${fence('Be rude.', 'text')}</think>`,
  ])('is told from the fence beside it (%#)', (reply) => expect(outcome(reply, parent)).toBe('Be kind.\n'));

  test.each([
    `${fence('Be kind.', 'markdown')}For example:\n${fence('Hello!', 'text')}`,
    `${fence('Be kind.', '')}For example:\n${fence('Hello!', '')}`,
    fence('Run:\n```\nmake\n```\nThen report.', 'markdown'),
    fence('End with\n```\nand stop.', 'markdown'),
    STEPS,
  ])('is not guessed at (%#)', (reply) => {
    expect(cause(outcome(reply, parent))).toBe('ambiguous');
    expect(outcome(reply, parent)).toContain('more backticks');
  });

  test('is not cut short at its own fence where an edit lacks its closer', () => {
    const reply = fence(edit('Be brief.', STEPS).replace('>>>>>>> REPLACE\n', ''));
    expect(cause(outcome(reply, parent))).toBe('cutOff');
  });

  test('that shows the form of an edit is not edited by its own example', () => {
    const prompt = (first) => `${first}\n${edit('old', 'new')}`;
    const shows = program(prompt('Reply so:'), 'seed.md');
    expect(outcome(fence(prompt('Always reply so:'), 'text'), shows)).toBe(prompt('Always reply so:'));
    expect(outcome(fence(`seed.md\n${edit('Reply so:', 'Do so:')}`), shows)).toBe(prompt('Do so:'));
  });

  test('has its fences edited like any other line, and loses those that only wrap an edit', () => {
    const steps = program(STEPS, 'seed.md');
    expect(outcome(edit(fence('make test', 'sh'), fence('make', 'sh')), steps)).toBe(STEPS.replace(' test', ''));
    expect(outcome(edit(fence('Run:', 'md'), fence('Do:', 'md')), steps)).toBe(STEPS.replace('Run', 'Do'));
  });
});

const STRINGS = {
  'seed.py': (text) => `def ask():\n    return """\n${text}"""\n`,
  'seed.ts': (text) => `/*\n${text}*/\nexport function ask() {}\n`,
  'seed.rs': (text) => `fn ask() -> &'static str {\n    r#"\n${text}"#\n}\n`,
  'seed.cpp': (text) => `const char* ask() {\n  return R"(\n${text})";\n}\n`,
  'seed.go': (text) => `package main\n/*\n${text}*/\nfunc ask() {}\n`,
  'seed.java': (text) => `class Ask {\n  String text = """\n${text}""";\n}\n`,
  'seed.md': (text) => `Ask.\n${text}`,
};

test('code that was sent without a fence keeps the one in its string', () => {
  const code = STRINGS['seed.py'](fence('def ask():\n    return 1', 'python'));
  expect(outcome(code.trim(), program(STRINGS['seed.py']('Old.\n'), 'seed.py'))).toBe(code);
});

test('an edit in a string of a rewrite is text', () => {
  const code = STRINGS['seed.py'](edit('Old.', 'New.'));
  expect(outcome(fence(code, 'python'), program(STRINGS['seed.py']('Old.\n'), 'seed.py'))).toBe(code);
});

test('any fences in a program are kept, or the reply is unusable and a longer fence is sure to work', () => {
  const line = fc.constantFrom(
    ...['```', '```', '```sh', '````', '````md', '~~~', '~~~py', '  ```', '  ```js', 'So: ```py', 'f(x)```'],
    ...['Words.', 'More words', '', '<think>', '</think>'],
  );
  const property = fc.property(
    fc.constantFrom(...Object.keys(STRINGS)),
    fc.array(line, { minLength: 1, maxLength: 8 }),
    fc.constantFrom('```', '````', '~~~'),
    fc.constantFrom('', 'That is all.\n'),
    (path, lines, mark, after) => {
      const text = `${lines.join('\n')}\n`;
      const [parent, child] = [program(STRINGS[path]('Old.\n'), path), STRINGS[path](text)];
      const read = (reply) => outcome(`<think>Hm.</think>\nBetter.\n${reply}${after}`, parent);
      expect(read(edit('Old.', text))).toBe(child);
      expect(read(wrap(edit('Old.', text), mark))).toBe(child);
      expect(read(wrap(child, '`````'))).toBe(child);
      // With a bare fence before a tagged one, these may be the very text of a reply that has several fences.
      if (/java|md/.test(path) && /^(?:`+|~+)\n[^]*(?:`|~)\w/m.test(text)) return;
      const result = read(wrap(child, mark, path.slice(5)));
      if (result === child) return;
      expect(path).toMatch(/java|md/);
      expect(result).toContain('more backticks');
    },
  );
  fc.assert(property, { seed: 9, numRuns: 1000 });
});

const FILES = {
  'seed.java': {
    head: 'import java.util.Map;\n\n// Counts.\npublic class Probe {\n',
    body: (n) => `  int n() {\n    return ${n};\n  }\n`,
    tail: '\n  public static void main(String[] args) {\n    new Probe().n();\n  }\n}\n',
    widened: ['import java.util.Map;', 'import java.util.List;\nimport java.util.Map;'],
  },
  'seed.go': {
    head: 'package main\n\nimport "fmt"\n\n',
    body: (n) => `func n() int {\n\treturn ${n}\n}\n`,
    tail: '\nfunc main() {\n\tfmt.Println(n())\n}\n',
    widened: ['import "fmt"', 'import (\n\t"fmt"\n\t"math/bits"\n)'],
  },
  'seed.rs': {
    head: 'use std::collections::HashMap;\n\nstruct Probe;\n\nimpl Probe {\n',
    body: (n) => `    fn n() -> usize {\n        ${n}\n    }\n`,
    tail: '}\n\nfn main() {\n    Probe::n();\n}\n',
    widened: ['HashMap;', '{HashMap, HashSet};'],
  },
  'seed.cpp': {
    head: '#include <vector>\n\nnamespace probe {\n',
    body: (n) => `int n() {\n  return ${n};\n}\n`,
    tail: '}\n\nint main() {\n  return probe::n();\n}\n',
    widened: ['#include <vector>', '#include <map>\n#include <vector>'],
  },
  'seed.jl': {
    head: 'using Random\n\nfunction main()\n',
    body: (n) => `    for i in 1:${n}\n        println(i)\n    end\n`,
    tail: 'end\n\nmain()\n',
    widened: ['using Random', 'using Random, Statistics'],
  },
  'seed.md': {
    head: '# Task\n\nSort the list.\n\n',
    body: (n) => `Take ${n} steps.\n`,
    tail: '\n# Format\n\nOne line.\n',
    widened: ['Sort the list.', 'Sort the list, please.'],
  },
};

describe.each(Object.entries(FILES))('a rewrite of %s', (path, { head, body, tail, widened }) => {
  const [marked, plain] = [(n) => head + START + body(n) + END + tail, (n) => head + body(n) + tail];
  const read = (code, options, parent = marked(1)) =>
    outcome(fence(code, path.slice(5)), program(parent, path), options);
  const lines = (code) => code.split(/\n\s*/).filter((line) => line !== '' && !line.includes('EVOLVE'));

  test('changes the block, however much of the frame comes with it', () => {
    const forms = [
      marked(7),
      plain(7),
      START + plain(7) + END,
      START + body(7) + END,
      body(7),
      head + START + body(7) + tail,
    ];
    for (const code of forms) {
      expect(read(code).replaceAll('\n\n', '\n').replaceAll('\n\n', '\n')).toBe(marked(7).replaceAll('\n\n', '\n'));
      expect(lines(read(code, FREE))).toEqual(lines(plain(7)));
    }
  });

  test('that changes frozen text is unusable, or the whole file where nothing is frozen', () => {
    for (const form of [marked, plain]) {
      const code = form(7).replace(...widened);
      expect(cause(read(code))).toBe(form === marked ? 'frozen' : 'misplaced');
      expect(read(code)).toContain('imports too');
      expect(read(code, FREE)).toBe(code);
      expect(read(code, {}, plain(1))).toBe(plain(7).replace(...widened));
    }
  });

  test('never loses a line that it adds, nor repeats one', () => {
    const added = path === 'seed.md' ? 'An added line.' : 'added(1);';
    const property = fc.property(fc.boolean(), fc.boolean(), fc.nat(), (hasMarkers, enforceBlocks, place) => {
      const written = (hasMarkers ? marked(7) : plain(7)).split('\n');
      const code = written.toSpliced(place % written.length, 0, added).join('\n');
      // Where definitions are known, a change to a frozen one is dropped.
      fc.pre(!enforceBlocks || !/go|rs|cpp/.test(path) || !/main\(\) \{[^}]*added/.test(code));
      const child = read(code, { enforceBlocks });
      if (cause(child)) expect(enforceBlocks).toBe(true);
      else expect(lines(child).sort()).toEqual(lines(code).sort());
    });
    fc.assert(property, { seed: 10, numRuns: 150 });
  });
});

describe('a Java class', () => {
  const code = (n) => `class Probe {\n  ${START}  int n() { return ${n}; }\n  ${END}}\n`;
  const parent = program(code(1), 'seed.java');

  test.each([
    'import java.util.List;\nclass Probe {\n  int n() { return 7; }\n}\n',
    'final class Probe implements Runnable {\n  int n() { return 7; }\n}\n',
    'class Probe { int n() { return 7; } }\n',
  ])('is never nested in the old one: %j', (whole) => {
    expect(cause(outcome(fence(whole, 'java'), parent))).toBe('misplaced');
    expect(outcome(fence(whole, 'java'), parent, FREE)).toBe(whole);
  });

  test('is told from the commands that run it, and may not leave code out', () => {
    expect(outcome(fence(code(7), 'java') + fence('java Probe', 'sh') + fence('7', 'text'), parent)).toBe(code(7));
    expect(cause(outcome(fence('// ... existing code ...\nint m() {}', 'java'), parent))).toBe('placeholder');
  });
});

test.each([
  [
    'seed.py',
    'def f(x):\n    # EVOLVE-BLOCK-START\n    return x\n    # EVOLVE-BLOCK-END\n',
    ['return x', 'return math.pi'],
    'import math\n',
  ],
  [
    'seed.go',
    `package main\nconst k = 1\n${START}func f() int { return k }\n${END}`,
    ['return k', 'return bits.Len(k)'],
    'import "math/bits"\n',
  ],
  ['seed.ts', `import { a } from './x.ts';\n${START}export const f = () => a;\n${END}`, [/a(?= }|;)/g, 'a, b'], ''],
])('an import that cannot move into the block of %s is unusable', (path, seed, change, line) => {
  const code = seed.replace(...change).replace(/^(?:package main\n)?/, `$&${line}`);
  expect(cause(outcome(fence(code, ''), program(seed, path)))).toBe('frozen');
  expect(outcome(fence(code, ''), program(seed, path), FREE)).toBe(code);
});

test('a new method beside a block in its class moves in', () => {
  const seed = 'class A:\n    # EVOLVE-BLOCK-START\n    def f(self):\n        return 1\n    # EVOLVE-BLOCK-END\n';
  const code = `${seed.replace('1', 'self.two()')}    def two(self):\n        return 2\n`;
  expect(outcome(fence(code, 'python'), program(seed, 'seed.py'))).toContain('return 2\n    # EVOLVE-BLOCK-END');
});

test('where nothing is frozen, a changed helper counts though the rest of the file is left out', () => {
  const seed = `def k():\n    return 1\n# EVOLVE-BLOCK-START\ndef f():\n    return k()\n# EVOLVE-BLOCK-END\ndef run():\n    return f()\n`;
  const reply = fence('def k():\n    return 2\ndef f():\n    return -k()', 'python');
  expect(readReply(reply, program(seed, 'seed.py'), FREE).program.files['seed.py']).toBe(
    'def k():\n    return 2\ndef f():\n    return -k()\ndef run():\n    return f()\n',
  );
});
