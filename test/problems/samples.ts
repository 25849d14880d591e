import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export const SAMPLE = {
  'problem.yaml': 'name: cafe\ndescription: Guess the café’s price in €.\ndirection: minimize\n',
  'seed.ts': '// EVOLVE-BLOCK-START\nexport const guess = (): number => 3;\n// EVOLVE-BLOCK-END\n',
  'evaluate.ts': 'export const evaluate = (program) => Math.abs(program.guess() - 4);\n',
  'data/prices.csv': 'place,price\nZürich,4\n',
};

export function without(files, ...paths) {
  return Object.fromEntries(Object.entries(files).filter(([path]) => !paths.includes(path)));
}

export function under(prefix, files) {
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [prefix + path, content]));
}

export function asText(files) {
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [path, Buffer.from(content).toString()]));
}

/** A folder that lasts as long as the test. */
export function onDisk(files) {
  const root = mkdtempSync(join(tmpdir(), 'ramify-problem-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}
