import { toSnakeCase } from 'drizzle-orm/casing';
import { getTableConfig, type PgTable } from 'drizzle-orm/pg-core';

/**
 * SQL that writes the rows of one JSON parameter to a table. Its text is the same for any number of rows, so it is
 * planned once, and it is safe to run twice.
 */
export function upsertSql(table: PgTable, parameter: number, onConflict: 'replace' | 'keep'): string {
  const { name, columns, primaryKeys } = getTableConfig(table);
  const quote = (column: { name: string }): string => `"${toSnakeCase(column.name)}"`;
  const key = primaryKeys[0]?.columns ?? columns.filter((column) => column.primary);
  const fields = columns.map((column) => `"${column.name}" ${column.getSQLType()}`);
  const updates = columns.map((column) => `${quote(column)} = excluded.${quote(column)}`);
  return `insert into "${name}" (${columns.map(quote).join()})
    select * from json_to_recordset($${parameter}::text::json) as given (${fields.join()})
    on conflict (${key.map(quote).join()}) do ${onConflict === 'keep' ? 'nothing' : `update set ${updates.join()}`}`;
}

/** JSON that PostgreSQL accepts: `JSON.stringify` writes NUL and lone surrogates as escapes, which it refuses. */
export function storableJson(value: unknown): string {
  return JSON.stringify(value).replace(/\\(?:\\|u0000|ud[89a-f]..)/g, (escape) =>
    escape === '\\\\' ? escape : '\uFFFD',
  );
}
