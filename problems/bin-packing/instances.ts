import type { Context } from 'ramify/evaluator';
import { readInstances, type Instance } from './formats.ts';

export interface Params {
  distribution: string;
  lengths: number[];
  testFactor: number;
}

type Source = Pick<Context<unknown, Params>, 'split' | 'params' | 'data' | 'random'>;

/** Each turns a uniform number into a size. */
const DISTRIBUTIONS = new Map([
  ['uniform', { capacity: 150, size: (u: number) => 20 + Math.floor(81 * u) }],
  [
    'weibull',
    { capacity: 100, size: (u: number) => Math.max(1, Math.min(100, Math.round(45 * Math.cbrt(-Math.log(1 - u))))) },
  ],
]);

function isCount(value: unknown): boolean {
  return Number.isInteger(value) && (value as number) > 0;
}

function shuffled<Item>(items: Item[], source: Source): Item[] {
  const keyed = items.map((item) => ({ item, key: source.random() }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

function generate(source: Source): Instance[] {
  const { distribution, lengths, testFactor } = source.params;
  const found = DISTRIBUTIONS.get(distribution);
  if (!found) throw new Error(`params.distribution is "${distribution}"; use uniform or weibull.`);
  if (!Array.isArray(lengths) || lengths.length === 0 || !lengths.every(isCount))
    throw new Error('params.lengths must list the number of items in each instance, as in [120, 500].');
  if (!isCount(testFactor)) throw new Error('params.testFactor must be a whole number, 1 or more.');

  const draw = (counts: number[]): Instance[] =>
    counts.map((length, index) => ({
      name: `${index + 1} (${length} items)`,
      capacity: found.capacity,
      items: new Array<number>(length).fill(0).map(() => found.size(source.random())),
    }));
  const train = draw(lengths);
  if (source.split === 'train') return train;
  // Drawn after the train set, so that the two differ even under one seed. Shuffled, so that no length can be foreseen.
  return draw(shuffled(Array.from({ length: testFactor }, () => lengths).flat(), source));
}

/** The instances in `data/` where there are any, and generated ones otherwise. */
export function instancesOf(source: Source): Instance[] {
  const paths = source.data.list().filter((path) => !/(^|\/)(\.|readme|licen[cs]e)|\.md$/i.test(path));
  const read = (heldOut: boolean): Instance[] =>
    paths
      .filter((path) => path.startsWith('test/') === heldOut)
      .sort()
      .flatMap((path) => readInstances(path, source.data.text(path)));

  const given = read(source.split === 'test');
  if (given.length > 0) return given;
  // With nothing held out, the test split is the same items in orders that the search has not seen.
  const train = read(false);
  if (train.length > 0) return train.map((instance) => ({ ...instance, items: shuffled(instance.items, source) }));
  return generate(source);
}
