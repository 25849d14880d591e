import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { settingsPage } from '../../scripts/docs.ts';
import { allocations } from '../../server/search/strategy/allocation/index.ts';
import { gates } from '../../server/search/strategy/gates/index.ts';
import { memories } from '../../server/search/strategy/memory/index.ts';
import { operators } from '../../server/search/strategy/operators/index.ts';
import { presets } from '../../server/search/strategy/presets.ts';
import { selections } from '../../server/search/strategy/selection/index.ts';
import { blocksOf, FENCE, MANUAL, PAGES, read, ROOT } from './pages.ts';

const proseOf = (page) => read(page).replace(FENCE, '');

/** As GitHub makes them. */
function anchorsOf(page) {
  return [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every link leads to a file and a heading, and the README lists every page', () => {
  const broken = PAGES.flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      const isThere = existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
      return isThere ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
  expect(MANUAL.filter((page) => !read('README.md').includes(`](${page})`))).toEqual([]);
});

test('the page of settings is what "npm run docs" writes', async () => {
  expect(read('docs/settings.md')).toBe(await settingsPage());
});

test('every strategy, part and environment variable is listed', () => {
  const unlisted = (page, names) => names.filter((name) => !read(page).includes(`\`${name}\``));
  const tables = [presets, allocations, selections, operators, memories, gates];
  expect(unlisted('docs/strategies.md', tables.flatMap(Object.keys))).toEqual([]);
  expect(unlisted('docs/operating.md', read('server/config.ts').match(/RAMIFY_\w+/g))).toEqual([]);
});

test('every ramify command in the docs exists, with its flags', async () => {
  const folder = join(ROOT, 'server/cli/commands');
  const modules = await Promise.all(readdirSync(folder).map((file) => import(join(folder, file))));
  const commands = modules.flatMap(Object.values).filter((value) => value instanceof Command);
  const flagsOf = (command) => [...command.options.map(({ long }) => long), ...command.commands.flatMap(flagsOf)];

  const lines = PAGES.flatMap((page) => [...blocksOf(page, 'sh'), ...(proseOf(page).match(/`ramify [^`]+/g) ?? [])])
    .flatMap((code) => code.replaceAll('\\\n', '').split(/\n|&&/))
    .flatMap((line) => /\bramify [a-z][^#]*/.exec(line.replace(/'[^']*'|.* -- /g, '')) ?? []);
  const wrong = lines.filter((line) => {
    const command = commands.find((each) => each.name() === line.split(' ')[1]);
    return !command || line.match(/--[\w-]+/g)?.some((flag) => !flagsOf(command).includes(flag));
  });
  expect(lines.length).toBeGreaterThan(30);
  expect(wrong).toEqual([]);
});
