import { Refusal } from '../../errors.ts';
import { findCandidate } from '../../search/create.ts';
import { attachment, FormatQuery, pictureResponse, PROGRAM_TYPES, programDownload } from '../download.ts';
import { whole } from '../paging.ts';
import { route, type Route } from '../route.ts';
import { CandidateDetail, CandidateSummary } from '../schemas/candidates.ts';
import { ListQuery, pageOf } from '../schemas/common.ts';
import type { Services } from '../services.ts';
import { candidateDetail, candidateSummary, fittedProgram } from '../views/candidates.ts';

export function candidateRoutes({ store, searches }: Services): Route[] {
  const { history } = store;
  return [
    route('get', '/candidates/{id}', {
      summary: 'Get a candidate with its program, evaluation, prompt and reply',
      needs: 'viewer',
      reply: CandidateDetail,
      handle: async ({ params }) => candidateDetail(history, await findCandidate(store, params.id)),
    }),
    route('get', '/candidates/{id}/download', {
      summary: "Download a candidate's program",
      needs: 'viewer',
      query: FormatQuery,
      reply: PROGRAM_TYPES,
      async handle({ params: { id }, query }) {
        const { search, program, evaluation } = await findCandidate(store, id);
        if (!program) throw new Refusal(`The reply behind ${id} held no program.`, 404);
        const seed = query.format === 'patch' ? (await searches.open(search)).inputs.problem.seed : undefined;
        return programDownload(await fittedProgram(history, { program, evaluation }), id, seed);
      },
    }),
    route('get', '/candidates/{id}/picture', {
      summary: "Get the evaluator's picture of a candidate",
      needs: 'viewer',
      reply: 'image/svg+xml',
      async handle({ params: { id } }) {
        const { evaluation } = await findCandidate(store, id);
        const picture = evaluation && (await history.evaluation(evaluation)).result.picture;
        if (!picture) throw new Refusal(`The evaluator drew no picture of ${id}.`, 404);
        return pictureResponse(picture);
      },
    }),
    route('get', '/candidates/{id}/artifact', {
      summary: "Download the artifact of a candidate's evaluation, which a strategy with `warmStart` keeps",
      needs: 'viewer',
      reply: 'application/json',
      async handle({ params: { id } }) {
        const { evaluation } = await findCandidate(store, id);
        const artifact = evaluation === null ? null : (await history.evaluation(evaluation)).result.artifact;
        if ((artifact ?? null) === null) throw new Refusal(`No artifact of ${id} was kept.`, 404);
        return attachment(JSON.stringify(artifact), 'application/json', `${id}-artifact.json`);
      },
    }),
    route('get', '/candidates/{id}/ancestry', {
      summary: 'List the line from the seed to a candidate, along first parents',
      needs: 'viewer',
      query: ListQuery,
      reply: pageOf(CandidateSummary),
      async handle({ params, query }) {
        const { search, number } = await findCandidate(store, params.id);
        const { population } = (await searches.open(search)).history;
        return whole(population.ancestry(population.get(number)).map(candidateSummary), query);
      },
    }),
  ];
}
