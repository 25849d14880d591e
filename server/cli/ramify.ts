import { Command } from 'commander';
import { ApiError } from '../api/client.ts';
import { Refusal } from '../errors.ts';
import { VERSION } from '../version.ts';
import { best } from './commands/best.ts';
import { check } from './commands/check.ts';
import { compare } from './commands/compare.ts';
import { exportCommand } from './commands/export.ts';
import { init } from './commands/init.ts';
import { models } from './commands/models.ts';
import { replay } from './commands/replay.ts';
import { resume } from './commands/resume.ts';
import { run } from './commands/run.ts';
import { score } from './commands/score.ts';
import { serve } from './commands/serve.ts';
import { token } from './commands/token.ts';
import { worker } from './commands/worker.ts';
import { say } from './output.ts';

const program = new Command('ramify')
  .description('Evolutionary program search with scores that can be believed')
  .version(VERSION);
for (const command of [
  serve,
  run,
  resume,
  init,
  check,
  score,
  best,
  exportCommand,
  replay,
  compare,
  models,
  token,
  worker,
])
  program.addCommand(command);

try {
  await program.parseAsync();
} catch (error) {
  // Mistakes that a user can mend come with their cure, and a stack trace would bury it.
  const isPlain =
    error instanceof Refusal || error instanceof ApiError || (error instanceof Error && 'syscall' in error);
  if (!isPlain) throw error;
  say(error.message);
  process.exitCode = 1;
}
