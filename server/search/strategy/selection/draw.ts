import type { Random } from '../../../random.ts';

/** Up to `count` different items, each drawn in proportion to its weight. */
export function draw<Item>(
  items: readonly Item[],
  count: number,
  weightOf: (item: Item, index: number) => number,
  random: Random,
): Item[] {
  const rest = items.map((item, index) => ({ item, weight: weightOf(item, index) }));
  return Array.from({ length: Math.min(count, items.length) }, () => {
    const drawn = random.weighted(rest, ({ weight }) => weight);
    rest.splice(rest.indexOf(drawn), 1);
    return drawn.item;
  });
}
