import { z } from 'zod';
import type { Execution, Job } from '../../../worker/job.ts';
import { resultOf } from '../../../worker/result.ts';
import type { LeaseQueue, Lease, Wanted } from '../../lease-queue.ts';
import { Refusal } from '../../errors.ts';
import { codeOf } from '../../programs/program.ts';
import { strict } from '../../validate.ts';
import { route, type Route } from '../route.ts';
import { EvaluationLease, EvaluationLeaseRequest, LeaseRequest, PromptLease, Renewal } from '../schemas/service.ts';
import type { Services } from '../services.ts';
import { messages } from '../views/candidates.ts';

const NO_WORK = { 204: { description: 'There is nothing to do just now' } };

const Report = z
  .looseObject({
    error: z.string().nullish().describe('The program failed to run'),
    status: z.unknown().optional().describe('With `error`: "timeout" or "out-of-memory", where that is how it failed'),
    logs: z.string().nullish(),
  })
  .describe('What an evaluator returns: { score, metrics?, feedback?, ... } or { invalid }; or else { error }');

/** Models and evaluators that live outside, and fetch their work. */
export function externalRoutes({ external, problems, store, closing }: Services): Route[] {
  async function take<Work, Answer>(
    queue: LeaseQueue<Work, Answer>,
    { seconds, wait, ...wanted }: z.output<typeof LeaseRequest> & Wanted<Work>,
    gone: AbortSignal,
  ): Promise<(Omit<Lease<Work>, 'expiresAt'> & { expiresAt: string }) | undefined> {
    const patience = new AbortController();
    const giveUp = (): void => patience.abort();
    const timer = setTimeout(giveUp, wait * 1000);
    for (const signal of [gone, closing]) signal.addEventListener('abort', giveUp, { signal: patience.signal });
    const lease = await queue.lease(wanted, seconds, patience.signal);
    clearTimeout(timer);
    giveUp();
    return lease && { ...lease, expiresAt: lease.expiresAt.toISOString() };
  }

  /** What was handed over is in the journal by the next turn of the event loop. */
  async function stored(): Promise<void> {
    await new Promise(setImmediate);
    await store.journal.flush();
  }

  return [
    route('post', '/external/prompts', {
      summary: 'Take the next prompt for the model "external", under a lease',
      needs: 'member',
      body: LeaseRequest,
      reply: PromptLease,
      also: NO_WORK,
      async handle({ body, context }) {
        const taken = await take(external.prompts, body, context.req.raw.signal);
        if (!taken) return context.body(null, 204);
        const { work, ...lease } = taken;
        return { ...lease, messages: messages(work) };
      },
    }),
    route('post', '/external/prompts/{lease}', {
      summary: 'Reply to a leased prompt',
      needs: 'member',
      body: strict({ reply: z.string().max(4_000_000) }),
      handle({ params, body }) {
        external.prompts.answer(params.lease, body.reply);
        return stored();
      },
    }),
    route('post', '/external/evaluations', {
      summary: 'Take the next program to score for a problem with `evaluator: external`, under a lease',
      needs: 'member',
      body: EvaluationLeaseRequest,
      reply: EvaluationLease,
      also: NO_WORK,
      async handle({ body: { version, ...wanted }, context }) {
        const row = version === undefined ? undefined : await problems.find(wanted.problem ?? '', version);
        const suits = ({ harness }: Job): boolean => !row || harness.hash === row.hash;
        const taken = await take(external.evaluations, { ...wanted, suits }, context.req.raw.signal);
        if (!taken) return context.body(null, 204);
        const { work, ...lease } = taken;
        const { program, split, stage, seed, params } = work;
        return { ...lease, code: codeOf(program), files: program.files, split, stage, seed, params };
      },
    }),
    route('post', '/external/evaluations/{lease}', {
      summary: 'Report the result of a leased program',
      needs: 'member',
      body: Report,
      handle({ params, body: { error, status, logs, ...returned } }) {
        const how = status === 'timeout' || status === 'out-of-memory' ? status : 'error';
        const outcome = error ? { failure: { status: how, blame: 'program', message: error } as const } : { returned };
        const execution: Execution = { ...outcome, logs: logs ?? '', trace: [] };
        // The script can still fix a malformed report, and the evaluation behind it may have been costly.
        const { blame, error: fault } = resultOf(execution, 0);
        if (blame === 'evaluator') throw new Refusal(`${fault} The lease still stands.`);
        external.evaluations.answer(params.lease, execution);
        return stored();
      },
    }),
    ...(['prompts', 'evaluations'] as const).map((kind) =>
      route('post', `/external/${kind}/{lease}/renew`, {
        summary: 'Keep a lease for longer, or give its work back',
        needs: 'member',
        body: Renewal,
        handle: ({ params, body }) => external[kind].renew(params.lease, body.seconds),
      }),
    ),
  ];
}
