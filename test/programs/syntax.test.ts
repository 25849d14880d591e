import { expect, test } from 'vitest';
import { syntaxFault } from '../../server/programs/syntax.ts';

const faultOf = (path, code) => syntaxFault({ entry: path, files: { [path]: code } });

test.each([
  ['seed.ts', 'export const f = <T,>(x: T): T => x!;'],
  ['seed.js', 'module.exports = { f() {} };\nreturn;'],
  ['seed.js', 'exports.f = function (package) { return 010; };'],
  ['seed.py', 'def ('],
  ['seed.js', `export const table = [${'[1, -2], '.repeat(20_000)}];`],
  ['seed.js', `let x = 0\n${'x = x < 1 ? f(x) : -x\n'.repeat(5000)}`],
  ['seed.js', `let x = 0; ${'if (x < 1) { x++; } '.repeat(5000)}`],
])('accepts valid or foreign code %#', (path, code) => {
  expect(faultOf(path, code)).toBeUndefined();
});

test('names the file and the line, also after text that is not ASCII', () => {
  expect(faultOf('seed.ts', `// ${'π😀'.repeat(40)}\nconst a = 1;\nconst b = ;\n\n\n\n`)).toMatch(/^seed\.ts:3: \w/);
  expect(faultOf('seed.js', 'const a = 1;\nconst a = 2;')).toMatch(/^seed\.js:2: .*already been declared/);
  expect(faultOf('seed.js', 'export const a: number = 1;')).toMatch(/^seed\.js:1: /);
  expect(syntaxFault({ entry: 'index.ts', files: { 'index.ts': '', 'lib/a.ts': '\n}' } })).toMatch(/^lib\/a\.ts:2: /);
});

test.each([
  '(',
  '[',
  '{',
  '`${',
  '!',
  'a=',
  'a+',
  'a.',
  'a?b:',
  'a=>',
  'if(a);else ',
  'if(a){}\nelse ',
  'if(a)\n',
  'new ',
  'new\n',
  'a<',
  'a<b,',
  'a()',
  'a:\n',
])('refuses %j repeated without end, which would overflow the parser’s stack', (part) => {
  expect(faultOf('seed.ts', `${part.repeat(100_000)}a`)).toMatch(/^seed\.ts:\d+: .*nested too deeply/);
});
