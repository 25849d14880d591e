import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fingerprint, similarity, sketch, tokensOf } from '../../server/programs/fingerprint.ts';

const program = (path, code, others = {}) => ({ entry: path, files: { [path]: code, ...others } });
const printOf = (path, code) => fingerprint(program(path, code));

describe('fingerprint', () => {
  test.each([
    ['a.ts', 'f(a,b);', "/** doc */\r\nf(\r\n  a, // it's a\r\n  b\r\n) ;"],
    ['a.ts', 'x = a[i]! / b[i]! // half', 'x=a[i]!/b[i]!'],
    ['a.ts', 'x = `a${ {b: `c${ d }`}.b /* e */ }`', 'x=`a${{b:`c${d}`}.b}`'],
    ['a.js', 'x = (a) / 2 / b', 'x=(a)/2/b'],
    ['a.js', 'if (a) { return; }', 'if (a) {\n  return\n;\n}'],
    [
      'a.py',
      'def f(a):\n    if a:\n        return [1, 2]\n',
      'def f( a ):  # doc\n\n\tif a:\n  # why\n\t\treturn [\n1,\n 2]',
    ],
    ['a.py', 'x = 1 + 2', 'x = 1 + \\\n    2'],
    ['a.cpp', "#include <a>\nint f(){return 1'000;}", "#include <a> // io\nint f()\n{\n  return 1'000; /* one */\n}"],
    ['a.rs', "fn f<'a>(x: &'a u8) {}", "fn f<'a>( // it's\n x:&'a u8){}"],
    ['a.go', 'func f() { g(a, b) }', 'func f() {\n\tg(a,\n\t\tb) // call\n}'],
    ['a.jl', 'a b\nc', 'a b  \r\nc\n'],
  ])('ignores comments and layout in %s: %j', (path, a, b) => {
    expect(printOf(path, a)).toBe(printOf(path, b));
  });

  test.each([
    ['a.js', 'x = "a b"', 'x = "a  b"'],
    ['a.js', 'x = "//a"', 'x = "//b"'],
    ['a.js', 'x = /a b/', 'x = /a  b/'],
    ['a.js', 'if (a) /[/]* b/.test(c)', 'if (a) /[/]*  b/.test(c)'],
    ['a.js', 'x = `${a} // b`', 'x = `${a} // c`'],
    ['a.js', 'a + +b', 'a++ b'],
    ['a.js', 'return a', 'return\na'],
    ['a.js', 'a++\nb', 'a\n++b'],
    ['a.py', 'if a:\n  b()\n  c()', 'if a:\n  b()\nc()'],
    ['a.py', 'a\nb', 'a\n  b'],
    ['a.py', 'a\n-b', 'a - b'],
    ['a.py', 'a // b', 'a // c'],
    ['a.py', 'x = """\n# a\n"""', 'x = """\n# b\n"""'],
    ['a.c', '#define F(x) x', '#define F (x) x'],
    ['a.c', '#define A 1\n-2', '#define A 1 -2'],
    ['a.cpp', 'R"(" // a)"', 'R"(" // b)"'],
    ['a.rs', 'r#"" // a"#', 'r#"" // b"#'],
    ['a.go', 'return\nf()', 'return f()'],
    ['a.jl', 'a # b', 'a # c'],
  ])('keeps meaning in %s: %j', (path, a, b) => {
    expect(printOf(path, a)).not.toBe(printOf(path, b));
  });

  test('counts the warm start and the names of files, but not their order', () => {
    const started = (json) => fingerprint(program('a.ts', 'x', { 'artifact.json': json }));
    expect(started('[1]')).not.toBe(started('[2]'));
    expect(printOf('a.ts', 'x')).not.toBe(printOf('b.ts', 'x'));
    expect(fingerprint({ entry: 'a', files: { a: '1', b: '2' } })).toBe(
      fingerprint({ entry: 'a', files: { b: '2', a: '1' } }),
    );
  });

  test('gives back any tokens, however they are laid out', () => {
    const token = fc.constantFrom(
      'a',
      'π',
      '1.5e-3',
      '"/* s */"',
      "'\\''",
      '`t // t`',
      '+',
      '>>>=',
      '=>',
      '(',
      ')',
      ';',
    );
    const gap = fc.constantFrom(' ', '\n', '\t', ' /* " */ ', " // '\r\n");
    fc.assert(
      fc.property(fc.array(fc.tuple(token, gap)), (pairs) => {
        expect(tokensOf('a.ts', pairs.flat().join(''))).toEqual(pairs.map(([text]) => text));
      }),
      { seed: 1 },
    );
  });
});

describe('similarity', () => {
  const lines = (count, name) =>
    Array.from({ length: count }, (_, i) => `${name}${i} = ${name}${i + 1} * ${i};\n`).join('');
  const between = (a, b, enforce) =>
    similarity(sketch(program('a.ts', a), enforce), sketch(program('a.ts', b), enforce));

  test.each([20, 500])('grades the difference between programs of %i lines', (count) => {
    const code = lines(count, 'x');
    expect(between(code, `// note\n${code}`)).toBe(1);
    expect(between(code, code.replace('* 7;', '* 8;'))).toBeGreaterThan(0.9);
    expect(between(code, lines(count / 2, 'x') + lines(count / 2, 'y'))).toBeCloseTo(1 / 3, 0.8);
    expect(between(code, lines(count, 'y'))).toBeLessThan(0.05);
  });

  test('leaves out frozen text', () => {
    const framed = (body) => `${lines(200, 'f')}// EVOLVE-BLOCK-START\n${body}// EVOLVE-BLOCK-END\n`;
    expect(between(framed(lines(5, 'x')), framed(lines(5, 'y')))).toBeLessThan(0.05);
    expect(between(framed(lines(5, 'x')), framed(lines(5, 'y')), false)).toBeGreaterThan(0.9);
    expect(between(framed(''), framed(''))).toBe(1);
  });
});
