/** Problems in our own format: the evaluator in one sandbox, and each instance of the program in another. */
import { z } from 'zod';
import type { Execution, Failure, Files, Job, Program } from '../job.ts';
import { intervalOf, mean, median } from '../statistics.ts';
import { readTable } from '../table.ts';
import { messageOf } from '../text.ts';
import { ARCHIVE_FILE, type Builder } from './build.ts';
import { Instances } from './instances.ts';
import type { Launcher } from './launcher.ts';
import { Log } from './log.ts';
import { converse } from './session.ts';

const Request = z.discriminatedUnion('what', [
  z.object({ what: z.literal('start'), reference: z.boolean() }),
  z.object({ what: z.enum(['wait', 'stop', 'pause', 'resume']), instance: z.int() }),
  z.object({ what: z.literal('table'), path: z.string() }),
  z.object({ what: z.literal('timing'), program: z.array(z.number()), reference: z.array(z.number()) }),
]);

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

/** Sums up the seconds that each round of a race took. */
function timing(program: number[], reference: number[]): Record<string, number | number[]> {
  const ratios = program.map((seconds, round) => Math.log((reference[round] ?? NaN) / seconds));
  return {
    speedup: Math.exp(mean(ratios)),
    interval: intervalOf(ratios).map(Math.exp),
    milliseconds: 1000 * median(program),
    reference_milliseconds: 1000 * median(reference),
  };
}

export async function executeNative(
  launcher: Launcher,
  builder: Builder,
  job: Job,
  problem: string,
): Promise<Execution> {
  const { harness, split, stage, seed, params } = job;
  const { workspace } = launcher;

  /** What an instance finds in its folder. */
  async function prepare(program: Program): Promise<{ files: Files } | { failure: Failure }> {
    if (!harness.build) return { files: program.files };
    const built = await builder.build(launcher, program, harness.build);
    return 'failure' in built ? built : { files: { [ARCHIVE_FILE]: built.archive } };
  }

  const program = await prepare(job.program);
  if ('failure' in program) return { ...program, logs: '', trace: [] };
  // Built now, and in general from the cache, so that the program is not charged for the time.
  const reference = await prepare(harness.reference);

  async function answer(instances: Instances, request: z.infer<typeof Request>): Promise<unknown> {
    switch (request.what) {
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
      case 'resume':
        return instances.setPaused(request.instance, request.what === 'pause');
      case 'timing':
        return timing(request.program, request.reference);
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
      requests: { schema: Request, answer: (request) => answer(instances, request) },
      log,
    }).finally(() => instances.close());
    return { ...execution, logs: log.text };
  }

  return workspace.withFolder(program.files, (program) => workspace.withFolder({}, (door) => run({ program, door })));
}
