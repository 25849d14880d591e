/** The `repository` key of a manifest. The server keeps its commands only to show them: a runner runs its own. */
import picomatch from 'picomatch';
import { z } from 'zod';
import { quoted } from '../../worker/text.ts';
import { strict } from '../validate.ts';
import { isLitter } from './litter.ts';

const Text = z.string().trim().min(1);
const List = z.union([Text, z.array(Text)], { error: 'give a text, or a list of them' }).default([]);

export const Repository = strict({
  edit: List.describe(
    'Required: the files that may be changed, added or removed, as patterns or folders. A leading `!` leaves files out',
  ),
  read: List.describe('Patterns of files that the model is shown, and cannot change'),
  setup: Text.optional().describe('Runs once for each worktree. It alone may use the network'),
  test: List.describe(
    'Commands that must pass. A candidate that fails one is invalid, and gets the output as feedback',
  ),
  time: List.describe('Commands to make faster. The score is the geometric mean of their speed-ups'),
  score: Text.optional().describe('In place of `time`: prints the score. `RAMIFY_SEED` holds a seed for it'),
  metric: Text.optional().describe(
    'Names the score in that output, as in `METRIC name=1.2`, `name: 1.2` or JSON. By default, the last number of the last line',
  ),
  heldOut: Text.optional().describe(
    'Takes the place of `time` or `score` on the test split. Its output stays on the runner',
  ),
  expose: List.describe('Further paths that commands may read, such as data that git ignores'),
  cache: List.describe('Further folders that commands may write to'),
  start: Text.optional().describe('Set by the runner: a hash of the files outside `edit`'),
})
  .refine(({ edit }) => edit.length > 0, "say which files may change, as in --edit 'src/**/*.js'")
  .refine(
    ({ time, score }) => time.length > 0 !== (score !== undefined),
    'give either "time", a command to make faster, or "score", a command that prints a number',
  )
  .refine(({ metric, score }) => !metric || score, '"metric" names a number that "score" prints, so give that too');
export type Repository = z.infer<typeof Repository>;

/** A key of `repository` that may be given once or several times. */
export function each(value: string | string[] | undefined): string[] {
  return [value ?? []].flat();
}

/** Says whether a path matches the patterns. A folder stands for all that is in it; hidden files and keys never match. */
export function matcher(patterns: string | string[]): (path: string) => boolean {
  const anyOf = (some: string[]): ((path: string) => boolean) =>
    picomatch(some.flatMap((pattern) => (pattern === '.' ? '**' : [pattern, `${pattern}/**`])));
  const isIn = anyOf(each(patterns).filter((pattern) => !pattern.startsWith('!')));
  const isOut = anyOf(each(patterns).flatMap((pattern) => (pattern.startsWith('!') ? pattern.slice(1) : [])));
  return (path) => isIn(path) && !isOut(path) && !isLitter(path);
}

/** The usual names of tests and benchmarks. */
const JUDGE =
  /(^|\/)(tests?|__tests__|specs?|testdata|bench(es|marks?)?)(\/|\.[^/]+$)|(^|\/)((test|bench)[_-][^/]+|conftest\.py)$|[._-](test|spec|bench)\.\w+$/i;

export function isJudge(path: string): boolean {
  return JUDGE.test(path);
}

/** Says whether a candidate may write a path. A test or a benchmark must be named in full: no wildcard reaches it. */
export function editable({ edit }: Pick<Repository, 'edit'>): (path: string) => boolean {
  const matches = matcher(edit);
  return (path) => matches(path) && (!isJudge(path) || each(edit).includes(path));
}

/** What decides a score, as flags for a person to read and to type. */
export function flagsText(repository: Repository): string {
  return (['edit', 'setup', 'test', 'time', 'score', 'metric', 'heldOut'] as const)
    .flatMap((key) => each(repository[key]).map((value) => `--${key.replace('Out', '-out')} ${quoted(value)}`))
    .join(' ');
}
