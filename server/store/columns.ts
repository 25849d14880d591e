import { customType, timestamp } from 'drizzle-orm/pg-core';
import { clean } from '../../worker/text.ts';

/** Cleans on the way in, so that no text from any source can break a write or a query. */
export const text = customType<{ data: string }>({ dataType: () => 'text', toDriver: clean });

export const bytes = customType<{ data: Uint8Array }>({ dataType: () => 'bytea' });

export function time(): ReturnType<typeof timestamp<'date'>> {
  return timestamp({ withTimezone: true, mode: 'date' });
}
