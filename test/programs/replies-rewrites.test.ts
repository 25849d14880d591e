import { describe, expect, test } from 'vitest';
import { readReply } from '../../server/programs/replies/read.ts';
import { stripReasoning } from '../../server/programs/replies/reasoning.ts';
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

const CHILD = framed(NEW_BODY);
const squeezed = (code) => code.replace(/\n+/g, '\n');

describe('a rewrite is spliced into the frame', () => {
  test.each(
    Object.entries({
      'the whole program': fence(CHILD),
      'with frozen text changed': fence(CHILD.replace('10', '99').replace('min', 'max')),
      'without the first marker': fence(CHILD.replace(START, '')),
      'without the last marker': fence(CHILD.replace(END, '')),
      'without markers': fence(HEAD + NEW_BODY + TAIL),
      'with markers round all of it': fence(START + HEAD + NEW_BODY + TAIL + END),
      'with both markers in one comment': fence(
        `${HEAD}/* EVOLVE-BLOCK-START\nEVOLVE-BLOCK-END */\n${NEW_BODY}${TAIL}`,
      ),
      'with the frame left out': fence(
        `// ... existing code ...\n${START}${NEW_BODY}${END}// rest of the file unchanged`,
      ),
      'only the block': fence(START + NEW_BODY + END),
      'only the function': fence(NEW_BODY),
      'with an example after it': fence(`${NEW_BODY}\n// Example\nconst shown = rank(2);\nconsole.log(shown);`),
      'under another tag': fence(CHILD, 'JavaScript'),
      'under the tag of plain text': fence(CHILD, 'text'),
      'with the file name in the fence': fence(`seed.ts\n${CHILD}`),
      'in tildes': `~~~\n${CHILD}~~~`,
      'in a list item': `1. The code:\n${fence(CHILD).replace(/^(?=.)/gm, '   ')}`,
      'in a fence that shares its lines': `Try this: \`\`\`ts\n${NEW_BODY.trim()}\`\`\``,
      'after a draft': fence(BODY.replace('2', '7')) + fence(NEW_BODY),
      'before its use and output': fence(CHILD) + fence('console.log(place(1));') + fence('npx tsx seed.ts', 'sh'),
      'before a copy of the parent': `${fence(NEW_BODY)}It was:\n${fence(BODY)}`,
      'with no fence': CHILD,
      'with CRLF': fence(CHILD).replaceAll('\n', '\r\n'),
    }),
  )('%s', (_, reply) => {
    expect(squeezed(outcome(reply))).toBe(squeezed(CHILD));
  });

  test('a fence of four holds a fence of three', () => {
    const code = 'export const text = `\n\\`\\`\\`\n`;\n/*\n```\n*/\n';
    expect(outcome(`\`\`\`\`js\n${code}\`\`\`\``, program('export const text = "";\n'))).toBe(code);
  });

  test('the parent itself, and code that does not parse, are programs', () => {
    expect(readReply(fence(framed(BODY)), PARENT)).toEqual({ form: 'rewrite', idea: null, program: PARENT });
    expect(outcome(fence('function rank( {'))).toBe(framed('function rank( {\n'));
    expect(outcome(fence(framed('const rank = `;\n')))).toBe(framed('const rank = `;\n'));
  });

  test('a helper from outside the block, or from another fence, moves in if it is used', () => {
    const [helper, body] = ['const twice = (x) => 2 * x;\n', 'function rank(gap) {\n  return twice(gap);\n}\n'];
    expect(outcome(fence(`const idle = 1;\n${helper}${framed(body)}`))).toBe(framed(helper + body));
    expect(outcome(fence(helper) + fence(body))).toBe(framed(helper + body));
  });

  test('without enforced blocks a whole file is taken as it is, and a block is still spliced', () => {
    const changed = CHILD.replace('10', '99');
    expect(outcome(fence(changed), PARENT, { enforceBlocks: false })).toBe(changed);
    expect(outcome(fence(NEW_BODY), PARENT, { enforceBlocks: false })).toBe(CHILD);
  });
});

