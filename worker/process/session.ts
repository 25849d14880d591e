/** Our side of the conversation with an evaluator's process: a line of JSON each way. */
import { z } from 'zod';
import type { Execution, Failure, TracedValue } from '../job.ts';
import { clip, messageOf } from '../text.ts';
import { type Limits, MEGABYTE } from './jail.ts';
import type { Launcher, Start } from './launcher.ts';
import { Log } from './log.ts';

const Request = z.discriminatedUnion('ask', [
  z.object({ ask: z.literal('start'), reference: z.boolean() }),
  z.object({ ask: z.literal('wait'), instance: z.int() }),
  z.object({ ask: z.literal('stop'), instance: z.int() }),
  z.object({ ask: z.literal('pause'), instance: z.int(), paused: z.boolean() }),
  z.object({ ask: z.literal('table'), path: z.string() }),
]);
export type Request = z.infer<typeof Request>;

const Message = z.union([
  Request,
  z.object({ trace: z.object({ label: z.string(), value: z.string() }) }),
  z.object({
    failure: z.object({
      status: z.enum(['error', 'timeout', 'out-of-memory']),
      blame: z.enum(['program', 'evaluator']),
      message: z.string(),
    }),
  }),
  z.object({ returned: z.unknown() }),
]);

type Outcome = { returned: unknown } | { failure: Failure };

export interface Session extends Omit<Start, 'channels'> {
  /** The first message. */
  setup: object;
  /** Whose fault it is if the process ends without an outcome. */
  blame: Failure['blame'];
  /** A channel to a program that is already starting. */
  program?: Start['channels'][number];
  answer?(request: Request): Promise<unknown>;
}

const MESSAGE_LIMIT_MB = 64;
const TRACE_LIMITS = { values: 100, label: 100, value: 1_000 };

/** An evaluator keeps its own deadline, since it knows whom it is waiting for. Ours is for one that cannot. */
const GRACE_SECONDS = 2;

export function withGrace({ seconds, memoryMb }: Limits): Limits {
  return { seconds: seconds + GRACE_SECONDS, memoryMb };
}

/** JSON has no way to write these, so they come as marked text. */
const NOT_FINITE = new Map([
  ['\0nan', NaN],
  ['\0inf', Infinity],
  ['\0-inf', -Infinity],
]);

function parse(line: string): z.infer<typeof Message> | undefined {
  try {
    const revive = line.includes('\\u0000') ? (_: string, value: string) => NOT_FINITE.get(value) ?? value : undefined;
    return Message.parse(JSON.parse(line, revive));
  } catch {
    return undefined;
  }
}

/** Runs an evaluator's process to its end. */
export async function converse(launcher: Launcher, session: Session): Promise<Execution> {
  const { setup, blame, program, answer, limits, log = new Log() } = session;
  const sandbox = launcher.start({
    ...session,
    limits: withGrace(limits),
    log,
    channels: program ? ['pipe', program] : ['pipe'],
  });
  if (typeof program === 'object') program.destroy();
  const channel = sandbox.channel();
  const send = (value: unknown): boolean => channel.write(`${JSON.stringify(value ?? null)}\n`);
  const trace: TracedValue[] = [];
  let outcome: Outcome | undefined;
  let broken: Error | undefined;
  let asking = false;

  function receive(line: string): void {
    const message = parse(line);
    if (!message || ('ask' in message && (asking || !answer)))
      return sandbox.stop('wrote to a descriptor that is not its own');
    if ('ask' in message) {
      asking = true;
      answer?.(message).then(
        (value) => {
          asking = false;
          send(value);
        },
        (error: unknown) => {
          broken = new Error(`A sandbox could not be served: ${messageOf(error)}`, { cause: error });
          sandbox.stop();
        },
      );
    } else if ('trace' in message) {
      const { label, value } = message.trace;
      if (trace.length < TRACE_LIMITS.values)
        trace.push({ label: clip(label, TRACE_LIMITS.label), value: clip(value, TRACE_LIMITS.value) });
    } else {
      outcome ??= message;
      sandbox.stop();
    }
  }

  let pending = '';
  channel.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = pending + lines[0];
    pending = lines.pop() ?? '';
    lines.forEach(receive);
    if (pending.length > MESSAGE_LIMIT_MB * MEGABYTE) sandbox.stop(`returned more than ${MESSAGE_LIMIT_MB} MB`);
  });
  send({ ...setup, seconds: limits.seconds });

  const { status, reason } = await sandbox.ended;
  if (broken) throw broken;
  const subject = blame === 'program' ? 'The program' : 'It';
  const message = `${subject} ${status === 'timeout' ? `took more than ${limits.seconds} s.` : reason}`;
  return { ...(outcome ?? { failure: { status, blame, message } }), logs: log.text, trace };
}
