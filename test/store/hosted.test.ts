/** PostgreSQL as hosts offer it: with TLS, and behind a pooler. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { readConfig } from '../../server/config.ts';
import { Queue } from '../../server/fleet/queue.ts';
import { createLog } from '../../server/log.ts';
import { openDatabase } from '../../server/store/database.ts';
import { makeCertificate } from '../support/certificate.ts';
import { findProgram, lacks } from '../support/outside.ts';
import { freePort, lacksPostgres, owner, startPostgres } from '../support/postgres.ts';

const pgbouncer = findProgram('pgbouncer') ?? ['/usr/sbin/pgbouncer'].find(existsSync);

describe.skipIf(lacksPostgres())('a hosted PostgreSQL', () => {
  let folder, certFile, server, url;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'ramify-hosted-'));
    const made = makeCertificate(folder);
    certFile = made.certFile;
    chmodSync(made.keyFile, 0o600);
    if (owner) for (const path of [folder, made.keyFile]) chownSync(path, owner.uid, owner.gid);
    server = await startPostgres({ ssl: 'on', ssl_cert_file: certFile, ssl_key_file: made.keyFile });
    url = await server.database();
  });
  afterAll(async () => {
    await server?.close();
    rmSync(folder, { recursive: true });
  });

  /** Opens the database and its queue, which have a driver each, and says which connections are encrypted. */
  async function encryptionWith(environment) {
    const standby = { signal: AbortSignal.timeout(20_000), onWait: () => {} };
    const database = await openDatabase(readConfig(environment).database, () => {}, standby);
    try {
      await (await Queue.open(database.ownership!, createLog('error'))).close();
      const [{ ssl }] = await database.sql`select ssl from pg_stat_ssl where pid = pg_backend_pid()`;
      return ssl;
    } finally {
      await database.close();
    }
  }

  test('TLS is used where it is offered, unless it is turned off', async () => {
    expect(await encryptionWith({ DATABASE_URL: url })).toBe(true);
    expect(await encryptionWith({ DATABASE_URL: url, PGSSLMODE: 'disable' })).toBe(false);
  });

  test('PGSSLMODE=require takes any certificate', async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('PGSSLMODE', 'require');
    expect(await encryptionWith({ DATABASE_URL: url, PGSSLMODE: 'require' })).toBe(true);
  });

  test('a certificate is checked against sslrootcert', async () => {
    const named = url.replace('127.0.0.1', 'localhost');
    const strict = { PGSSLMODE: 'verify-full', PGSSLROOTCERT: certFile };
    expect(await encryptionWith({ DATABASE_URL: named, ...strict })).toBe(true);
    await expect(encryptionWith({ DATABASE_URL: `${named}?sslrootcert=system` })).rejects.toThrow(
      /self.signed certificate.*give its file as sslrootcert/,
    );
  });

  test.each([
    ['sslmode=requir', /no sslmode "requir"/],
    ['sslmode=verify-ca', /needs the authority's file/],
    ['sslrootcert=absent.pem', /no such file.*absent\.pem/],
  ])('%s is refused with its cause', (query, message) =>
    expect(encryptionWith({ DATABASE_URL: `${url}?${query}` })).rejects.toThrow(message),
  );

  test.skipIf(lacks('PgBouncer', pgbouncer)).each([
    ['refuses', 'search_path'],
    ['ignores', 'search_path,ramify.owner,idle_session_timeout,statement_timeout,synchronous_commit,options'],
  ])('a pooler that %s the settings of a connection is refused at once', async (_, ignored) => {
    const [port, direct] = [await freePort(), new URL(url)];
    const settings = `[databases]
pooled = host=127.0.0.1 port=${direct.port} dbname=${direct.pathname.slice(1)} user=postgres connect_query='set search_path = ramify'
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = session
server_reset_query =
ignore_startup_parameters = ${ignored}`;
    writeFileSync(join(folder, 'pooler.ini'), settings);
    const pooler = spawn(pgbouncer!, ['pooler.ini'], { ...owner, cwd: folder, env: {} });
    onTestFinished(async () => void (pooler.kill('SIGKILL') && (await once(pooler, 'exit'))));
    await new Promise((resolve) => pooler.stderr.on('data', (log) => /process up/.test(log) && resolve(log)));
    await expect(encryptionWith({ DATABASE_URL: `postgres://postgres@127.0.0.1:${port}/pooled` })).rejects.toThrow(
      /leads to a pooler/,
    );
  });
});
