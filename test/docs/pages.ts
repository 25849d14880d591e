import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');
export const read = (path) => readFileSync(join(ROOT, path), 'utf8');

export const MANUAL = readdirSync(join(ROOT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
export const PAGES = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', 'SKILL.md', ...MANUAL];

export const FENCE = /^```(\w*)\n([^]*?)^```/gm;

/** The contents of a page's fences, or of those in one language. */
export function blocksOf(page, language = undefined) {
  return [...read(page).matchAll(FENCE)].filter(([, tag]) => tag === (language ?? tag)).map(([, , code]) => code);
}
