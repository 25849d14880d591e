import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { problemFiles } from '../api/support.ts';
import { launch } from '../ops/processes.ts';
import { onDisk, under } from '../problems/samples.ts';

/** A user's folder, with a problem in `guess/`, for the length of a test. */
export function userWith(settings, files = {}) {
  const cwd = onDisk({ ...under('guess/', problemFiles('guess')), ...files });

  /** Resolves with `{ code, out, err }`. Until then, `command` is its process. */
  function ramify(line) {
    const command = launch(line.split(' '), settings, cwd);
    onTestFinished(() => command.end('SIGKILL'));
    const ended = command.ended.then((code) => ({ code, out: command.stdout, err: command.stderr }));
    return Object.assign(ended, { command });
  }

  async function json(line) {
    const { code, out, err } = await ramify(`${line} --json`);
    if (code !== 0) throw new Error(`"ramify ${line}" ended with ${code}: ${err}`);
    return JSON.parse(out);
  }

  return { ramify, json, cwd, read: (path) => readFileSync(join(cwd, path), 'utf8') };
}
