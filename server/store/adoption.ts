/** Release 0.1.0 kept its tables in `public`, and its one migration in Drizzle's ledger. It may share both. */
import type postgres from 'postgres';

const MIGRATION = 1798184207325;
const TABLES = [
  ...['blobs', 'calls', 'candidates', 'evaluations', 'events', 'notes', 'parts', 'problems', 'programs', 'searches'],
  ...['tokens', 'job_files', 'job_results', 'workers'],
];

/** The tables' names are common ones, so it goes by a constraint. */
export async function holdsFirstRelease(sql: postgres.Sql | postgres.TransactionSql): Promise<boolean> {
  const found = await sql`
    select from pg_constraint
    where connamespace = to_regnamespace('public') and conname = 'parts_search_searches_id_fk'`;
  return found.length > 0;
}

/** Moves its tables into the schema `ramify`, unless that is in use already. No row is copied. */
export async function adoptFirstRelease(sql: postgres.TransactionSql): Promise<void> {
  if ((await sql`select from ramify_migrations`).length > 0 || !(await holdsFirstRelease(sql))) return;
  await sql`drop function if exists public.ramify_fence() cascade`;
  for (const table of TABLES) await sql`alter table public.${sql(table)} set schema ramify`;
  await sql`insert into ramify_migrations values (${MIGRATION})`;
  // A time that it does not know makes 0.1.0 refuse the database, and 0 makes no other application skip a migration.
  const [ledger] = await sql`select to_regclass('drizzle.__drizzle_migrations') is not null as found`;
  if (ledger?.found) await sql`update drizzle.__drizzle_migrations set created_at = 0 where created_at = ${MIGRATION}`;
}
