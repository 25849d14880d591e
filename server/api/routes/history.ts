import { Readable } from 'node:stream';
import { z } from 'zod';
import { Refusal } from '../../errors.ts';
import { bestName } from '../../problems/leftovers.ts';
import { replay } from '../../search/reports/replay.ts';
import { candidateId } from '../../store/values.ts';
import { attachment, FormatQuery, PROGRAM_TYPES, programDownload } from '../download.ts';
import { numberIn, page } from '../paging.ts';
import { route, type Route } from '../route.ts';
import { CallDetail, CallSummary, CandidateSummary, Graph } from '../schemas/candidates.ts';
import { pageOf, PageQuery } from '../schemas/common.ts';
import { HistoryEntry, Insights, ReplayReport } from '../schemas/searches.ts';
import type { Services } from '../services.ts';
import { callDetail, callSummary, candidateSummary, fittedProgram, graph } from '../views/candidates.ts';
import { EXPORTS } from '../views/export.ts';
import { insights } from '../views/insights.ts';
import { report } from '../views/report.ts';
import { historyEntry } from '../views/searches.ts';

/** What a search has done. */
export function historyRoutes({ store, searches }: Services): Route[] {
  const { history } = store;

  /** Refuses an unknown search, and gives the range that `page` expects. */
  async function rangeIn(id: string, { after, limit }: PageQuery): Promise<{ after?: number; limit: number }> {
    await searches.find(id);
    return { after: numberIn(after), limit: limit + 1 };
  }

  return [
    route('get', '/searches/{id}/candidates', {
      summary: 'List candidates, oldest first, the seed included',
      needs: 'viewer',
      query: PageQuery.extend({ status: z.string().optional() }),
      reply: pageOf(CandidateSummary),
      async handle({ params: { id }, query }) {
        const rows = await history.candidates(id, await rangeIn(id, query), query.status);
        return page(rows, query.limit, ({ number }) => candidateId(id, number), candidateSummary);
      },
    }),
    route('get', '/searches/{id}/best', {
      summary: 'Download the best program: its source, or a zip where it has several files',
      needs: 'viewer',
      query: FormatQuery,
      reply: PROGRAM_TYPES,
      async handle({ params: { id }, query }) {
        const { search, problem } = await searches.find(id);
        const best = await history.candidate(id, search.best?.number ?? 0);
        // Until the seed has been scored, it is the best that there is.
        if (!best?.program || (!search.best && best.status !== 'pending'))
          throw new Refusal(`The search ${id} has no program with a score. ${search.reason ?? ''}`.trim(), 404);
        const seed = query.format === 'patch' ? (await searches.open(id)).inputs.problem.seed : undefined;
        return programDownload(
          await fittedProgram(history, { ...best, program: best.program }),
          bestName(problem.name),
          seed,
        );
      },
    }),
    route('get', '/searches/{id}/report', {
      summary: 'Download the result as one HTML file, which holds nothing of the evaluator or its data',
      needs: 'viewer',
      reply: 'text/html',
      async handle({ params: { id } }) {
        const { population } = (await searches.open(id)).history;
        const listing = await searches.find(id);
        const { best } = listing.search;
        const ancestry = population.ancestry(population.get(best?.number ?? 0));
        return attachment(
          await report(history, listing, ancestry),
          'text/html; charset=utf-8',
          `${listing.problem.name}-report.html`,
        );
      },
    }),
    route('get', '/searches/{id}/graph', {
      summary: 'Get all scores and parents, compactly',
      needs: 'viewer',
      reply: Graph,
      handle: ({ params }) =>
        searches.steer(params.id, ({ history: { population, row } }) => graph(population, row.sequence)),
    }),
    route('get', '/searches/{id}/insights', {
      summary:
        'Get the results of each operator and model, the commonest errors, islands, grid, Pareto front and memory',
      needs: 'viewer',
      reply: Insights,
      handle: async ({ params }) => insights(await searches.open(params.id)),
    }),
    route('get', '/searches/{id}/history', {
      summary: 'List changes of status, steering and warnings',
      needs: 'viewer',
      query: PageQuery,
      reply: pageOf(HistoryEntry),
      async handle({ params: { id }, query }) {
        return page(
          await history.happenings(id, await rangeIn(id, query)),
          query.limit,
          ({ sequence }) => sequence,
          historyEntry,
        );
      },
    }),
    route('get', '/searches/{id}/calls', {
      summary: 'List every request to a model, failed and auxiliary ones too',
      needs: 'viewer',
      query: PageQuery,
      reply: pageOf(CallSummary),
      async handle({ params: { id }, query }) {
        return page(
          await history.calls(id, await rangeIn(id, query)),
          query.limit,
          ({ number }) => number,
          callSummary,
        );
      },
    }),
    route('get', '/searches/{id}/calls/{number}', {
      summary: 'Get a call with its prompt and reply',
      needs: 'viewer',
      reply: CallDetail,
      async handle({ params: { id, number } }) {
        const call = await history.call(id, numberIn(number, 'number') ?? -1);
        if (!call) throw new Refusal(`The search "${id}" has no call ${number}.`, 404);
        return callDetail(history, call);
      },
    }),
    route('get', '/searches/{id}/export', {
      summary: 'Download every candidate as JSONL or CSV, or the improving steps as chats to fine-tune on',
      needs: 'viewer',
      query: z.object({ format: z.enum(['jsonl', 'csv', 'chat']).default('jsonl') }),
      reply: ['application/jsonl', 'text/csv'],
      async handle({ params: { id }, query }) {
        const { lines, type, extension } = EXPORTS[query.format];
        // Copied before the commit, so that all they refer to is stored, however the search goes on.
        const candidates = await searches.steer(id, (run) =>
          run.history.population.candidates.map((candidate) => ({ ...candidate })),
        );
        const stream = Readable.toWeb(Readable.from(lines(candidates, history), { objectMode: false }));
        return attachment(stream as ReadableStream, type, id + extension);
      },
    }),
    route('post', '/searches/{id}/replay', {
      summary: 'Verify a page of candidates with no model: rebuild each from its reply, and score it again',
      needs: 'member',
      query: PageQuery,
      reply: ReplayReport,
      async handle({ params: { id }, query, context }) {
        const inputs = await searches.factory.inputsFor((await searches.find(id)).search);
        const rows = await history.candidates(id, await rangeIn(id, query));
        const { items, next } = page(
          rows,
          query.limit,
          ({ number }) => number,
          async (row) => ({
            candidate: candidateId(id, row.number),
            ...(await replay(row, store, inputs, context.req.raw.signal)),
          }),
        );
        const replayed = await Promise.all(items);
        return {
          rebuilt: replayed.filter(({ rebuilt }) => rebuilt).length,
          scored: replayed.filter(({ scored }) => scored).length,
          differences: replayed.flatMap(({ candidate, differences }) =>
            differences.map((message) => ({ candidate, message })),
          ),
          next,
        };
      },
    }),
  ];
}
