import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Refusal } from '../../errors.ts';
import { newId, type NewSearch } from '../../search/create.ts';
import type { Run } from '../../search/engine/run.ts';
import { CONTROL, isOpen } from '../../search/reports/comparison.ts';
import { estimateAll } from '../../search/reports/estimate.ts';
import type { SearchListing } from '../../store/searches.ts';
import { IDEMPOTENCY, payerOf, route, type Route } from '../route.ts';
import { Comparison, ComparisonPreview, ComparisonRequest, Curves, type Variant } from '../schemas/comparisons.ts';
import { Resume } from '../schemas/searches.ts';
import type { Services } from '../services.ts';
import { comparisonView, curvesView } from '../views/comparisons.ts';

const CurvesQuery = z.object({
  searches: z.string().min(1).describe('Ids, with commas between them'),
  by: z.enum(['strategy', 'search']).default('strategy'),
});

/** Each under a name of its own, which its searches carry as their label. One that is given twice runs once. */
function armsOf(strategies: (string | Variant)[]): Variant[] {
  const arms = new Map<string, Variant>();
  for (const given of strategies) {
    const { strategy, settings = {}, label } = typeof given === 'string' ? ({ strategy: given } as Variant) : given;
    const name = label || (Object.keys(settings).length > 0 ? `${strategy} ${JSON.stringify(settings)}` : strategy);
    const arm = { strategy, settings, label: name === strategy ? undefined : name };
    const isTaken = arms.has(name) ? !isDeepStrictEqual(arms.get(name), arm) : name === CONTROL && strategy !== CONTROL;
    if (isTaken) throw new Refusal(`strategies: two of them would be called "${name}". Give one another label.`);
    arms.set(name, arm);
  }
  return [...arms.values()];
}

export function comparisonRoutes({ store, problems, searches }: Services): Route[] {
  async function curves(listings: SearchListing[], by: 'strategy' | 'search'): Promise<Curves> {
    const [first] = listings;
    if (!first || listings.some(({ search }) => search.problem !== first.search.problem)) {
      throw new Refusal(
        'searches: scores compare only within one version of one problem. Choose searches that share it.',
      );
    }
    const courses = await Promise.all(
      listings.map(async ({ search }) => ({ search, champions: await store.history.champions(search.id) })),
    );
    return curvesView(courses, first.problem.manifest.direction, by);
  }

  async function searchesOf(id: string): Promise<SearchListing[]> {
    const listings = (await store.searches.list({ comparison: id })).reverse();
    if (listings.length === 0) throw new Refusal(`There is no comparison "${id}". Each of its searches names it.`, 404);
    return listings;
  }

  async function comparison(id: string): Promise<Comparison> {
    const listings = await searchesOf(id);
    return comparisonView(id, listings, await curves(listings, 'strategy'));
  }

  /** All are checked before any starts, so that a refusal has cost nothing. */
  async function createAll({ strategies, seeds, ...shared }: z.output<typeof ComparisonRequest>): Promise<NewSearch[]> {
    const { version } = await problems.find(shared.problem, shared.version);
    const created: NewSearch[] = [];
    const add = async (arm: Variant): Promise<void> => {
      for (let seed = 1; seed <= seeds; seed++)
        created.push(await searches.factory.create({ ...shared, ...arm, version, seed }));
    };
    const arms = armsOf(strategies);
    for (const arm of arms) await add(arm);
    const hasControl = arms.some(({ strategy, label = strategy }) => label === CONTROL);
    if (!hasControl && created.some(({ row }) => row.models.length > 0)) await add({ strategy: CONTROL });
    return created;
  }

  /** A search may end while it waits its turn, and is then left alone. */
  async function steerAll(id: string, action: (run: Run) => void): Promise<Comparison> {
    const open = (await searchesOf(id)).filter(({ search }) => isOpen(search));
    await Promise.all(
      open.map(({ search }) => searches.steer(search.id, (run) => isOpen(run.history.row) && action(run))),
    );
    return comparison(id);
  }

  return [
    route('post', '/comparisons', {
      summary: 'Run several strategies, or variants of one, over several seeds at equal budget',
      needs: 'member',
      headers: IDEMPOTENCY,
      body: ComparisonRequest,
      reply: Comparison,
      status: 201,
      async handle({ body, context }) {
        const payer = payerOf(context);
        const first = await searches.once(body, payer, async (keys) => {
          const created = await createAll(body);
          const row = Object.assign((created[0] as NewSearch).row, keys);
          await searches.launch(created, { comparison: newId(), owner: payer.owner });
          return row;
        });
        return comparison(first.comparison ?? '');
      },
    }),
    route('post', '/comparison-previews', {
      summary: 'Estimate the cost of a comparison, without starting it',
      needs: 'member',
      body: ComparisonRequest,
      reply: ComparisonPreview,
      async handle({ body, context }) {
        const arms = await createAll({ ...body, seeds: 1 });
        return {
          ...(await estimateAll(store, arms, body.seeds, context.req.raw.signal)),
          searches: arms.length * body.seeds,
          warnings: [...new Set(arms.flatMap(({ warnings }) => warnings))],
        };
      },
    }),
    route('get', '/comparisons/{id}', {
      summary: 'Get a comparison: its verdict, and the best so far against each kind of budget',
      needs: 'viewer',
      reply: Comparison,
      handle: ({ params }) => comparison(params.id),
    }),
    route('post', '/comparisons/{id}/pause', {
      summary: 'Pause all its searches',
      needs: 'member',
      reply: Comparison,
      handle: ({ params }) => steerAll(params.id, (run) => run.pause()),
    }),
    route('post', '/comparisons/{id}/resume', {
      summary: 'Resume all its paused searches. A larger budget continues the completed ones too',
      needs: 'member',
      body: Resume,
      reply: Comparison,
      async handle({ params: { id }, body: { budget }, visitor }) {
        for (const { search } of await searchesOf(id)) {
          const isChanged = !isDeepStrictEqual({ ...search.budget, ...budget }, search.budget);
          if (search.status === 'paused' || (isChanged && ['running', 'completed'].includes(search.status)))
            await searches.resume(search.id, budget, visitor.token?.id ?? null);
        }
        return comparison(id);
      },
    }),
    route('post', '/comparisons/{id}/stop', {
      summary: 'End all its searches for good',
      needs: 'member',
      reply: Comparison,
      handle: ({ params }) => steerAll(params.id, (run) => run.stop()),
    }),
    route('get', '/curves', {
      summary: 'Compare any searches on one problem version',
      needs: 'viewer',
      query: CurvesQuery,
      reply: Curves,
      handle: async ({ query }) =>
        curves(await Promise.all([...new Set(query.searches.split(','))].map((id) => searches.find(id))), query.by),
    }),
  ];
}
