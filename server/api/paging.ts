import { Refusal } from '../errors.ts';
import type { Page, PageQuery } from './schemas/common.ts';

/** Makes a page from rows that were read with one more than `limit`, to learn whether there is another. */
export function page<Row, Item>(
  rows: Row[],
  limit: number,
  cursorOf: (row: Row) => string | number,
  view: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(view), next: last === undefined ? null : String(cursorOf(last)) };
}

/** For a list that is in memory. It comes whole unless the query sets a limit. */
export function whole<Item>(items: Item[], { after, limit = Infinity }: Partial<PageQuery> = {}): Page<Item> {
  const start = numberIn(after) ?? 0;
  const end = start + limit;
  return { items: items.slice(start, end), next: end < items.length ? String(end) : null };
}

/** A cursor that is a number, or an id that ends in one. */
export function numberIn(cursor: string | undefined, field = 'after'): number | undefined {
  if (cursor === undefined || cursor === '') return undefined;
  const [, digits] = /^(?:\w+-)?(\d{1,9})$/.exec(cursor) ?? [];
  if (digits === undefined)
    throw new Refusal(`${field}: "${cursor}" is not one that this API gave out. Pass it on unchanged.`);
  return Number(digits);
}
