import { z } from 'zod';
import { Refusal } from '../../errors.ts';
import { newId, type NewSearch } from '../../search/create.ts';
import { CONTROL, curveOf, finalOf, gainOver } from '../../search/reports/comparison.ts';
import type { SearchListing } from '../../store/searches.ts';
import { IDEMPOTENCY, payerOf, route, type Route } from '../route.ts';
import { Axis, Comparison, ComparisonRequest, Curves } from '../schemas/comparisons.ts';
import type { Services } from '../services.ts';
import { searchView } from '../views/searches.ts';

const CurvesQuery = z.object({
  searches: z.string().min(1).describe('Ids, with commas between them'),
  by: z.enum(['strategy', 'search']).default('strategy'),
});

export function comparisonRoutes({ store, problems, searches }: Services): Route[] {
  async function curves(listings: SearchListing[], by: 'strategy' | 'search'): Promise<Curves> {
    const [first] = listings;
    if (!first || listings.some(({ search }) => search.problem !== first.search.problem)) {
      throw new Refusal(
        'searches: scores compare only within one version of one problem. Choose searches that share it.',
      );
    }
    const { direction } = first.problem.manifest;
    const courses = await Promise.all(
      listings.map(async ({ search }) => ({ search, champions: await store.history.champions(search.id) })),
    );
    const nameOf = ({ search }: (typeof courses)[number]): string => (by === 'strategy' ? search.strategy : search.id);
    const control = courses.filter(({ search }) => search.strategy === CONTROL);
    const groups = [...new Set(courses.map(nameOf))].map((name) => {
      const own = courses.filter((course) => nameOf(course) === name);
      return {
        name,
        searches: own.map(({ search }) => search.id),
        curves: Object.fromEntries(
          Axis.options.map((axis) => [axis, curveOf(own, axis)]),
        ) as Curves['groups'][number]['curves'],
        final: finalOf(own),
        overControl: gainOver(control, own, direction),
      };
    });
    return { direction, groups };
  }

  async function comparison(id: string): Promise<Comparison> {
    const listings = (await store.searches.list({ comparison: id })).reverse();
    if (listings.length === 0) throw new Refusal(`There is no comparison "${id}". Each of its searches names it.`, 404);
    const running = listings.some(({ search }) => search.status === 'running');
    return { id, running, ...(await curves(listings, 'strategy')), searches: listings.map(searchView) };
  }

  /** All are checked before any starts, so that a refusal has cost nothing. */
  async function createAll({ strategies, seeds, ...shared }: z.output<typeof ComparisonRequest>): Promise<NewSearch[]> {
    const { version } = await problems.find(shared.problem, shared.version);
    const created: NewSearch[] = [];
    const add = async (strategy: string): Promise<void> => {
      for (let seed = 1; seed <= seeds; seed++)
        created.push(await searches.factory.create({ ...shared, version, strategy, seed }));
    };
    for (const strategy of new Set(strategies)) await add(strategy);
    if (!strategies.includes(CONTROL) && created.some(({ row }) => row.models.length > 0)) await add(CONTROL);
    return created;
  }

  return [
    route('post', '/comparisons', {
      summary: 'Run several strategies over several seeds at equal budget',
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
    route('get', '/comparisons/{id}', {
      summary: 'Get a comparison: best so far against each kind of budget, with intervals over the seeds',
      needs: 'viewer',
      reply: Comparison,
      handle: ({ params }) => comparison(params.id),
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