describe('a rewrite of some definitions', () => {
  const [used, unused, main] = [
    'const K = 2;\n',
    'function old() {}\n',
    'export function f(x) {\n  return old(K * x);\n}\n',
  ];
  const other = 'export function g() {}\n';
  const parent = program(used + unused + main + other, 'seed.js');

  test('keeps the exports and the helpers that it still needs', () => {
    expect(outcome(fence('function f(x) {\n  return K;\n}'), parent)).toBe(
      `${used}export function f(x) {\n  return K;\n}\n${other}`,
    );
  });

  test('may be of a helper alone', () => {
    expect(outcome(fence('const K = 3;'), parent)).toBe(`const K = 3;\n${unused}${main}${other}`);
  });

  test('keeps CommonJS exports, and adds no markers', () => {
    const exports = 'module.exports = { f };\n';
    expect(outcome(fence(`${START}function f(y) {}\n${END}`), program(`function f() {}\n${exports}`, 'seed.js'))).toBe(
      `function f(y) {}\n${exports}`,
    );
  });

  test('works in Python', () => {
    const frame = (body) =>
      `import numpy as np\n# EVOLVE-BLOCK-START\n${body}# EVOLVE-BLOCK-END\ndef run():\n    return solve(np)\n`;
    const body = 'from functools import cache\n@cache\ndef solve(n):\n    return 2\n';
    const reply = `import numpy as np\n${body}def run():\n    return 0\nif __name__ == "__main__":\n    print(run())\n`;
    const before = program(frame('def solve(n):\n    return 1\n'), 'seed.py');
    expect(outcome(fence(reply, 'py'), before)).toBe(frame(body));
    expect(outcome(reply, before)).toBe(frame(body));
    expect(outcome(`Here it is\n${reply}`, before)).toContain(CAUSES.noCode);
  });

  test('works in C++', () => {
    const frame = (body) => `#include <vector>\n${START}${body}${END}int main() {\n  return solve({});\n}\n`;
    const body = 'static int solve(const std::vector<int>& a)\n{\n  return std::max(1, 2);\n}\n';
    const before = program(frame('int solve(std::vector<int> a) { return 1; }\n'), 'seed.cpp');
    const reply = fence(`#include <algorithm>\n${frame(body)}`, 'c++');
    expect(outcome(reply, before)).toBe(frame(`#include <algorithm>\n${body}`));
    expect(outcome(reply.replace(START, '').replace(END, ''), before)).toBe(frame(`#include <algorithm>\n${body}`));
  });
});

describe('blocks inside a function', () => {
  const code = (a, b) => `export function f(x) {\n  ${START}  ${a}\n  ${END}  x *= 2;\n  ${START}  ${b}\n  ${END}}\n`;
  const parent = program(code('x += 1;', 'return x;'));

  test('are found by the frozen code around them', () => {
    expect(outcome(fence('function f(x) {\n    x += 5;\n    x*=2;\n    return -x;\n}'), parent)).toBe(
      code('x += 5;', 'return -x;'),
    );
  });

  test('take a bare body where one block was asked for', () => {
    const block = { path: 'seed.ts', index: 1 };
    for (const reply of [fence('return -x;'), fence(`${START}return -x;\n${END}`), 'return -x;']) {
      expect(outcome(reply, parent, { block })).toBe(code('x += 1;', 'return -x;'));
    }
  });

  test.each(['return -x;', 'function f(x) {\n  return 7;\n}'])('refuse %j, which could go in either', (reply) => {
    expect(outcome(fence(reply), parent)).toContain(CAUSES.misplaced);
  });
});

