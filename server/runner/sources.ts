/** Which files of a checkout make the program, and which the model may read. No other file leaves the machine. */
import { lstatSync } from 'node:fs';
import { join, posix } from 'node:path';
import { Refusal } from '../errors.ts';
import { megabytes, PROBLEM_LIMITS } from '../problems/limits.ts';
import { listed } from '../problems/paths.ts';
import { each, editable, isJudge, matcher } from '../problems/repository.ts';
import { suggest } from '../validate.ts';
import { type Checkout, textAt } from './checkout.ts';
import type { Project } from './project.ts';
import { estimateTokens } from '../models/tokens.ts';
import { sum } from '../../worker/statistics.ts';

export type Texts = Record<string, string>;

/** A prompt may show two programs and more, so past this it outgrows many models and is costly on the rest. */
const LARGE_TOKENS = 30_000;

export interface Sources {
  edit: Texts;
  read: Texts;
  warnings: string[];
}

function checkPatterns({ files }: Checkout, key: string, patterns: string[]): void {
  const idle = patterns.find((pattern) => !pattern.startsWith('!') && !files.some(matcher(pattern)));
  if (idle === undefined) return;
  throw new Refusal(
    `"${key}": ${idle} matches no file. Hidden files, keys and what git ignores are left out. ${suggest(idle, files)}`,
  );
}

function largest(root: string, paths: string[]): { bytes: number; text: string } {
  const sizes = paths.map((path) => ({ path, size: lstatSync(join(root, path)).size })).sort((a, b) => b.size - a.size);
  const text = listed(sizes.map(({ path, size }) => `${path} (${Math.ceil(size / 1024)} kB)`));
  return { bytes: sum(sizes.map(({ size }) => size)), text };
}

export function readSources(checkout: Checkout, { folder, manifest: { repository } }: Project): Sources {
  const { root, files, submodules } = checkout;
  const warnings: string[] = [];
  const warn = (paths: string[], text: string): unknown =>
    paths.length > 0 && warnings.push(`${text}: ${listed(paths)}.`);
  for (const key of ['edit', 'read'] as const) checkPatterns(checkout, key, each(repository[key]));

  const [matched, isEditable] = [files.filter(matcher(repository.edit)), editable(repository)];
  const judges = matched.filter((path) => !isEditable(path));
  const foreign = matched.filter((path) => submodules.some((submodule) => path.startsWith(submodule)));
  const own = matched.filter((path) => isEditable(path) && !foreign.includes(path));
  warn(judges, '"edit" matches tests or benchmarks, which are kept as they are');
  warn(foreign, '"edit" matches files of a submodule, which no branch here could hold. They are kept as they are');

  const shown = files.filter(matcher(repository.read)).filter((path) => !own.includes(path));
  const { bytes, text: sizes } = largest(root, [...own, ...shown]);
  const { programBytes, programFiles } = PROBLEM_LIMITS;
  if (own.length > programFiles || bytes > programBytes) {
    throw new Refusal(
      `"edit" and "read" match ${own.length + shown.length} files, too much for a model. The limit is ${programFiles} ` +
        `files and ${megabytes(programBytes)}. Name only those that matter. The largest: ${sizes}.`,
    );
  }
  const [edit = {}, read = {}] = [own, shown].map((paths): Texts => {
    const texts = paths.map((path) => [path, textAt(join(root, path))] as const);
    const others = texts.flatMap(([path, text]) => (text === undefined ? path : []));
    warn(others, 'Left out, as they are links or not text in UTF-8');
    return Object.fromEntries(texts.filter(([, text]) => text !== undefined)) as Texts;
  });
  if (Object.keys(edit).length === 0)
    throw new Refusal(
      ['"edit" leaves no file to change. Name the code that the commands run.', ...warnings].join('\n'),
    );

  const tokens = sum(Object.values({ ...edit, ...read }).map((text) => estimateTokens(text)));
  if (tokens > LARGE_TOKENS)
    warnings.push(
      `Every prompt holds about ${tokens} tokens of files, which may be too large for the model: ${sizes}.`,
    );
  const { test, time, score, heldOut } = repository;
  const words = [test, time, score, heldOut].flatMap(each).flatMap((command) => command.split(/[\s'"=;&|<>()]+/));
  const named = words.map((word) => posix.join(folder, word));
  const run = Object.keys(edit).filter((path) => isJudge(path) || named.includes(path));
  warn(run, 'Read the result with care. A candidate could change how it is tested or scored, since "edit" holds');
  return { edit, read, warnings };
}
