/** The `ramify` command as real processes, as it is built, with only the settings given. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { httpTo, until } from '../support/service.ts';

export const COMMAND = fileURLToPath(new URL('../../dist/server/cli/ramify.js', import.meta.url));
const launched = [];

export function launch(args, environment = {}, cwd = tmpdir()) {
  const child = spawn(process.execPath, [COMMAND, ...args], {
    cwd,
    env: { PORT: '0', RAMIFY_THREADS: '1', ...environment },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let hasEnded = false;
  const self = {
    pid: child.pid,
    stdout: '',
    stderr: '',
    /** Its exit code, or the signal that ended it. */
    ended: once(child, 'close').then(([code, signal]) => {
      hasEnded = true;
      return code ?? signal;
    }),
    signal: (name) => void child.kill(name),
    end: (name = 'SIGTERM') => (child.kill(name), self.ended),
    /** Waits for a match in anything that it has printed. */
    says: (pattern) =>
      until(() => {
        const match = pattern.exec(self.stdout + self.stderr);
        if (!match && hasEnded) throw new Error(`It ended without saying ${pattern}:\n${self.stderr}`);
        return match;
      }),
    /** Its API, once it serves. */
    api: async () => httpTo((await self.says(/running at (\S+)\n/))[1]),
  };
  child.stdout.on('data', (chunk) => (self.stdout += chunk));
  child.stderr.on('data', (chunk) => (self.stderr += chunk));
  launched.push(self);
  return self;
}

/** Runs a command to its end. */
export async function ramify(args, environment = {}) {
  const command = launch(args, environment);
  return { code: await command.ended, stdout: command.stdout, stderr: command.stderr };
}

/** For `afterEach`. */
export async function endAll({ task }) {
  for (const each of launched.splice(0)) {
    await each.end('SIGKILL');
    if (task.result?.state === 'fail') console.error(`The log of process ${each.pid}:\n${each.stderr}`);
  }
}

function statusOf(pid) {
  try {
    const [state, parent] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
    return { state, parent: Number(parent) };
  } catch {
    return undefined;
  }
}

export const listsProcesses = existsSync('/proc/self/stat');

export function childrenOf(pid) {
  return listsProcesses
    ? readdirSync('/proc').filter((name) => /^\d+$/.test(name) && statusOf(name)?.parent === pid)
    : [];
}

/** A zombie has ended, though nobody has asked how. */
export function isRunning(pid) {
  return (statusOf(pid)?.state ?? 'Z') !== 'Z';
}
