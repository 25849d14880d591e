/** Replies that SmolLM2-135M-Instruct gave in test/bench/real-model.ts, word for word. */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CAUSES } from '../../server/programs/replies/unusable.ts';
import { syntaxFault } from '../../server/programs/syntax.ts';
import { fence, outcome, program } from './replies.fixtures.ts';

const REPLIES = JSON.parse(readFileSync(new URL('replies-real.json', import.meta.url), 'utf8'));
const SEED = 'export function fraction() {\n  return [3, 1];\n}\n';

const read = (name) => outcome(REPLIES[name], program(SEED, 'seed.js'));

test.each([
  ['quotesThenRedefines', /^export function fraction\(numerator, denominator\) \{/],
  ['twoVersions', /^export function fraction\(a, b\) \{\n {2}a = a % 1;/],
  ['functionAsAConstant', /^export const fraction = function\(q\) \{/],
])('%s gives its last version, exported', (name, start) => {
  expect(read(name).trimStart()).toMatch(start);
  expect(syntaxFault(program(read(name), 'seed.js'))).toBeUndefined();
});

test('a score that the model made up is no part of the program', () => {
  expect(read('inventsAScore')).toBe(SEED);
});

test.each([
  ['copiesTheForm', CAUSES.noMatch],
  ['copiesPartOfTheForm', CAUSES.malformed],
  ['proseWithInlineCode', CAUSES.noCode],
])('%s is unusable, and the message gives it no form to copy', (name, cause) => {
  expect(read(name).split('\n')[0]).toBe(cause);
  expect(read(name)).not.toContain('<<<<<<<');
});

test('the signatures of an overloaded function are not taken for a quotation of it', () => {
  const overloaded = (body) => `export function twice(x: number): number;\nexport function twice(x) {\n  ${body}\n}\n`;
  expect(outcome(fence(overloaded('return 2 * x;')), program(overloaded('return x;')))).toBe(
    overloaded('return 2 * x;'),
  );
});
