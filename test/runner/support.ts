import { execFileSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { IDENTITY } from '../../server/runner/git.ts';
import { projectAt } from '../../server/runner/project.ts';
import { Runner } from '../../server/runner/runner.ts';
import { onDisk } from '../problems/samples.ts';
import { findProgram, lacks } from '../support/outside.ts';

export const lacksSandbox = process.platform !== 'darwin' && lacks('bubblewrap', findProgram('bwrap'));

/** A project in the shell's own language, which starts fastest. Its score is what `value` prints. */
export const PROJECT = {
  'src/lib.sh': 'value() { echo 1; }\n',
  'test.sh': '. ./src/lib.sh\n[ "$(value)" -gt 0 ] || { echo "Error: not positive"; exit 1; }\necho all tests pass\n',
  'score.sh': '. ./src/lib.sh\necho "METRIC points=$(value)"\n',
  '.gitignore': 'build/\ndata/\nnode_modules/\n',
};

export const FLAGS = { edit: ['src'], test: ['sh test.sh'], score: 'sh score.sh', metric: 'points' };

/** A program for that project, which runs `first` when it is loaded. */
export const program = (value, first = '') => ({ 'src/lib.sh': `${first}\nvalue() { echo ${value}; }\n` });

export function gitAt(cwd) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', ...IDENTITY };
  return (...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
}

/** A repository with one commit, in a folder whose name has a space, for the length of a test. */
export function repositoryOf(files: Record<string, string> = PROJECT) {
  const inside = Object.entries(files).map(([path, text]) => [`my project/${path}`, text]);
  const root = realpathSync(join(onDisk(Object.fromEntries(inside)), 'my project'));
  const git = gitAt(root);
  git('init', '--initial-branch=main');
  git('add', '.');
  git('commit', '-m', 'First');
  return { root, git };
}

export async function runnerAt(folder, flags: object = FLAGS, { sandbox = true } = {}) {
  const options = { sandbox, secrets: [], stop: new AbortController().signal, say() {} };
  const runner = await Runner.open(await projectAt(folder, flags), options);
  onTestFinished(() => runner.close());
  return Object.assign(runner, { score: (files, split = 'train' as const) => runner.scorer.score(files, split, 0) });
}
