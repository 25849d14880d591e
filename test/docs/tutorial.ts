/** Runs a tutorial's files and commands as they are written. */
import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { COMMAND } from '../ops/processes.ts';
import { onDisk } from '../problems/samples.ts';
import { blocksOf } from './pages.ts';

/** The fences whose first line is a comment with a path. */
export function filesOf(page) {
  const named = blocksOf(page).map((code) => [/^(?:#|\/\/) ([\w/]+\.\w+)\n/.exec(code)?.[1], code]);
  return Object.fromEntries(named.filter(([path]) => path));
}

export async function follow(page, cwd, service) {
  const commands = blocksOf(page, 'sh').join('').replace('http://127.0.0.1:4300', service.url);
  const script = `set -e\nramify() { node '${COMMAND}' "$@"; }\n${commands}`;
  const env = { PATH: process.env.PATH, HOME: onDisk({}), RAMIFY_URL: service.url };
  return (await promisify(exec)(script, { cwd, env })).stdout;
}
