/** What an evaluator in our own format may ask of us. An answer with `error` is raised in the evaluator. */
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Row } from '../evaluator.ts';
import type { Failure, Files, Job } from '../job.ts';
import { readTable } from '../table.ts';
import { messageOf } from '../text.ts';
import { timingOf } from '../timing.ts';
import type { Listener } from './listener.ts';
import type { Instances } from './instances.ts';
import { MEGABYTE } from './backend.ts';

/** What an instance finds in its folder, or why it could not be built. */
export type Prepared = { files: Files } | { failure: Failure };

interface Evaluation {
  job: Job;
  listener: Listener;
  instances: Instances;
  reference: Prepared;
}

export const Request = z.discriminatedUnion('what', [
  z.object({ what: z.literal('open') }),
  z.object({ what: z.literal('start'), reference: z.boolean() }),
  z.object({ what: z.enum(['wait', 'stop', 'pause', 'resume']), instance: z.int() }),
  z.object({ what: z.literal('table'), path: z.string() }),
  z.object({ what: z.literal('timing'), program: z.array(z.number()), reference: z.array(z.number()) }),
]);

/** Every evaluation asks for the same tables, and reading one holds up the event loop. Sized by their text. */
const tables = new LRUCache<string, Row[]>({ maxSize: 64 * MEGABYTE });

function table({ harness }: Job, name: string): { rows: Row[] } | { error: string } {
  const path = `data/${name}`;
  const [key, content = ''] = [`${harness.hash}/${path}`, harness.files[path]];
  if (typeof content !== 'string') return { error: `${path} is not text. Read it with data.bytes().` };
  try {
    const rows = tables.get(key) ?? readTable(content, path);
    tables.set(key, rows, { size: content.length + 1 });
    return { rows };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

function timing(program: number[], reference: number[]): object {
  const { referenceMilliseconds, ...rest } = timingOf(program, reference);
  return { ...rest, reference_milliseconds: referenceMilliseconds };
}

async function start({ listener, instances }: Evaluation, reference: Prepared | undefined): Promise<unknown> {
  const channel = await listener.next();
  try {
    if (reference && 'failure' in reference) return { error: `the reference failed: ${reference.failure.message}` };
    return channel && (await instances.add(channel, reference?.files));
  } finally {
    channel?.destroy();
  }
}

export function answer(evaluation: Evaluation, request: z.infer<typeof Request>): unknown {
  const sandbox = 'instance' in request ? evaluation.instances.get(request.instance) : undefined;
  switch (request.what) {
    case 'open':
      return evaluation.listener.open();
    case 'start':
      return start(evaluation, request.reference ? evaluation.reference : undefined);
    case 'wait':
      return sandbox?.ended;
    case 'stop':
      sandbox?.stop();
      return sandbox?.ended;
    case 'pause':
    case 'resume':
      return sandbox?.setPaused(request.what === 'pause');
    case 'timing':
      return timing(request.program, request.reference);
    case 'table':
      return table(evaluation.job, request.path);
  }
}
