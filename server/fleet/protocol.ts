/** What a server and its workers agree on. */
import { Logger as QueueLogger, runMigrations, type RunnerOptions } from 'graphile-worker';
import type { Logger } from 'pino';
import type postgres from 'postgres';
import type { Job, Result, RuntimeName } from '../../worker/job.ts';
import { VERSION } from '../version.ts';

export const HEARTBEAT_MS = 2000;
/** A worker that is silent for this long is taken for dead, and its jobs are sent again. */
export const SILENCE_MS = 12_000;

/** Notified when `job_results` has a new row. */
export const RESULTS_CHANNEL = 'ramify_results';
export const TIMED_FLAG = 'timed';

/** Work in flight is sent again when it is lost, so no write of it needs to wait for the disk. */
export const DISPOSABLE = { synchronous_commit: 'off' };

/** A job as it is queued, with its harness named by the hash of its description in `job_files`. */
export interface Order extends Omit<Job, 'harness'> {
  id: string;
  harness: string;
}

/** `fault` says why the worker itself is broken. */
export type Answer = { result: Result } | { fault: string };

/** The release is part of it, so that one search is never scored by two. */
export function taskName(runtime: RuntimeName): string {
  return `score-${runtime}-${VERSION}`;
}

/** Graphile Worker brings a driver of its own, which must read the address as ours does. */
export function queueOptions(url: string, log: Logger): Pick<RunnerOptions, 'connectionString' | 'schema' | 'logger'> {
  const [address, ...given] = url.split('?');
  const query = new URLSearchParams(['application_name=ramify%20queue&uselibpqcompat=true', ...given].join('&'));
  // `installQueue` says why its schema comes first.
  const own = '-c synchronous_commit=off -c search_path=ramify_queue,pg_catalog';
  query.set('options', [...query.getAll('options'), own].join(' '));
  return {
    connectionString: `${address}?${query.toString().replaceAll('+', '%20')}`,
    schema: 'ramify_queue',
    // It reports every job, and every retry in an outage that we report once.
    logger: new QueueLogger(() => (_level, message) => log.debug(message)),
  };
}

/**
 * Graphile Worker announces its migrations to the whole database, and every worker that hears shuts down, whichever
 * schema it works on. So its own connections get a `pg_notify` that does nothing. Jobs are added through ours.
 */
export async function installQueue(sql: postgres.Sql, url: string, log: Logger): Promise<void> {
  await sql.unsafe(`
    create schema if not exists ramify_queue;
    create or replace function ramify_queue.pg_notify(text, text) returns void language sql as ''`);
  await runMigrations({ ...queueOptions(url, log), maxPoolSize: 2 });
}

export async function isQueueInstalled(sql: postgres.Sql): Promise<boolean> {
  const [queue] = await sql`select to_regclass('ramify_queue.jobs') is not null as found`;
  return queue?.found === true;
}
