/** A throwaway PostgreSQL server on loopback. */
import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { chown, mkdtemp, rm } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import postgres from 'postgres';
import { findProgram, lacks } from './outside.ts';

/** Debian keeps the server's programs off PATH, in a folder for each version. */
function findInitdb(): string | undefined {
  const root = '/usr/lib/postgresql';
  const versions = existsSync(root) ? readdirSync(root).sort((a, b) => Number(b) - Number(a)) : [];
  return versions.map((version) => join(root, version, 'bin', 'initdb')).find(existsSync) ?? findProgram('initdb');
}

const initdb = findInitdb();
/** PostgreSQL refuses to run as root. */
export const owner = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

/** For `describe.skipIf`. */
export function lacksPostgres(): boolean {
  return lacks('PostgreSQL', initdb);
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export interface Postgres {
  /** Makes an empty database, and gives its DATABASE_URL. */
  database(): Promise<string>;
  /** Runs one statement as the superuser, on a connection of its own. */
  query(url: string, statement: string): Promise<Record<string, unknown>[]>;
  /** Ends the server and keeps its data. After a `crash` it recovers from its log. */
  stop(how?: 'orderly' | 'crash'): Promise<void>;
  /** Starts it again, on the same port. */
  start(): Promise<void>;
  restart(how?: 'orderly' | 'crash'): Promise<void>;
  /** Ends the server and deletes its data. */
  close(): Promise<void>;
}

/** `settings` are PostgreSQL's own. Tests cut no power, so `fsync` is off unless they say otherwise. */
export async function startPostgres(settings: Record<string, string> = {}): Promise<Postgres> {
  if (!initdb) throw new Error('PostgreSQL was not found.');
  const folder = await mkdtemp(join(tmpdir(), 'ramify-postgres-'));
  if (owner) await chown(folder, owner.uid, owner.gid);
  const options = { ...owner, cwd: folder, env: { LC_ALL: 'C' } };
  const layout = ['--username=postgres', '--auth=trust', '--encoding=UTF8', '--no-sync'];
  await promisify(execFile)(initdb, [...layout, folder], options);

  const program = join(dirname(realpathSync(initdb)), 'postgres');
  const port = await freePort();
  const all = { listen_addresses: '127.0.0.1', port, unix_socket_directories: '', fsync: 'off', ...settings };
  const flags = Object.entries(all).map(([name, value]) => `--${name}=${value}`);
  const urlOf = (name: string): string => `postgres://postgres@127.0.0.1:${port}/${name}`;
  let server: ChildProcess | undefined;
  let databases = 0;
  const abandon = (): void => void server?.kill('SIGQUIT');
  process.once('exit', abandon);

  async function start(): Promise<void> {
    const child = (server = spawn(program, ['-D', folder, ...flags], {
      ...options,
      stdio: ['ignore', 'ignore', 'pipe'],
    }));
    let log = '';
    await new Promise<void>((resolve, reject) => {
      child.once('exit', () => reject(new Error(`PostgreSQL did not start:\n${log}`)));
      child.stderr.on('data', (chunk) => {
        log = log.slice(-4000) + chunk;
        if (log.includes('ready to accept connections')) resolve();
      });
    });
  }

  async function stop(how = 'orderly'): Promise<void> {
    if (server?.kill(how === 'crash' ? 'SIGQUIT' : 'SIGINT')) await once(server, 'exit');
    server = undefined;
  }

  async function query(url: string, statement: string): Promise<Record<string, unknown>[]> {
    const sql = postgres(url, { max: 1, onnotice: () => undefined });
    return [...(await sql.unsafe(statement).finally(() => sql.end()))];
  }

  await start();
  return {
    query,
    start,
    stop,
    restart: (how) => stop(how).then(start),
    async database() {
      const name = `test_${++databases}`;
      await query(urlOf('postgres'), `create database ${name}`);
      return urlOf(name);
    },
    async close() {
      await stop('crash');
      process.off('exit', abandon);
      await rm(folder, { recursive: true, force: true });
    },
  };
}
