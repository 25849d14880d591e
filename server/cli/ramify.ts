import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import { ApiError } from '../api/client.ts';
import { Refusal } from '../errors.ts';
import { VERSION } from '../version.ts';
import { attach } from './commands/attach.ts';
import { backup } from './commands/backup.ts';
import { best } from './commands/best.ts';
import { check } from './commands/check.ts';
import { compare } from './commands/compare.ts';
import { exportCommand } from './commands/export.ts';
import { init } from './commands/init.ts';
import { mcp } from './commands/mcp.ts';
import { models } from './commands/models.ts';
import { replay } from './commands/replay.ts';
import { reportCommand } from './commands/report.ts';
import { restore } from './commands/restore.ts';
import { resume } from './commands/resume.ts';
import { run } from './commands/run.ts';
import { score } from './commands/score.ts';
import { searches } from './commands/searches.ts';
import { serve } from './commands/serve.ts';
import { token } from './commands/token.ts';
import { worker } from './commands/worker.ts';
import { say } from './output.ts';

// Left alone, V8 lets the heap of a long search grow to four times what is alive in it. Held tighter, it stalls requests.
setFlagsFromString('--heap-growing-percent=70');

const program = new Command('ramify')
  .description('Evolutionary program search with scores that can be believed')
  .version(VERSION);
const FOR_USERS = [
  run,
  resume,
  init,
  check,
  score,
  searches,
  best,
  reportCommand,
  exportCommand,
  replay,
  compare,
  models,
  mcp,
];
const FOR_OPERATORS = [serve, attach, worker, token, backup, restore];
for (const command of [...FOR_USERS, ...FOR_OPERATORS]) program.addCommand(command);

// A reader such as `head` may stop early.
process.stderr.on('error', () => undefined);
process.stdout.on('error', ({ code, message }: NodeJS.ErrnoException) => {
  if (code === 'EPIPE') return;
  say(`The output could not be written (${message}). Send it elsewhere, or make room.`);
  process.exitCode = 1;
});

try {
  await program.parseAsync();
} catch (error) {
  // Mistakes that a user can fix come with advice, which a stack trace would bury.
  if (error instanceof Refusal || error instanceof ApiError) say(error.message);
  else if (error instanceof Error && 'syscall' in error)
    say(`${error.message}. Check the path, its permissions, and the room on its disk.`);
  else throw error;
  process.exitCode = 1;
}
