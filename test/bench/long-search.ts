/** A search of any length in the real service. Its candidates are made up, and no program was scored: it is there to be drawn. */
import { Random } from '../../server/random.ts';
import type { Candidate } from '../../server/search/history/candidate.ts';
import { problemNamed } from '../browser/props.ts';
import { until } from '../support/service.ts';

/** Rows for one write. */
const BATCH = 2000;

/** Children of recent good parents, a tenth of them failures and a fifth of them crossovers. */
export async function startLongSearch(service, candidates: number) {
  await service.client.submit({ files: problemNamed('drawn', { direction: 'maximize', records: [] }) });
  // It waits for a reply from outside, so it runs without making candidates of its own.
  const { id } = await service.client.start({
    problem: 'drawn',
    strategy: 'best-of-n',
    models: ['external'],
    concurrency: 1,
    budget: { candidates: 1e6 },
  });
  const { history } = await service.inside.searches.open(id);
  const { population } = history;
  await until(() => population.best);
  const random = new Random(1);

  function parent(): Candidate {
    const { length } = population.candidates;
    const entrants = [0, 0, 0].map(() => population.get(length - 1 - random.below(Math.min(length, 3000))));
    return entrants.reduce((a, b) => ((b.score ?? 0) > (a.score ?? 0) ? b : a));
  }

  function add(): void {
    const parents = random.chance(0.2) ? [parent(), parent()] : [parent()];
    const candidate = history.admit({
      operator: parents.length > 1 ? 'crossover' : 'edit',
      parents: parents.map(({ number }) => number),
    });
    if (random.chance(0.1)) return history.settle(candidate, { status: 'error', error: 'A made-up failure' });
    const score = (parents[0]!.score ?? population.get(0).score) + 0.12 - random.next() ** 2;
    const champion = score > population.best.score;
    history.settle(candidate, { status: 'scored', score, fitness: score, measurements: 1, champion });
  }

  while (population.candidates.length < candidates) {
    add();
    if (population.candidates.length % BATCH === 0) await history.commit();
  }
  await history.commit();
  return { id, add };
}
