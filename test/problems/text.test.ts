import { expect, test } from 'vitest';
import { replyScope } from '../../server/problems/program.ts';
import { readProblem } from '../../server/problems/read.ts';
import { fingerprint } from '../../server/programs/fingerprint.ts';
import { readReply } from '../../server/programs/replies/read.ts';
import { searchInMemory, toyScorer } from '../strategies/in-memory.ts';

const SEED = 'Answer {question} for {{ user }}.\nReply as {"a": 1}.\n';

const problemWith = (files) =>
  readProblem({
    'problem.yaml': 'name: toy\ndescription: Get right answers.\nheldOut: false\n',
    'evaluate.ts': 'export const evaluate = (program) => program.text.length;',
    ...files,
  });
const problem = problemWith({ 'seed.md': SEED });

test('a seed may be one text or several', () => {
  expect(problemWith({ 'seed.txt': SEED, 'seed.json': '{}' }).seed.entry).toBe('seed.txt');
  const files = { 'a.md': 'One', 'b.txt': 'Two' };
  expect(problemWith({ 'seed/b.txt': 'Two', 'seed/a.md': 'One' }).seed).toEqual({ entry: 'a.md', files });
});

test.each([
  ['Shorter.\n```\n{{ user }} asks: {question}\n```', '{{ user }} asks: {question}\n'],
  ['Here is the new text:\n\n{{ user }} asks: {question}', '{{ user }} asks: {question}\n'],
  [
    '<<<<<<< SEARCH\nReply as {"a": 1}.\n=======\n// ...\n>>>>>>> REPLACE',
    'Answer {question} for {{ user }}.\n// ...\n',
  ],
  ['Shorter.\n```\n{{ user }} asks: {query}\n```', /lost a placeholder.\nseed.md must keep \{question\}/],
  ['I cannot improve on {question}.', /holds no code/],
])('the reply %j', (reply, expected) => {
  const reading = readReply(reply, problem.seed, replyScope(problem));
  if (typeof expected === 'string') expect(reading.program.files['seed.md']).toBe(expected);
  else expect(reading.unusable).toMatch(expected);
});

test('what would be a comment in code makes a text a new one', () => {
  const of = (text) => fingerprint({ entry: 'seed.md', files: { 'seed.md': text } });
  expect(new Set(['See\n# One', 'See\n# Two', 'See // one', 'See // two'].map(of)).size).toBe(4);
  expect(of('See  \n')).toBe(of('See'));
});

test('a model is told of text and its placeholders, and nothing of code', async () => {
  let count = 0;
  const { calls, children } = await searchInMemory({
    problem,
    scorer: toyScorer((_, { program }) => ({ status: 'scored', score: program.files['seed.md'].length, error: null })),
    script: () => `Longer.\n\`\`\`\n${SEED}${'Be exact. '.repeat(++count)}\n\`\`\``,
    budget: { candidates: 12 },
  });
  expect(children.map(({ status }) => status)).toEqual(Array(12).fill('scored'));
  for (const { text } of calls) {
    expect(text).toContain('fills them in: {question}, {{ user }}.');
    expect(text).not.toMatch(/program|signature|V8|seconds|code(?! fence)/);
  }
});
