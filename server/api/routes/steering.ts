import { z } from 'zod';
import { Refusal } from '../../errors.ts';
import { readProgram } from '../../problems/program.ts';
import { findCandidate } from '../../search/create.ts';
import { ProgramInput, type SearchRequest } from '../../search/request.ts';
import type { Run } from '../../search/engine/run.ts';
import { strict } from '../../validate.ts';
import { IDEMPOTENCY, payerOf, route, type Route } from '../route.ts';
import { CandidateSummary } from '../schemas/candidates.ts';
import { ForkRequest, Preview, ResumeSearch, Search } from '../schemas/searches.ts';
import type { Services } from '../services.ts';
import { candidateSummary } from '../views/candidates.ts';
import { previewOf } from '../views/preview.ts';
import { searchView } from '../views/searches.ts';

const Chosen = strict({ candidate: z.string() });

export function steeringRoutes({ store, searches }: Services): Route[] {
  async function steer(id: string, action: (run: Run) => unknown): Promise<Search> {
    await searches.steer(id, action);
    return searchView(await searches.find(id));
  }

  async function steerCandidate(id: string, candidate: string, action: 'exclude' | 'include'): Promise<Search> {
    const { search, number } = await findCandidate(store, candidate);
    if (search !== id) throw new Refusal(`candidate: ${candidate} belongs to the search ${search}, not to this one.`);
    return steer(id, (run) => run[action](run.history.population.get(number)));
  }

  async function forkOf(origin: string, body: ForkRequest): Promise<SearchRequest & ForkRequest> {
    const { search, problem } = await searches.find((await findCandidate(store, origin)).search);
    const inherited = body.strategy ? {} : { strategy: search.strategy, models: search.models };
    return { problem: problem.name, version: problem.version, ...inherited, ...body };
  }

  return [
    route('post', '/searches/{id}/pause', {
      summary: 'Pause a search. Replies in flight are still stored and scored',
      needs: 'member',
      reply: Search,
      handle: ({ params }) => steer(params.id, (run) => run.pause()),
    }),
    route('post', '/searches/{id}/resume', {
      summary: 'Resume a paused search, or continue a completed one with a larger budget',
      needs: 'member',
      body: ResumeSearch,
      reply: Search,
      async handle({ params: { id }, body, visitor }) {
        await searches.resume(id, body.budget, visitor.token?.id ?? null, body.remove);
        return searchView(await searches.find(id));
      },
    }),
    route('post', '/searches/{id}/stop', {
      summary: 'End a search for good',
      needs: 'member',
      reply: Search,
      handle: ({ params }) => steer(params.id, (run) => run.stop()),
    }),
    route('post', '/searches/{id}/guidance', {
      summary:
        'Put text in every prompt that is written from now on, in place of earlier guidance. Empty text clears it',
      needs: 'member',
      body: strict({ text: z.string().max(20_000) }),
      reply: Search,
      handle: ({ params, body }) => steer(params.id, (run) => run.guide(body.text)),
    }),
    route('post', '/searches/{id}/inject', {
      summary: 'Add a program of your own. Once scored, it joins every island',
      needs: 'member',
      body: ProgramInput,
      reply: CandidateSummary,
      status: 201,
      handle: async ({ params, body }) =>
        candidateSummary(await searches.steer(params.id, (run) => run.inject(readProgram(run.inputs.problem, body)))),
    }),
    route('post', '/searches/{id}/exclude', {
      summary: 'Keep a candidate and its descendants from being parents, being the best, and the leaderboard',
      needs: 'member',
      body: Chosen,
      reply: Search,
      handle: ({ params, body }) => steerCandidate(params.id, body.candidate, 'exclude'),
    }),

    route('post', '/searches/{id}/include', {
      summary: 'Undo the exclusion of a candidate and its descendants',
      needs: 'member',
      body: Chosen,
      reply: Search,
      handle: ({ params, body }) => steerCandidate(params.id, body.candidate, 'include'),
    }),

    route('post', '/candidates/{id}/fork-previews', {
      summary: 'See the first prompt of a fork and an estimate of its cost, without starting it',
      needs: 'member',
      body: ForkRequest,
      reply: Preview,
      handle: async ({ params: { id }, body, context }) =>
        previewOf(store, await searches.factory.create(await forkOf(id, body), id), context.req.raw.signal),
    }),
    route('post', '/candidates/{id}/fork', {
      summary: "Start a new search from a candidate's program, by default with its search's strategy and models",
      needs: 'member',
      headers: IDEMPOTENCY,
      body: ForkRequest,
      reply: Search,
      status: 201,
      async handle({ params: { id: origin }, body, context }) {
        const request = await forkOf(origin, body);
        return searchView(await searches.find(await searches.start(request, { origin, ...payerOf(context) })));
      },
    }),
  ];
}
