import { exec } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { findProgram, lacks } from './support/outside.ts';
import { scratchFolder, startService } from './support/service.ts';

const ROOT = join(import.meta.dirname, '..');
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const blocks = [...read('README.md').matchAll(/^```\w+\n([^]*?)^```/gm)].map(([, code]) => code);

test.skipIf(lacks('curl', findProgram('curl')) || lacks('jq', findProgram('jq')))(
  "the README's calls submit its problem, search, and download a better program",
  async () => {
    const [service, folder] = await Promise.all([startService(), scratchFolder()]);
    onTestFinished(() => Promise.all([service.close(), rm(folder, { recursive: true })]));
    mkdirSync(join(folder, 'orbits'));
    for (const code of blocks) {
      const [, name] = /^(?:#|\/\/) (\w+\.\w+)\n/.exec(code) ?? [];
      if (name) writeFileSync(join(folder, 'orbits', name), code);
    }

    const calls = blocks.find((code) => code.includes('curl')).replace('http://127.0.0.1:4300', service.url);
    const { stdout } = await promisify(exec)(`set -e\n${calls}`, { cwd: folder, env: { PATH: process.env.PATH } });

    expect(stdout).toContain('event: champion');
    const [search] = await service.all('/searches');
    expect(search.status).toBe('completed');
    expect(search.best.score).toBeLessThan((await service.get('/problems/orbits')).body.seedScore);
    const code = readFileSync(join(folder, 'best.ts'), 'utf8');
    const { body } = await service.post('/problems/orbits/evaluations', { code });
    expect(body.score).toBe(search.best.score);
  },
);

test('every link between the pages leads somewhere, and the README lists them all', () => {
  const pages = readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`);
  const broken = ['README.md', 'CONTRIBUTING.md', ...pages].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#\s]+)[^)\s]*\)/g)]
      .map(([, target]) => join(dirname(page), target))
      .filter((target) => !existsSync(join(ROOT, target))),
  );
  expect(broken).toEqual([]);
  expect(pages.filter((page) => !read('README.md').includes(`](${page})`))).toEqual([]);
});
