import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { transformSync } from 'oxc-transform';
import { describe, expect, test } from 'vitest';
import { frozenFault } from '../../server/programs/blocks.ts';
import { constantsOf } from '../../server/programs/mutations/constants.ts';
import { mutate, MUTATIONS } from '../../server/programs/mutations/mutate.ts';
import { LIMITS } from '../../server/programs/mutations/reshape.ts';
import { codeOf } from '../../server/programs/program.ts';
import { syntaxFault } from '../../server/programs/syntax.ts';
import { Random } from '../../server/random.ts';

const programOf = (code, entry = 'seed.ts') => ({ entry, files: { [entry]: code } });
const block = (code, comment = '//') => `${comment} EVOLVE-BLOCK-START\n${code}\n${comment} EVOLVE-BLOCK-END\n`;
const builtIn = (name) => programOf(readFileSync(new URL(`../../problems/${name}/seed.ts`, import.meta.url), 'utf8'));
const valuesOf = (program) => constantsOf(program).map(({ value }) => value);

/** Each has a `main` that returns a number, and something that a careless mutation would break. */
const SAMPLES = {
  scopes: programOf(`const scale = 2;
${block(`function weigh(x: number, label: string, point: { x: number }): number {
  const early = x * scale + label.length;
  { const hidden = early / 3; if (hidden > 9) return hidden - 1; }
  const grow = (x: string) => x.repeat(2).length * 0.5;
  const late = early - point.x / 4;
  return late + grow(label);
}`)}
export const main = () => weigh(3, 'né 😀', { x: 5 });`),
  tight: programOf(
    `/* é😀 */ function f(a,b){var c=a-b,{d=2}={};if(a<b&&b>1)return-c;return(c**2-a- -b)*(null??d)+ +a}
export function main(){return f(1,2.5)+f(4,.5)}`,
    'seed.js',
  ),
  loops: programOf(`export function main(): number {
  const cells = new Array(8).fill(0.5);
  let total = 0;
  for (let heat = 4.5; heat > 0.1; heat *= 0.9)
    for (let i = 0; i < cells.length; i += 1) {
      const next = (i + 3) % cells.length;
      total += cells[next].valueOf() * heat + Math.floor(i / 2);
    }
  let count = 0;
  while (count < 5) {
    count += 1;
    total -= count * 1.5;
  }
  return total;
}`),
  bigints: programOf(`function big(n: bigint) { return n * n - 1n; }
export function main() { const x = 3; return Number(big(4n)) + small(x); }
function small(x: number) { return x * 2; }`),
};

function run(program) {
  const { code } = transformSync(program.entry, codeOf(program));
  return runInNewContext(`${code.replace('export ', '')}\nmain()`, {}, { timeout: 20_000 });
}

function descendant(start, random, steps, donors = [start]) {
  let program = start;
  for (let step = 0; step < steps; step++)
    program = mutate(random.pick(MUTATIONS), program, random, { donor: random.pick(donors) })?.program ?? program;
  return program;
}

function childrenOf(kind, parent, count, options) {
  return Array.from({ length: count }, (_, seed) => mutate(kind, parent, new Random(seed), options)).filter(Boolean);
}

describe('any mutation', () => {
  const parents = [...Object.values(SAMPLES), ...['bin-packing', 'tsp', 'circle-packing-26'].map(builtIn)];
  const cases = [fc.constantFrom(...parents), fc.nat(), fc.integer({ min: 1, max: 8 })];

  test('keeps frozen text, parses, and depends only on its seed', () => {
    const property = fc.property(...cases, (parent, seed, steps) => {
      const child = descendant(parent, new Random(seed), steps, parents);
      expect(frozenFault(parent, child)).toBeUndefined();
      expect(syntaxFault(child)).toBeUndefined();
      expect(descendant(parent, new Random(seed), steps, parents)).toEqual(child);
    });
    fc.assert(property, { seed: 1, numRuns: 250 });
  });

  test.each(Object.keys(SAMPLES))('leaves a program that runs, ends and returns a number: %s', (name) => {
    for (let seed = 0; seed < 80; seed++) {
      const child = descendant(SAMPLES[name], new Random(seed), 4, parents);
      expect(typeof run(child), codeOf(child)).toBe('number');
    }
  });

  test.each(MUTATIONS)('%s makes many different children, and says what it did', (kind) => {
    const children = childrenOf(kind, SAMPLES.scopes, 30);
    expect(children).toHaveLength(30);
    expect(new Set(children.map(({ program }) => codeOf(program))).size).toBeGreaterThan(5);
    for (const { program, idea } of children) {
      expect(program).not.toEqual(SAMPLES.scopes);
      expect(idea).toMatch(/^(Add|Change|Remove) `.+`$/);
    }
  });

  test.each(MUTATIONS)('%s gives nothing where there is no site', (kind) => {
    const sources = [
      '',
      `const a = 1 + 2;\n${block('export const b = "3 + 4"; // 5')}`,
      'function (1 + 2',
      'type A = 1 | 2;',
    ];
    for (const source of sources) expect(mutate(kind, programOf(source), new Random(0))).toBeUndefined();
  });

  test('reaches frozen text and other files only when blocks are not enforced', () => {
    const parent = { entry: 'index.ts', files: { 'index.ts': block('const a = 1.5;'), 'b.ts': 'const b = 2.5;' } };
    const touches = (options) =>
      childrenOf('constant', parent, 20, options).some(({ program }) => program.files['b.ts'] !== parent.files['b.ts']);
    expect([touches({}), touches({ enforceBlocks: false })]).toEqual([false, true]);
  });

  test('cannot grow a program without bound', () => {
    const random = new Random(0);
    let program = programOf('export function f(a: number, b: number) {\n  return a - b;\n}\n');
    for (let step = 0; step < 400; step++)
      program = mutate(random.pick(['grow', 'condition', 'graft']), program, random)?.program ?? program;
    const lines = codeOf(program).split('\n');
    expect(lines).toHaveLength(LIMITS.returns + 4);
    expect(Math.max(...lines.map((line) => line.length))).toBeLessThan(2 * LIMITS.formula + 20);
  });
});

