import postgres from 'postgres';
import { Refusal } from '../errors.ts';
import { describeFault } from './faults.ts';

export type PoolOptions = postgres.Options<Record<string, never>>;

/** Connects when it is first used, and again soon after an outage. */
export function openPool(url: string, options: PoolOptions = {}): postgres.Sql {
  return postgres(url, {
    connect_timeout: 10,
    keep_alive: 10,
    backoff: () => 0.5,
    onnotice: () => undefined,
    ...options,
  });
}

/** Refuses a PostgreSQL that cannot be reached, or cannot hold Ramify's data. */
export async function vetPostgres(url: string): Promise<void> {
  let sql: postgres.Sql | undefined;
  let facts: postgres.Row | undefined;
  try {
    sql = openPool(url, { max: 1 });
    [facts] = await sql`
      select current_setting('server_version_num')::int / 10000 as version,
        current_setting('server_encoding') as encoding, pg_is_in_recovery() as replica`;
  } catch (error) {
    throw new Refusal(`Cannot reach PostgreSQL: ${describeFault(error)}. Check DATABASE_URL, and that it is running.`);
  } finally {
    await sql?.end({ timeout: 0 });
  }
  if (facts?.version < 15) throw new Refusal(`This is PostgreSQL ${facts?.version}. Ramify needs 15 or later.`);
  if (facts?.replica) throw new Refusal('This PostgreSQL is a read-only replica. Point DATABASE_URL at its primary.');
  if (facts?.encoding !== 'UTF8')
    throw new Refusal(`The database's encoding is ${facts?.encoding}. Create one with ENCODING 'UTF8' for Ramify.`);
}
