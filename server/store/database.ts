import { fileURLToPath } from 'node:url';
import { drizzle, type PostgresJsDatabase } from 'drizzle-orm/postgres-js';
import { migrate } from 'drizzle-orm/postgres-js/migrator';
import postgres from 'postgres';
import { assetUrl } from '../../worker/launch.ts';
import { messageOf } from '../../worker/text.ts';
import { Refusal } from '../errors.ts';
import { startEmbedded } from './embedded.ts';

export type Db = PostgresJsDatabase;

/** One driver serves both back ends, so they differ in nothing but how they are reached. */
export interface Connection {
  sql: postgres.Sql;
  close(): Promise<void>;
}

export interface Database extends Connection {
  db: Db;
}

export interface Location {
  /** Of PostgreSQL. Without it the embedded database is used. */
  url?: string;
  folder: string;
}

async function connect(url: string): Promise<Connection> {
  try {
    const sql = postgres(url, { onnotice: () => undefined });
    await sql`select 1`;
    return { sql, close: () => sql.end({ timeout: 5 }) };
  } catch (error) {
    throw new Refusal(
      `Cannot reach PostgreSQL: ${messageOf(error)}. Check DATABASE_URL, or unset it to use the embedded database.`,
    );
  }
}

/** Opens the database and brings its tables up to date. `say` hears of slow steps. */
export async function openDatabase({ url, folder }: Location, say: (message: string) => void): Promise<Database> {
  const connection = url ? await connect(url) : await startEmbedded(folder, say);
  const db = drizzle(connection.sql, { casing: 'snake_case' });
  try {
    await migrate(db, { migrationsFolder: fileURLToPath(assetUrl('drizzle')) });
  } catch (error) {
    await connection.close();
    throw error;
  }
  return { ...connection, db };
}
