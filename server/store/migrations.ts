import { fileURLToPath } from 'node:url';
import { getTableName, is } from 'drizzle-orm';
import { readMigrationFiles, type MigrationMeta } from 'drizzle-orm/migrator';
import { PgTable } from 'drizzle-orm/pg-core';
import type postgres from 'postgres';
import { assetUrl } from '../../worker/launch.ts';
import { Refusal } from '../errors.ts';
import { VERSION } from '../version.ts';
import { adoptFirstRelease } from './adoption.ts';
import * as schema from './schema.ts';

export const TABLE_NAMES: string[] = Object.values(schema).flatMap((each) =>
  is(each, PgTable) ? getTableName(each) : [],
);

/** Oldest first. */
export function migrations(): MigrationMeta[] {
  return readMigrationFiles({ migrationsFolder: fileURLToPath(assetUrl('drizzle')) });
}

/** Those that the database still needs. Only reads, and refuses a database that a newer release has changed. */
export async function migrationsDue(sql: postgres.Sql | postgres.TransactionSql): Promise<MigrationMeta[]> {
  const [ledger] = await sql`select to_regclass('ramify.ramify_migrations') is not null as found`;
  const applied = ledger?.found ? await sql`select time::float8 from ramify.ramify_migrations order by 1` : [];
  const known = migrations();
  if (applied.some(({ time }, index) => time !== known[index]?.folderMillis)) {
    throw new Refusal(
      `This database belongs to a newer release of Ramify than ${VERSION}. It has not been changed. Upgrade Ramify.`,
      409,
    );
  }
  return known.slice(applied.length);
}

/** `schema` must lead the search path. Drizzle writes "public" wherever a statement needs a schema's name. */
export async function apply(sql: postgres.TransactionSql, due: MigrationMeta[], schema: string): Promise<void> {
  for (const statement of due.flatMap((migration) => migration.sql))
    await sql.unsafe(statement.replaceAll('"public".', `${schema}.`));
}

/** All or nothing. The caller holds the database's lock. */
export async function migrate(database: postgres.Sql): Promise<void> {
  if ((await migrationsDue(database)).length === 0) return;
  await database.begin(async (sql) => {
    await sql`create schema if not exists ramify`;
    await sql`create table if not exists ramify_migrations (time bigint primary key)`;
    await adoptFirstRelease(sql);
    const due = await migrationsDue(sql);
    await apply(sql, due, 'ramify');
    for (const { folderMillis } of due) await sql`insert into ramify_migrations values (${folderMillis})`;
  });
}