describe('reshaping', () => {
  const pruned = (formula) => {
    const parent = programOf(`export const f = (a: number, b: number, c: number) => ${formula};`);
    return [
      ...new Set(childrenOf('prune', parent, 80).map(({ program }) => /=> (.*);/.exec(codeOf(program))[1])),
    ].sort();
  };

  test('writes the parentheses that are needed, and no others', () => {
    expect(pruned('a * (b + c)')).toEqual(['a', 'a * b', 'a * c', 'b + c']);
    expect(pruned('a / Math.abs(b - c)')).toContain('a / (b - c)');
    expect(pruned('Math.abs(-a) ** 2')).toContain('(-a) ** 2');
    expect(pruned('a-Math.abs(-b)')).toContain('a-(-b)');
  });

  test('grafts from the donor only what is in scope', () => {
    const parent = programOf('function f(a: number) { return a; }');
    const donor = programOf('function f(a: number, z: number) { if (a > 77) return 3; return Math.sin(a) + z * 55; }');
    const grafts = childrenOf('graft', parent, 60, { donor }).map(({ program }) => codeOf(program));
    expect(grafts.some((code) => code.includes('Math.sin(a)'))).toBe(true);
    expect(grafts.some((code) => code.includes('if (a > 77) return 3;'))).toBe(true);
    expect(grafts.filter((code) => /\bz\b/.test(code))).toEqual([]);
  });
});

describe('constants', () => {
  test('are whole where the value reaches an index, a length or a count', () => {
    const program = programOf(`const size = 12, gain = 7;
      const pick = (list, at) => list[at];
      const f = (x) => pick(new Array(size), x + 3) * gain + [0][Math.floor(x * 5)] + (x % 4) ** 2 + 0xff;`);
    const whole = constantsOf(program).filter((constant) => constant.whole);
    expect(whole.map(({ value }) => value)).toEqual([12, 3, 4, 2]);
  });

  test('are found in Python, but not in its strings, comments, names or indexes', () => {
    const code = `def f(x2, p):  # 11\n    """12 it's"""\n    return 0.5 * x2 + p[1] - 1e-3 + len('13') + 1_000 + 0x14 + 2j + 3.`;
    expect(valuesOf(programOf(`a = 9\n${block(code, '#')}`, 'seed.py'))).toEqual([0.5, 0.001, 1000, 3]);
  });

  test('are found in C++ and Rust', () => {
    const cpp = `#include <v8.h>\n/* 11 */ float f(int a) { return 2.5f * a + 7u + '3' + 1'000 + 017; } // 12`;
    expect(valuesOf(programOf(cpp, 'seed.cpp'))).toEqual([2.5, 7]);
    const rust = `fn f<'a>(p: &'a (f64, f64)) -> f64 { for _ in 1..8 {} p.0 * 1.5f64 + 2.0_f64.sqrt() }`;
    expect(valuesOf(programOf(rust, 'seed.rs'))).toEqual([1, 8, 1.5, 2]);
  });

  test('keep their type in typed languages', () => {
    const children = childrenOf('constant', programOf('int n = 6; double x = 200.0;', 'seed.c'), 60);
    expect(children).toHaveLength(60);
    for (const { program } of children) expect(codeOf(program)).toMatch(/^int n = \d+; double x = \d+\.\d+;$/);
  });

  test('keep a cooling rate below 1', () => {
    const children = childrenOf('constant', programOf('let t = u; while (t > v) t *= 0.999;'), 60);
    expect(children.length).toBeGreaterThan(50);
    for (const { program } of children) expect(valuesOf(program)[0]).toBeLessThan(1);
  });
});
