/** Problems in our own format: the evaluator in one sandbox, and each instance of the program in another. */
import type { Execution, Failure, Files, Job, Program } from '../job.ts';
import { readTable } from '../table.ts';
import { messageOf } from '../text.ts';
import { ARCHIVE_FILE, type Builder } from './build.ts';
import { Instances } from './instances.ts';
import type { Launcher } from './launcher.ts';
import { Log } from './log.ts';
import { converse, type Request } from './session.ts';

/** What an instance finds in its folder. */
type Prepared = { files: Files } | { failure: Failure };

async function prepare(builder: Builder, program: Program, { harness }: Job): Promise<Prepared> {
  if (!harness.build) return { files: program.files };
  const built = await builder.build(program, harness.build);
  return 'failure' in built ? built : { files: { [ARCHIVE_FILE]: built.archive } };
}

function table({ harness }: Job, path: string): { rows: unknown } | { error: string } {
  const content = harness.files[`data/${path}`] ?? '';
  try {
    return {
      rows: readTable(typeof content === 'string' ? content : new TextDecoder().decode(content), `data/${path}`),
    };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

export async function executeNative(
  launcher: Launcher,
  builder: Builder,
  job: Job,
  problem: string,
): Promise<Execution> {
  const { harness, split, stage, seed, params } = job;
  const { workspace } = launcher;
  const program = await prepare(builder, job.program, job);
  if ('failure' in program) return { ...program, logs: '', trace: [] };
  // Built now, and in general from the cache, so that the program is not charged for the time.
  const reference = await prepare(builder, harness.reference, job);

  async function answer(instances: Instances, request: Request): Promise<unknown> {
    switch (request.ask) {
      case 'start':
        if (!request.reference) return instances.expect();
        return 'files' in reference
          ? instances.expect(reference.files)
          : { error: `The reference: ${reference.failure.message}` };
      case 'wait':
        return instances.wait(request.instance);
      case 'stop':
        return instances.stop(request.instance);
      case 'pause':
        return instances.setPaused(request.instance, request.paused);
      case 'table':
        return table(job, request.path);
    }
  }

  async function run(folders: { program: string; door: string }): Promise<Execution> {
    const log = new Log();
    const instances = new Instances(launcher, job, folders, log);
    const execution = await converse(launcher, {
      argv: launcher.python('evaluation'),
      mounts: { '/problem': problem, '/door': folders.door },
      // It holds its data, and also the largest answer that a program within the limit can give.
      limits: { seconds: harness.limits.seconds, memoryMb: 2 * harness.limits.memoryMb + 128 },
      setup: {
        problem: launcher.locate('/problem', problem),
        door: launcher.locate('/door', folders.door),
        evaluator: harness.evaluator,
        compiled: Boolean(harness.build),
        memoryMb: harness.limits.memoryMb,
        ...{ split, stage, seed, params },
      },
      blame: 'evaluator',
      program: harness.build ? undefined : instances.first(),
      answer: (request) => answer(instances, request),
      log,
    }).finally(() => instances.close());
    return { ...execution, logs: log.text };
  }

  return workspace.withFolder(program.files, (program) => workspace.withFolder({}, (door) => run({ program, door })));
}
