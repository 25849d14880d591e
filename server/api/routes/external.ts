import { z } from 'zod';
import type { Execution, Job } from '../../../worker/job.ts';
import { resultOf } from '../../../worker/result.ts';
import type { LeaseQueue, Lease, Origin, Wanted } from '../../lease-queue.ts';
import { Refusal } from '../../errors.ts';
import type { Prompt } from '../../models/external.ts';
import { codeOf } from '../../programs/program.ts';
import { route, type Route } from '../route.ts';
import {
  EvaluationLease,
  EvaluationLeaseRequest,
  LeaseRequest,
  PromptLease,
  PromptLeaseRequest,
  PromptRenewal,
  PromptReply,
  Renewal,
  Trial,
} from '../schemas/service.ts';
import type { Services } from '../services.ts';
import { messages } from '../views/candidates.ts';

const NO_WORK = { 204: { description: 'There is nothing to do just now' } };

const RENEW = 'Keep a lease for longer, or give its work back';

const Report = z
  .looseObject({
    error: z.string().nullish().describe('The program failed to run'),
    status: z.unknown().optional().describe('With `error`: "timeout" or "out-of-memory", where that is how it failed'),
    logs: z.string().nullish(),
  })
  .describe('What an evaluator returns: { score, metrics?, feedback?, ... } or { invalid }; or else { error }');

/** Models and evaluators that live outside, and fetch their work. */
export function externalRoutes({ external, catalog, searches, problems, store, closing }: Services): Route[] {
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
      summary: 'Take the next prompt for the model "external" or for an agent, under a lease',
      needs: 'member',
      body: PromptLeaseRequest,
      reply: PromptLease,
      also: NO_WORK,
      async handle({ body: { agent, tools, ...wanted }, visitor: { token }, context }) {
        if (agent) catalog.welcome(agent);
        // A prompt can make an agent run anything, so a runner works for others only by naming their search or problem.
        const isOpen = Boolean(wanted.search ?? wanted.problem) || !token || !agent;
        const isOthers = (search: string | null): boolean =>
          searches.rows.some(({ id, owner }) => id === search && owner !== token?.id);
        const suits = (work: Prompt, { search }: Origin): boolean =>
          work.agent === agent?.name && tools === Boolean(work.workbench) && (isOpen || !isOthers(search));
        const taken = await take(external.prompts, { ...wanted, suits }, context.req.raw.signal);
        if (!taken) return context.body(null, 204);
        const { work, ...lease } = taken;
        return {
          ...lease,
          messages: messages(work.messages),
          folder: work.workbench?.folder,
          allowance: work.allowance,
        };
      },
    }),
    route('post', '/external/prompts/{lease}', {
      summary: 'Reply to a leased prompt',
      needs: 'member',
      body: PromptReply,
      handle({ params, body }) {
        external.prompts.answer(params.lease, body);
        return stored();
      },
    }),
    route('post', '/external/prompts/{lease}/evaluations', {
      summary: "Score an agent's work so far on the train split, within its search's budget",
      needs: 'member',
      body: Trial,
      reply: z.object({ report: z.string() }),
      async handle({ params, body }) {
        const { workbench } = external.prompts.workOf(params.lease);
        if (!workbench) throw new Refusal('This prompt came with no folder, so there is nothing to score.');
        return { report: await workbench.score(body.changes) };
      },
    }),
    route('post', '/external/prompts/{lease}/renew', {
      summary: RENEW,
      needs: 'member',
      body: PromptRenewal,
      handle({ params, body: { seconds, progress } }) {
        if (progress) external.prompts.workOf(params.lease).onProgress?.(progress);
        external.prompts.renew(params.lease, seconds);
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
    route('post', '/external/evaluations/{lease}/renew', {
      summary: RENEW,
      needs: 'member',
      body: Renewal,
      handle: ({ params, body }) => external.evaluations.renew(params.lease, body.seconds),
    }),
  ];
}
