import { drizzle, type PostgresJsDatabase } from 'drizzle-orm/postgres-js';
import type postgres from 'postgres';
import { startEmbedded } from './embedded.ts';
import { migrate } from './migrations.ts';
import { Ownership, type Standby } from './ownership.ts';
import { vetPostgres } from './postgres.ts';
import { settleTls, type TlsDefaults } from './tls.ts';

export type Db = PostgresJsDatabase;

/** One driver serves both back ends, so they differ in nothing but how they are reached and locked. */
interface Connection {
  sql: postgres.Sql;
  /** Of PostgreSQL. The embedded database has a lock on its folder, which cannot be lost. */
  ownership?: Ownership;
  close(): Promise<void>;
}

export interface Database extends Connection {
  db: Db;
}

export interface Location {
  /** Of PostgreSQL. Without it the embedded database is used. */
  url?: string;
  tls?: TlsDefaults;
  /** Whether a new installation may move in beside another application's tables. By default it may. */
  mayShare?: boolean;
  folder: string;
}

async function openPostgres(url: string, mayShare?: boolean, standby?: Standby): Promise<Connection> {
  await vetPostgres(url, { mayShare });
  const ownership = new Ownership(url);
  await ownership.take(standby);
  const sql = ownership.pool();
  return { sql, ownership, close: () => sql.end({ timeout: 5 }).then(() => ownership.close()) };
}

async function openEmbedded(folder: string, say: (message: string) => void): Promise<Connection> {
  const connection = await startEmbedded(folder, say);
  try {
    await migrate(connection.sql);
  } catch (error) {
    await connection.close();
    throw error;
  }
  return connection;
}

/** Drizzle prepares only named queries. Any other takes two round trips, and on a busy server each waits for its turn. */
function preparing(sql: postgres.Sql): postgres.Sql {
  const unsafe = (text: string, values?: never[]): unknown => sql.unsafe(text, values, { prepare: true });
  return { ...sql, unsafe } as postgres.Sql;
}

/** Locks the database and brings its tables up to date. `say` hears of slow steps. */
export async function openDatabase(
  { url, tls, folder, mayShare }: Location,
  say: (message: string) => void,
  standby?: Standby,
): Promise<Database> {
  const connection = await (url
    ? openPostgres(await settleTls(url, tls), mayShare, standby)
    : openEmbedded(folder, say));
  return { ...connection, db: drizzle({ client: preparing(connection.sql), casing: 'snake_case' }) };
}
