import { z } from 'zod';
import { Refusal } from '../../errors.ts';
import { SearchRequest } from '../../search/request.ts';
import { page } from '../paging.ts';
import { IDEMPOTENCY, payerOf, route, type Route } from '../route.ts';
import { pageOf, PageQuery } from '../schemas/common.ts';
import { Preview, Search, SearchDetail, SearchStatus } from '../schemas/searches.ts';
import type { Services } from '../services.ts';
import { previewOf } from '../views/preview.ts';
import { searchView } from '../views/searches.ts';
import { waiting } from '../views/waiting.ts';

const Filter = PageQuery.extend({
  problem: z.string().optional(),
  status: SearchStatus.optional(),
  comparison: z.string().optional(),
});

export function searchRoutes(services: Services): Route[] {
  const { store, searches } = services;
  return [
    route('post', '/searches', {
      summary: 'Start a search',
      needs: 'member',
      headers: IDEMPOTENCY,
      body: SearchRequest,
      reply: Search,
      status: 201,
      handle: async ({ body, context }) =>
        searchView(await searches.find(await searches.start(body, payerOf(context)))),
    }),
    route('post', '/previews', {
      summary: 'See the first prompt of a search and an estimate of its cost, without starting it',
      needs: 'member',
      body: SearchRequest,
      reply: Preview,
      handle: async ({ body, context }) =>
        previewOf(store, await searches.factory.create(body), context.req.raw.signal),
    }),
    route('get', '/searches', {
      summary: 'List searches, newest first',
      needs: 'viewer',
      query: Filter,
      reply: pageOf(Search),
      async handle({ query }) {
        const found = await store.searches.list({ ...query, limit: query.limit + 1 });
        return page(found, query.limit, ({ search }) => search.id, searchView);
      },
    }),
    route('get', '/searches/{id}', {
      summary: 'Get a search',
      needs: 'viewer',
      reply: SearchDetail,
      async handle({ params, context }) {
        const listing = await searches.find(params.id);
        return { ...searchView(listing), waiting: await waiting(services, listing, new URL(context.req.url).origin) };
      },
    }),
    route('delete', '/searches/{id}', {
      summary: 'Delete a search with all its history',
      needs: 'member',
      async handle({ params: { id }, visitor }) {
        const { search } = await searches.find(id);
        if (visitor.role !== 'admin' && search.owner !== visitor.token?.id) {
          throw new Refusal('Only an admin, or the token that started a search, can delete it.', 403);
        }
        await searches.remove(id);
      },
    }),
  ];
}
