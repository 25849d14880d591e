/** Our side of the conversation with an evaluator's process: a line of JSON each way. */
import type { Socket } from 'node:net';
import { z } from 'zod';
import type { Execution, Failure, TracedValue } from '../job.ts';
import { clip } from '../text.ts';
import { type Limits, MEGABYTE } from './backend.ts';
import type { Launcher, Start } from './launcher.ts';
import { Log } from './log.ts';

const Message = z.union([
  z.object({ ask: z.record(z.string(), z.unknown()) }),
  z.object({ trace: z.object({ label: z.string(), value: z.string() }) }),
  z.object({
    failure: z.object({
      status: z.enum(['error', 'timeout', 'out-of-memory']),
      blame: z.enum(['program', 'evaluator']),
      message: z.string(),
    }),
  }),
  z.object({ questions: z.array(z.string()) }),
  z.object({ returned: z.unknown() }),
]);

export type Outcome = { returned: unknown } | { failure: Failure } | { questions: string[] };

export interface Session<Request> extends Omit<Start, 'input' | 'channels'> {
  /** The first message. */
  setup: object;
  /** Whose fault it is if the process ends without an outcome. */
  blame: Failure['blame'];
  /** The channel of a program that is already starting. It is handed over, and closed on our side. */
  program?: Socket;
  /** What the process may ask for, one thing at a time. An answer that throws means that the system is broken. */
  requests?: { schema: z.ZodType<Request>; answer(request: Request): unknown };
}

/** For all the messages of one process together. */
const MESSAGE_LIMIT_MB = 64;
const TRACE_LIMITS = { values: 100, label: 100, value: 1_000 };
const PROTOCOL_ERROR = 'wrote to a file descriptor that is not its own';

/** An evaluator keeps its own deadline, since it knows whom it is waiting for. Ours is for one that cannot. */
export function withGrace({ seconds, memoryMb }: Limits): Limits {
  return { seconds: seconds + 4, memoryMb };
}

/** JSON has no way to write these, so they come as marked text. */
const NOT_FINITE = new Map([
  ['\0nan', NaN],
  ['\0inf', Infinity],
  ['\0-inf', -Infinity],
]);

function parse(line: string): z.infer<typeof Message> | undefined {
  const revive = (_: string, value: string): unknown => NOT_FINITE.get(value) ?? value;
  try {
    return Message.parse(JSON.parse(line, line.includes('\\u0000') ? revive : undefined));
  } catch {
    return undefined;
  }
}

function onLines(channel: Socket, receive: (line: string) => void, overflow: () => void): void {
  let pending = '';
  channel.setEncoding('utf8').on('data', (text: string) => {
    if (channel.bytesRead > MESSAGE_LIMIT_MB * MEGABYTE) return overflow();
    const lines = text.split('\n');
    lines[0] = pending + lines[0];
    pending = lines.pop() ?? '';
    lines.forEach(receive);
  });
}

/** Runs an evaluator's process to its end. */
export async function runSession<Request>(launcher: Launcher, session: Session<Request>): Promise<Execution> {
  const { argv, mounts, limits, setup, blame, program, requests, log = new Log() } = session;
  const channels: Start['channels'] = program ? ['pipe', program] : ['pipe'];
  const sandbox = launcher.start({ argv, mounts, limits: withGrace(limits), channels, log });
  program?.destroy();
  const channel = sandbox.channel();
  const send = (value: unknown): boolean => channel.write(`${JSON.stringify(value ?? null)}\n`);
  const trace: TracedValue[] = [];
  let outcome: Outcome | undefined;
  let broken: { error: unknown } | undefined;
  let answering = false;

  async function serve(asked: unknown): Promise<void> {
    const request = requests?.schema.safeParse(asked);
    if (answering || !request?.success) return sandbox.stop(PROTOCOL_ERROR);
    answering = true;
    try {
      send(await requests?.answer(request.data));
    } catch (error) {
      broken = { error };
      sandbox.stop();
    }
    answering = false;
  }

  function receive(line: string): void {
    const message = parse(line);
    if (!message) sandbox.stop(PROTOCOL_ERROR);
    else if ('ask' in message) void serve(message.ask);
    else if (!('trace' in message)) {
      outcome ??= message;
      sandbox.stop();
    } else if (trace.length < TRACE_LIMITS.values) {
      const { label, value } = message.trace;
      trace.push({ label: clip(label, TRACE_LIMITS.label), value: clip(value, TRACE_LIMITS.value) });
    }
  }

  onLines(channel, receive, () => sandbox.stop(`returned more than ${MESSAGE_LIMIT_MB} MB`));
  send({ ...setup, seconds: limits.seconds });
  const { status, reason } = await sandbox.ended;
  if (broken) throw broken.error;
  const subject = blame === 'program' ? 'The program' : 'it';
  const message = `${subject} ${status === 'timeout' ? `took more than ${limits.seconds} s.` : reason}`;
  return { ...(outcome ?? { failure: { status, blame, message } }), logs: log.text, trace };
}
