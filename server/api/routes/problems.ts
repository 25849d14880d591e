import { z } from 'zod';
import { Refusal } from '../../errors.ts';
import { zip } from '../../problems/archive.ts';
import { readProgram } from '../../problems/program.ts';
import { payerFor } from '../../search/spending-cap.ts';
import { candidateId } from '../../store/values.ts';
import { hasRole } from '../access.ts';
import { attachment, pictureResponse } from '../download.ts';
import { numberIn, page } from '../paging.ts';
import { json, route, type Route } from '../route.ts';
import { pageOf, PageQuery, TextFiles } from '../schemas/common.ts';
import * as schemas from '../schemas/problems.ts';
import { Search } from '../schemas/searches.ts';
import type { Services } from '../services.ts';
import { readUpload, UPLOAD } from '../upload.ts';
import { findings } from '../views/candidates.ts';
import { leaderboardEntry, problemDetail, problemSummary, showpiece, submitted } from '../views/problems.ts';
import { searchView } from '../views/searches.ts';

const { VersionQuery } = schemas;
const NameQuery = z.object({ name: z.string().optional().describe('Used where the folder has no problem.yaml') });
/** How many programs of each earlier version are scored again. */
const RESCORED = 20;

export function problemRoutes({ store, problems, searches }: Services): Route[] {
  return [
    route('post', '/problems', {
      summary: 'Submit a problem. Its seed is scored and its evaluator checked first',
      needs: 'member',
      query: NameQuery.extend({
        ifTaken: z
          .enum(['refuse', 'replace'])
          .optional()
          .describe(
            'Where the name is taken: answer 409, or make the files the newest version even if they are an earlier one',
          ),
      }),
      takes: UPLOAD,
      reply: schemas.Submitted,
      status: 201,
      also: { 200: { description: 'These very files are a known version', content: json(schemas.Submitted) } },
      async handle({ query, context, visitor }) {
        const { files, name } = await readUpload(context.req);
        const { row, isNew, notes } = await problems.submit(
          files,
          name,
          payerFor(store, visitor.token?.id),
          query.ifTaken,
        );
        return isNew ? submitted(row, notes) : context.json(submitted(row, notes));
      },
    }),
    route('post', '/checks', {
      summary: 'Check a problem without storing it',
      needs: 'member',
      query: NameQuery,
      takes: UPLOAD,
      reply: schemas.Checked,
      async handle({ context, visitor }) {
        const { files, name } = await readUpload(context.req);
        const { seedPicture, ...checked } = await problems.try(files, name, payerFor(store, visitor.token?.id));
        return checked;
      },
    }),
    route('get', '/problems', {
      summary: 'List problems by name, each in its newest version',
      needs: 'leaderboard',
      query: PageQuery,
      reply: pageOf(schemas.ProblemSummary),
      async handle({ query: { after, limit } }) {
        const { items, next } = page(
          await store.problems.list(after, limit + 1),
          limit,
          ({ name }) => name,
          (row) => problemSummary(store, row),
        );
        return { items: await Promise.all(items), next };
      },
    }),
    route('get', '/problems/{name}', {
      summary: 'Get a problem',
      needs: 'leaderboard',
      query: VersionQuery,
      reply: schemas.ProblemDetail,
      async handle({ params, query, visitor }) {
        const row = await problems.find(params.name, query.version);
        const detail = await problemDetail(store, row, await problems.load(row));
        // Like the data, params may hold the answers.
        return hasRole(visitor, 'member') ? detail : { ...detail, manifest: { ...detail.manifest, params: {} } };
      },
    }),
    route('delete', '/problems/{name}', {
      summary: 'Delete a problem, with all its versions and searches',
      needs: 'admin',
      async handle({ params: { name } }) {
        await problems.find(name);
        for (const { search } of await store.searches.list({ problem: name })) await searches.remove(search.id);
        await store.journal.inTurn(async () => {
          if ((await store.searches.list({ problem: name, limit: 1 })).length > 0)
            throw new Refusal(`A search on "${name}" has just started. Delete the problem again.`, 409);
          await store.problems.remove(name);
        });
      },
    }),
    route('get', '/problems/{name}/files', {
      summary: "Get a problem's text files, its evaluator and data among them",
      needs: 'member',
      query: VersionQuery,
      reply: z.object({ files: TextFiles }),
      async handle({ params, query }) {
        const { files } = await problems.load(await problems.find(params.name, query.version));
        return {
          files: Object.fromEntries(
            Object.entries(files).filter((file): file is [string, string] => typeof file[1] === 'string'),
          ),
        };
      },
    }),
    route('get', '/problems/{name}/archive', {
      summary: "Download a problem's folder",
      needs: 'member',
      query: VersionQuery,
      reply: 'application/zip',
      async handle({ params: { name }, query }) {
        const { files } = await problems.load(await problems.find(name, query.version));
        return attachment(zip(files), 'application/zip', `${name}.zip`);
      },
    }),
    route('get', '/problems/{name}/picture', {
      summary: "Get the best program's picture, or else the seed's",
      needs: 'leaderboard',
      query: VersionQuery,
      reply: 'image/svg+xml',
      async handle({ params: { name }, query }) {
        const { picture } = await showpiece(store, await problems.find(name, query.version));
        if (!picture) throw new Refusal(`The evaluator of "${name}" has drawn no picture.`, 404);
        return pictureResponse(picture);
      },
    }),
    route('post', '/problems/{name}/check', {
      summary: 'Check a stored problem, unless that has been done',
      needs: 'member',
      query: VersionQuery,
      reply: schemas.Checked,
      async handle({ params, query, visitor }) {
        const { name, seedScore, check, notes } = await problems.checked(
          await problems.find(params.name, query.version),
          payerFor(store, visitor.token?.id),
        );
        return { name, seedScore, check, notes };
      },
    }),
    route('post', '/problems/{name}/evaluations', {
      summary: 'Score one program now. A program that fails is a result, not an error',
      needs: 'member',
      body: schemas.EvaluationRequest,
      reply: schemas.Evaluation,
      async handle({ params, body: { code, files, version, ...overrides }, context, visitor }) {
        const row = await problems.find(params.name, version);
        const program = readProgram(await problems.load(row), { code, files });
        const result = await problems.evaluate(
          row,
          program,
          overrides,
          context.req.raw.signal,
          payerFor(store, visitor.token?.id),
        );
        const { status, score, interval, measurements, error } = result;
        return { status, score, interval, measurements, error, ...findings(result) };
      },
    }),
    route('post', '/problems/{name}/rescore', {
      summary: 'Score the best programs of earlier versions under the newest, as a search that makes no candidates',
      needs: 'member',
      reply: Search,
      status: 201,
      async handle({ params: { name }, visitor }) {
        const { version } = await problems.find(name);
        const earlier = (await store.problems.versions(name)).filter((each) => each.version < version);
        const leaders = await Promise.all(earlier.map(({ hash }) => store.history.leaderboard(hash, 0, RESCORED)));
        const seeds = leaders
          .flat()
          .map(({ candidate }) => ({ candidate: candidateId(candidate.search, candidate.number) }));
        if (seeds.length === 0) throw new Refusal(`No earlier version of "${name}" has programs to score again.`, 409);
        const request = {
          problem: name,
          version,
          strategy: 'model-free',
          label: 'Programs of earlier versions',
          seeds,
          budget: { candidates: 0 },
        };
        return searchView(await searches.find(await searches.start(request, { owner: visitor.token?.id })));
      },
    }),
    route('get', '/problems/{name}/leaderboard', {
      summary: 'The best programs over all searches on one version. On a noisy problem, only those measured again',
      needs: 'leaderboard',
      query: PageQuery.extend(VersionQuery.shape),
      reply: pageOf(schemas.LeaderboardEntry),
      async handle({ params, query }) {
        const { hash, version } = await problems.find(params.name, query.version);
        const offset = numberIn(query.after) ?? 0;
        const rows = await store.history.leaderboard(hash, offset, query.limit + 1);
        const entries = rows.map(({ candidate, strategy }, index) =>
          leaderboardEntry(candidate, { rank: offset + index + 1, version, strategy }),
        );
        return page(
          entries,
          query.limit,
          ({ rank }) => rank,
          (entry) => entry,
        );
      },
    }),
  ];
}