describe('with several files', () => {
  const parent = program('export function run() {}\n', 'index.ts', {
    'util.ts': 'export const k = 1;\n',
    'artifact.json': '[]',
  });
  const [run, k] = ['export function run(a) {}\n', 'export const k = 2;\n'];

  test.each([
    `index.ts\n${fence(run)}\n### util.ts\n${fence(k)}`,
    fence(k, 'ts title="util.ts"') + fence(run, 'ts:index.ts'),
    `This uses util.ts:\n${fence(run)}${fence(k)}${fence('run(1);')}`,
  ])('each fence finds its file (%#)', (reply) => {
    expect(readReply(reply, parent).program.files).toEqual({ ...parent.files, 'index.ts': run, 'util.ts': k });
  });

  test('an unknown name is a new file only if it is imported', () => {
    const importing = `import { m } from './more.ts';\n${run}`;
    const { files } = readReply(
      `solution.ts\n${fence(importing)}more.ts\n${fence('export const m = 1;')}`,
      parent,
    ).program;
    expect(files).toEqual({ ...parent.files, 'index.ts': importing, 'more.ts': 'export const m = 1;\n' });
  });

  test('a frozen file stays as it is', () => {
    const marked = program(framed(BODY), 'index.ts', { 'util.ts': 'export const k = 1;\n' });
    expect(readReply(fence(k) + fence(CHILD), marked).program.files).toEqual({ ...marked.files, 'index.ts': CHILD });
    expect(outcome(fence(k), marked)).toContain(CAUSES.frozen);
  });
});

test.each([
  ['empty', ' \n'],
  ['onlyReasoning', `<think>\n${EDIT}`],
  ['noCode', 'Sure, I will begin now.'],
  ['noCode', 'Done'],
  ['noCode', `I changed it:\n${NEW_BODY}`],
  ['noCode', fence('npm test', 'sh')],
  ['cutOff', `${fence(CHILD)}Better:\n\`\`\`ts\n${NEW_BODY}`],
  ['placeholder', fence('function rank(gap) {\n  // the rest of the function is unchanged\n}')],
  ['placeholder', fence('function rank(gap) {\n  ...\n}')],
])('a reply is unusable as %s (%#)', (cause, reply) => {
  expect(outcome(reply).split('\n')[0]).toBe(CAUSES[cause]);
});

test.each(['// ...and then the rest', '// the same as gap, but rounded', '...gaps,'])(
  '%j is no placeholder',
  (line) => {
    const body = `function rank(gap) {\n  return [\n    ${line}\n  ];\n}\n`;
    expect(outcome(fence(body))).toBe(framed(body));
  },
);

describe('reasoning', () => {
  const draft = edit('* 2', '* 8');

  test.each([
    `<think>${draft}</think>`,
    `${draft}</think>\n`,
    `<Thinking>\n${draft}\n</Thinking>\n<think></think>`,
    `[THINK]${draft}[/THINK]`,
    `${draft}<|channel|>final<|message|>`,
  ])('is stripped before anything is read (%#)', (reasoning) => {
    expect(outcome(reasoning + EDIT)).toBe(CHILD);
  });

  test('leaves tags in code alone', () => {
    const code = 'const tags = ["<think>", "</think>"];\n';
    expect(stripReasoning(code)).toBe(code);
    expect(stripReasoning(`<think>a</think>\n${code}`)).toBe(code.trim());
  });
});

test('the idea is the first paragraph that says something', () => {
  const ideaOf = (reply) => readReply(reply, PARENT).idea;
  expect(ideaOf(`# Plan\nWeigh waste\nmore.\n\nSecond.\nseed.ts\n${EDIT}`)).toBe('Weigh waste more.');
  expect(ideaOf(`Sure! Here is the code:\n${fence(CHILD)}It triples waste.`)).toBe('It triples waste.');
  expect(ideaOf(`<think>Hm.</think>\nseed.ts\n${EDIT}`)).toBeNull();
  expect(ideaOf(`${'word '.repeat(100)}\n${EDIT}`)).toHaveLength(300);
});
