import { fileURLToPath } from 'node:url';
import { getTableName, is } from 'drizzle-orm';
import { readMigrationFiles, type MigrationMeta } from 'drizzle-orm/migrator';
import { PgTable } from 'drizzle-orm/pg-core';
import { drizzle } from 'drizzle-orm/postgres-js';
import { migrate as apply } from 'drizzle-orm/postgres-js/migrator';
import type postgres from 'postgres';
import { assetUrl } from '../../worker/launch.ts';
import { Refusal } from '../errors.ts';
import { VERSION } from '../version.ts';
import * as schema from './schema.ts';

const FOLDER = { migrationsFolder: fileURLToPath(assetUrl('drizzle')) };

export const TABLE_NAMES: string[] = Object.values(schema).flatMap((each) =>
  is(each, PgTable) ? getTableName(each) : [],
);

/** Oldest first. */
export function migrations(): MigrationMeta[] {
  return readMigrationFiles(FOLDER);
}

/** How many migrations the database still needs. Only reads, and refuses a database that a newer release has changed. */
export async function migrationsDue(sql: postgres.Sql): Promise<number> {
  const [ledger] = await sql`select to_regclass('drizzle.__drizzle_migrations') is not null as found`;
  const applied = ledger?.found ? await sql`select created_at from drizzle.__drizzle_migrations` : [];
  const known = migrations().map(({ folderMillis }) => folderMillis);
  if (applied.some((row) => !known.includes(Number(row.created_at)))) {
    throw new Refusal(
      `This database belongs to a newer release of Ramify than ${VERSION}, or to another program. ` +
        'It has not been changed. Upgrade Ramify, or give this one a database of its own.',
      409,
    );
  }
  return known.length - applied.length;
}

/** All or nothing. The caller holds the database's lock. */
export async function migrate(sql: postgres.Sql): Promise<void> {
  if ((await migrationsDue(sql)) > 0) await apply(drizzle(sql), FOLDER);
}
