/** What a server and its workers agree on. */
import { Logger as QueueLogger } from 'graphile-worker';
import type { Logger } from 'pino';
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
export function queueOptions(url: string, log: Logger): { connectionString: string; logger: QueueLogger } {
  const own = `application_name=ramify%20queue&uselibpqcompat=true&options=-c%20synchronous_commit%3Doff`;
  const [address, ...given] = url.split('?');
  return {
    connectionString: `${address}?${[own, ...given].join('&')}`,
    // It reports every job, and every retry in an outage that we report once.
    logger: new QueueLogger(() => (_level, message) => log.debug(message)),
  };
}
