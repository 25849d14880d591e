import { z } from 'zod';
import { leadWithCause } from './cause.ts';
import type { Execution, Failure, Json, Result } from './job.ts';
import { clean, clip } from './text.ts';

/** Sizes in characters, and counts. Text that is too long is cut; anything else too large is the evaluator's error. */
export const RESULT_LIMITS = {
  text: 16_000,
  picture: 500_000,
  artifact: 8_000_000,
  metrics: 200,
  cases: 10_000,
  caseFeedback: 2_000_000,
  examples: 1000,
  /** Of the numbers in one example, and of those that are fitted. */
  numbers: 1000,
};

const text = z.string().transform((value) => clean(clip(value, RESULT_LIMITS.text)));

/** A metric that is not finite is left out: it must not cost a program its score, nor poison a comparison. */
function namedNumbers(limit: number): z.ZodType<Record<string, number>> {
  const value = z.custom<number | boolean>((item) => ['number', 'boolean'].includes(typeof item), 'expected a number');
  return z
    .preprocess(
      (input) => (Array.isArray(input) || ArrayBuffer.isView(input) ? { ...input } : input),
      z.record(z.string(), value),
    )
    .refine((values) => Object.keys(values).length <= limit, `at most ${limit} are kept; return fewer`)
    .transform((values) => {
      const entries = Object.entries(values).map(([name, item]) => [clean(clip(name, 200)), Number(item)] as const);
      return Object.fromEntries(entries.filter(([, item]) => Number.isFinite(item)));
    });
}

/** Stops as soon as the text is sure to be too long: a few objects that share parts can unfold without end. */
function boundedJson(value: unknown, limit: number): string {
  let least = 0;
  const json = JSON.stringify(value, (_, item: unknown) => {
    least += typeof item === 'string' ? item.length + 2 : 1;
    if (least > limit) throw new RangeError();
    return ArrayBuffer.isView(item) ? Array.from(item as Uint8Array) : item;
  });
  if (json.length > limit) throw new RangeError();
  return json;
}

const artifact = z.unknown().transform((value, context): Json => {
  try {
    return JSON.parse(boundedJson(value ?? null, RESULT_LIMITS.artifact)) as Json;
  } catch (error) {
    const tooLong = `longer than ${RESULT_LIMITS.artifact} characters of JSON`;
    context.addIssue(error instanceof RangeError ? tooLong : 'expected plain data, without cycles or BigInt');
    return null;
  }
});

/** Each case has an equal share of the room, up to that of any text. */
const caseFeedback = z
  .preprocess((input) => (Array.isArray(input) ? { ...input } : input), z.record(z.string(), z.string().nullish()))
  .refine((texts) => Object.keys(texts).length <= RESULT_LIMITS.cases, `at most ${RESULT_LIMITS.cases} are kept`)
  .transform((texts) => {
    const given = Object.entries(texts).filter((entry): entry is [string, string] => Boolean(entry[1]));
    const room = Math.min(RESULT_LIMITS.text, Math.floor(RESULT_LIMITS.caseFeedback / given.length));
    return Object.fromEntries(given.map(([name, value]) => [clean(clip(name, 200)), clean(clip(value, room))]));
  });

const Argument = z.number().or(z.record(z.string().max(200), z.number()));

const Example = z.object({
  args: z
    .array(Argument)
    .max(RESULT_LIMITS.numbers)
    .refine((args) => args.flatMap((each) => Object.keys(each)).length <= RESULT_LIMITS.numbers),
  answer: z.number(),
});

const Scored = z.object({
  score: z.custom<number>((value) => typeof value === 'number', 'expected a number'),
  interval: z.tuple([z.number(), z.number()]).nullish(),
  metrics: namedNumbers(RESULT_LIMITS.metrics).nullish(),
  cases: namedNumbers(RESULT_LIMITS.cases).nullish(),
  caseFeedback: caseFeedback.nullish(),
  feedback: text.nullish(),
  picture: z
    .string()
    .max(RESULT_LIMITS.picture)
    .includes('<svg', 'expected an SVG document')
    .transform(clean)
    .nullish(),
  artifact: artifact.optional(),
  // An evaluator for release 0.1.0 may return anything under these names.
  examples: z.array(Example).max(RESULT_LIMITS.examples).optional().catch(undefined),
  fitted: z.array(z.number()).max(RESULT_LIMITS.numbers).optional().catch(undefined),
});

const Invalid = z.object({ invalid: text, feedback: text.nullish() });

const FORMS = 'Return a number, { score } or { invalid: reason }.';

function failed({ status, blame, message }: Failure): Partial<Result> {
  const error = blame === 'evaluator' ? `The evaluator failed: ${message}` : message;
  return { status, blame, error: leadWithCause(text.parse(error)) };
}

function malformed({ issues: [issue] }: z.ZodError): Partial<Result> {
  const place = issue?.path.length ? `"${z.core.toDotPath(issue.path)}" in its result` : 'its result';
  return failed({ status: 'error', blame: 'evaluator', message: `${place} is wrong (${issue?.message}). ${FORMS}` });
}

function judged(returned: unknown): Partial<Result> {
  const verdict = typeof returned === 'number' ? { score: returned } : returned;
  if ((verdict as { invalid?: unknown } | null | undefined)?.invalid) {
    const { data, error } = Invalid.safeParse(verdict);
    if (!data) return malformed(error);
    return { status: 'invalid', error: leadWithCause(data.invalid), feedback: data.feedback ?? null };
  }
  const { data, error } = Scored.safeParse(verdict);
  if (!data) return malformed(error);
  if (!Number.isFinite(data.score))
    return { status: 'invalid', error: `The score is ${data.score}, not a finite number.` };
  const given = Object.entries(data).filter(([, value]) => value !== null && value !== undefined);
  return { ...Object.fromEntries(given), status: 'scored' };
}

function endingOf(execution: Execution): Partial<Result> {
  if ('failure' in execution) return failed(execution.failure);
  if ('returned' in execution) return judged(execution.returned);
  return { questions: execution.questions, error: 'The evaluator is waiting for a model.' };
}

/** The one place where an evaluator's return value is checked, whichever runtime produced it. */
export function resultOf(execution: Execution, milliseconds: number): Result {
  return {
    status: 'error',
    score: null,
    interval: null,
    metrics: {},
    cases: {},
    feedback: null,
    picture: null,
    artifact: null,
    error: null,
    blame: null,
    logs: text.parse(execution.logs),
    trace: execution.trace.map(({ label, value }) => ({ label: clean(label), value: clean(value) })),
    provenance: execution.provenance ?? 'sandboxed',
    milliseconds,
    ...endingOf(execution),
  };
}
