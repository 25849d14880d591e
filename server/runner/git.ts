import { execFile } from 'node:child_process';
import { Refusal } from '../errors.ts';

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string>;
}

/** Runs git with these arguments, and gives what it prints. */
export type Git = (args: string[], options?: GitOptions) => Promise<string>;

/** None of the user's hooks runs, and reading their repository never writes its index. */
const QUIETLY = ['--no-optional-locks', '-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false'];

/** A hook or an alias that starts Ramify has set these for its own repository. */
const LOCATING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY)$/;

export const IDENTITY = {
  GIT_AUTHOR_NAME: 'Ramify',
  GIT_AUTHOR_EMAIL: 'ramify@localhost',
  GIT_COMMITTER_NAME: 'Ramify',
  GIT_COMMITTER_EMAIL: 'ramify@localhost',
};

export function gitIn(cwd: string, fixed: Record<string, string> = {}): Git {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !LOCATING.test(name)));
  return (args, { input, env } = {}) =>
    new Promise((resolve, reject) => {
      const options = { cwd, env: { ...inherited, ...fixed, ...env }, maxBuffer: Infinity };
      const child = execFile('git', [...QUIETLY, ...args], options, (error, out, complaint) => {
        if (!error) resolve(out);
        else if (error.code === 'ENOENT') reject(new Refusal(`git cannot be started in ${cwd}. Install it.`));
        else reject(new Refusal(`git ${args[0]} failed in ${cwd}: ${complaint.trim() || error.message}`));
      });
      child.stdin?.on('error', () => undefined).end(input);
    });
}

/** The items that git prints with `-z`. */
export function items(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

/** What git takes with `-z --stdin`. */
export function asInput(paths: Iterable<string>): GitOptions {
  return { input: [...paths].map((path) => `${path}\0`).join('') };
}
