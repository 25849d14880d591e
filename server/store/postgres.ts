import postgres from 'postgres';
import { Refusal } from '../errors.ts';
import { holdsFirstRelease } from './adoption.ts';
import { describeFault } from './faults.ts';

export type PoolOptions = postgres.Options<Record<string, never>>;

/** The fence and the schema both rest on settings that are sent as a connection starts. */
const POOLER =
  'DATABASE_URL leads to a pooler, such as PgBouncer, which does not pass on the settings of a connection. ' +
  "Ramify needs them to keep two servers from writing at once. Give PostgreSQL's direct address.";

/** Connects when it is first used, and again soon after an outage. It sees only Ramify's own schema. */
export function openPool(url: string, options: PoolOptions = {}): postgres.Sql {
  // In the address, whose own parameters would override an option.
  return postgres(`${url}${url.includes('?') ? '&' : '?'}search_path=ramify`, {
    connect_timeout: 10,
    keep_alive: 10,
    backoff: () => 0.5,
    onnotice: () => undefined,
    ...options,
  });
}

/** Refuses a PostgreSQL that cannot be reached, or cannot hold Ramify's data. It only reads. */
export async function vetPostgres(url: string, { mayShare = true } = {}): Promise<void> {
  let sql: postgres.Sql | undefined;
  try {
    sql = openPool(url, { max: 1, connection: { 'ramify.owner': 'nobody' } });
    await vetServer(sql);
    await vetTables(sql, mayShare);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const fault = describeFault(error);
    if (/unsupported startup parameter/i.test(fault)) throw new Refusal(POOLER);
    const advice = /certificate|TLS|SSL/.test(fault)
      ? 'Check sslmode in DATABASE_URL. For a private certificate authority, give its file as sslrootcert.'
      : 'Check DATABASE_URL, and that it is running.';
    throw new Refusal(`Cannot reach PostgreSQL: ${fault}. ${advice}`);
  } finally {
    await sql?.end({ timeout: 0 });
  }
}

async function vetServer(sql: postgres.Sql): Promise<void> {
  const [facts] = await sql`
    select current_setting('server_version_num')::int / 10000 as version, current_setting('search_path') as path,
      current_setting('server_encoding') as encoding, current_setting('ramify.owner', true) as owner,
      pg_is_in_recovery() as replica`;
  if (facts?.version < 15) throw new Refusal(`This is PostgreSQL ${facts?.version}. Ramify needs 15 or later.`);
  if (facts?.replica) throw new Refusal('This PostgreSQL is a read-only replica. Point DATABASE_URL at its primary.');
  if (facts?.encoding !== 'UTF8')
    throw new Refusal(`The database's encoding is ${facts?.encoding}. Create one with ENCODING 'UTF8' for Ramify.`);
  if (facts?.path !== 'ramify' || facts.owner !== 'nobody') throw new Refusal(POOLER);
}

async function vetTables(sql: postgres.Sql, mayShare: boolean): Promise<void> {
  // An extension's tables, such as those of PostGIS, belong to no application.
  const rows = await sql<{ name: string }[]>`
    select nspname || '.' || relname as name from pg_class class join pg_namespace space on space.oid = relnamespace
    where relkind in ('r', 'p') and nspname !~ '^(pg_|information_schema$|ramify_queue$)'
      and class.oid not in (select objid from pg_depend where classid = 'pg_class'::regclass and deptype = 'e')
    order by nspname <> 'public', name`;
  const tables = rows.map(({ name }) => name);
  if (tables.includes('ramify.ramify_migrations')) return;
  const inTheWay = tables.find((name) => name.startsWith('ramify.'));
  if (inTheWay) {
    throw new Refusal(
      `Ramify needs the schema "ramify" to itself, and did not create the table ${inTheWay}. ` +
        'Nothing has changed. Rename that schema, or give Ramify another database.',
    );
  }
  if (mayShare || tables.length === 0 || (await holdsFirstRelease(sql))) return;
  throw new Refusal(
    `DATABASE_URL in .env names a database with another application's tables, such as ${tables[0]}, and none of ` +
      "Ramify's. Nothing has changed. To use the embedded database, give --database-url ''. " +
      'To add schemas of its own to this one, set RAMIFY_SHARE_DATABASE=1.',
  );
}
