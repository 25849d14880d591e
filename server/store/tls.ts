/** Two drivers read DATABASE_URL, and agree on TLS only where the address spells it out. This does so, as libpq would. */
import postgres from 'postgres';
import { Refusal } from '../errors.ts';
import { causeOf } from './faults.ts';
import { openPool } from './postgres.ts';

const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
/** The SQLSTATE of a connection that no rule in pg_hba.conf admits. */
const NOT_ADMITTED = '28000';

/** What PGSSLMODE and PGSSLROOTCERT say. The address overrides them. */
export interface TlsDefaults {
  mode?: string;
  rootCertificate?: string;
}

export async function settleTls(url: string, defaults: TlsDefaults = {}): Promise<string> {
  const [address, ...given] = url.split('?');
  const query = new URLSearchParams(given.join('?'));
  // The drivers' own switch.
  if (query.has('ssl')) return url;
  const spelt = (mode: string): string => {
    query.set('sslmode', mode);
    return `${address}?${query.toString().replaceAll('+', '%20')}`;
  };

  const root = query.get('sslrootcert') ?? defaults.rootCertificate;
  const mode = query.get('sslmode') ?? defaults.mode ?? (root || query.has('sslcert') ? 'require' : 'prefer');
  if (!MODES.includes(mode))
    throw new Refusal(`There is no sslmode "${mode}". In DATABASE_URL or PGSSLMODE, give one of ${MODES.join(', ')}.`);
  query.delete('sslrootcert');
  if (mode === 'disable') return spelt(mode);
  // Anybody can get a certificate from a public authority, so only the host's name proves anything.
  if (root === 'system') return spelt('verify-full');
  if (mode === 'allow' || mode === 'prefer')
    return spelt((await declinesTls(spelt('require'))) ? 'disable' : 'require');
  if (root) query.set('sslrootcert', root);
  else if (mode === 'verify-ca')
    throw new Refusal("sslmode=verify-ca needs the authority's file as sslrootcert. Give it, or use verify-full.");
  return spelt(mode);
}

/** A server that is silent, or refuses a password, would do the same without TLS. */
async function declinesTls(url: string): Promise<boolean> {
  let sql: postgres.Sql | undefined;
  try {
    sql = openPool(url, { max: 1 });
    await sql`select`;
    return false;
  } catch (error) {
    const { code } = causeOf(error);
    return error instanceof postgres.PostgresError ? code === NOT_ADMITTED : code !== 'CONNECT_TIMEOUT';
  } finally {
    await sql?.end({ timeout: 0 });
  }
}
