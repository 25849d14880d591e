/** Problems in our own format: the evaluator in one sandbox, and each instance of the program in another. */
import type { Execution, Job, Program } from '../job.ts';
import { ARCHIVE_FILE, type Builder } from './build.ts';
import { Listener } from './listener.ts';
import { Instances } from './instances.ts';
import type { Launcher } from './launcher.ts';
import { Log } from './log.ts';
import { answer, type Prepared, Request } from './requests.ts';
import { runSession } from './session.ts';

export async function executeNative(
  launcher: Launcher,
  builder: Builder,
  job: Job,
  problem: string,
): Promise<Execution> {
  const { harness, split, stage, seed, params, cases, answers } = job;
  const { workspace } = launcher;

  async function prepare(program: Program): Promise<Prepared> {
    if (!harness.build) return { files: program.files };
    const built = await builder.build(launcher, program, harness.build, harness.reference);
    return 'failure' in built ? built : { files: { [ARCHIVE_FILE]: built.archive } };
  }

  // Built first, so that the program is not charged for the time, and its own build finds the compiler's cache filled.
  const reference = await prepare(harness.reference);
  const program = await prepare(job.program);
  if ('failure' in program) return { ...program, logs: '', trace: [] };

  async function run(folders: { program: string; listener: string }): Promise<Execution> {
    const log = new Log();
    const instances = new Instances(launcher, job, folders.program, log);
    const listener = new Listener(folders.listener);
    const execution = await runSession(launcher, {
      argv: launcher.python('evaluation'),
      mounts: { '/problem': problem, '/listener': folders.listener },
      // It holds its data, and also the largest answer that a program within the limit can give.
      limits: { seconds: harness.limits.seconds, memoryMb: 2 * harness.limits.memoryMb + 128 },
      setup: {
        problem: launcher.locate('/problem', problem),
        listener: launcher.locate('/listener', folders.listener),
        evaluator: harness.evaluator,
        compiled: Boolean(harness.build),
        memoryMb: harness.limits.memoryMb,
        ...{ split, stage, seed, params, cases, answers },
      },
      blame: 'evaluator',
      program: harness.build ? undefined : instances.first(),
      requests: { schema: Request, answer: (request) => answer({ job, listener, instances, reference }, request) },
      log,
    }).finally(() => Promise.all([instances.close(), listener.close()]));
    return { ...execution, logs: log.text };
  }

  return workspace.withFolder(program.files, (program) =>
    workspace.withFolder({}, (listener) => run({ program, listener })),
  );
}
