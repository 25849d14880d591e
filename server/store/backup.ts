/**
 * A backup is gzipped JSON lines: a header, and then for each table a heading and its rows. Every value is in
 * PostgreSQL's own text form, so that nothing is rounded or escaped on its way from one back end to the other.
 */
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type postgres from 'postgres';
import { z } from 'zod';
import { VERSION } from '../version.ts';
import { migrations } from './migrations.ts';

export const Header = z.object({
  format: z.literal('ramify-backup'),
  release: z.string(),
  /** Those that had been applied, by their time. */
  migrations: z.array(z.number()).min(1),
});

export const Heading = z.object({ table: z.string(), columns: z.array(z.string()).min(1) });

const ITS_PROBLEM = 'hash = (select problem from searches where id = $1)';
const ITS_PROGRAMS = `hash in (
  select unnest(array[program, base]) from candidates where search = $1
  union select program from evaluations where search = $1)`;

/** What is kept, with tables after those that they refer to; and which rows the one search `$1` needs. */
export const KEPT_TABLES = {
  blobs: `hash in (select value from problems, json_each_text(files) where problems.${ITS_PROBLEM})`,
  problems: ITS_PROBLEM,
  answers: `problem in (select name from problems where ${ITS_PROBLEM})`,
  artifacts: `hash in (
    select artifact from programs where ${ITS_PROGRAMS} union select artifact from evaluations where search = $1)`,
  programs: ITS_PROGRAMS,
  tokens: '$1::text is null',
  searches: 'id = $1',
  candidates: 'search = $1',
  evaluations: 'search = $1',
  parts: 'search = $1',
  calls: 'search = $1',
  notes: 'search = $1',
  events: 'search = $1',
};

const ROWS_AT_ONCE = 200;

/** Types by column, in the table that the search path leads to. Empty where there is no such table. */
export async function columnsOf(sql: postgres.TransactionSql, table: string): Promise<Map<string, string>> {
  const rows = await sql<{ name: string; type: string }[]>`
    select attname as name, format_type(atttypid, atttypmod) as type from pg_attribute
    where attrelid = to_regclass(quote_ident(${table})) and attnum > 0 and not attisdropped order by attnum`;
  return new Map(rows.map(({ name, type }) => [name, type]));
}

async function* linesOf(sql: postgres.TransactionSql, search: string | undefined): AsyncGenerator<string> {
  await sql.unsafe(`set local timezone = 'UTC'; set local datestyle = 'ISO'; set local extra_float_digits = 1`);
  const applied = migrations().map(({ folderMillis }) => folderMillis);
  const header: z.infer<typeof Header> = { format: 'ramify-backup', release: VERSION, migrations: applied };
  yield `${JSON.stringify(header)}\n`;
  for (const [table, isNeeded] of Object.entries(KEPT_TABLES)) {
    const columns = [...(await columnsOf(sql, table)).keys()];
    yield `${JSON.stringify({ table, columns } satisfies z.infer<typeof Heading>)}\n`;
    await sql.unsafe(
      `declare backup no scroll cursor for
      select json_build_array(${columns.map((column) => `"${column}"::text`).join()})::text as line
      from ${table} where $1::text is null or ${isNeeded}`,
      [search ?? null],
    );
    // One of these can be as large as thousands of other rows.
    const fetch = `fetch ${['blobs', 'artifacts'].includes(table) ? 1 : ROWS_AT_ONCE} from backup`;
    for (let rows = await sql.unsafe(fetch); rows.length > 0; rows = await sql.unsafe(fetch))
      yield rows.map(({ line }) => `${line}\n`).join('');
    await sql.unsafe('close backup');
  }
}

/** Writes everything, or one search with its problem, as it stands at one moment. */
export async function writeBackup(sql: postgres.Sql, file: Writable, search?: string): Promise<void> {
  await sql.begin('isolation level repeatable read read only', (snapshot) =>
    pipeline(linesOf(snapshot, search), createGzip(), file),
  );
}
