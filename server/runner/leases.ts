/** Takes work from a server under leases, one piece at a time. What the work is, it leaves to its caller. */
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { ApiError, type Client } from '../api/client.ts';
import type { PromptLeaseRequest } from '../api/types.ts';

/** Short, and renewed while the work lasts: what a killed runner held is soon offered again. */
const LEASE_SECONDS = 20;
const RENEWAL_MS = 2000;
const RETRY_MS = 1000;

/** A lease in hand. */
export interface Held {
  /** Of its routes. */
  path: string;
  /** Aborts once the work is no longer wanted, or the runner is stopped. */
  over: AbortSignal;
  /** What the work has come to so far. It is sent with each renewal at which it has changed. */
  progress?: () => object;
}

export interface Duty<Work> {
  kind: 'evaluations' | 'prompts';
  wanted: Omit<PromptLeaseRequest, 'seconds' | 'wait'> & { version?: number };
  /** Gives the body of the answer. A rejection gives the work back, and ends the service. */
  perform(work: Work, held: Held): Promise<object>;
}

/** Sends a request until the server takes it, and once even after `stop`: an answer may have been paid for. */
async function persistently<Value>(send: () => Promise<Value>, stop: AbortSignal): Promise<Value | undefined> {
  do {
    try {
      return await send();
    } catch (error) {
      if (stop.aborted) break;
      if (!(error instanceof ApiError)) throw error;
      // Another runner has answered first, or the search has ended.
      if (error.status === 409) break;
      if (![0, 429, 502, 503, 504].includes(error.status)) throw error;
      await delay(RETRY_MS, undefined, { signal: stop }).catch(() => undefined);
    }
  } while (!stop.aborted);
  return undefined;
}

/** Resolves once `stop` has aborted, and the work in hand has been answered or given back. */
export async function serveLeases<Work extends { lease: string }>(
  client: Client,
  duty: Duty<Work>,
  stop: AbortSignal,
): Promise<void> {
  const route = `/external/${duty.kind}`;
  const body = { ...duty.wanted, seconds: LEASE_SECONDS, wait: 30 };
  while (!stop.aborted) {
    const work = await persistently(() => client.json<Work | null>('POST', route, { body, signal: stop }), stop);
    if (!work) continue;
    const path = `${route}/${encodeURIComponent(work.lease)}`;
    const [lost, sent] = [new AbortController(), { progress: {} as object | undefined }];
    const held: Held = { path, over: AbortSignal.any([stop, lost.signal]) };
    const renew = async (seconds: number): Promise<void> => {
      const latest = held.progress?.();
      const progress = isDeepStrictEqual(latest, sent.progress) ? undefined : latest;
      await client.json('POST', `${path}/renew`, { body: { seconds, progress } }).then(
        () => (sent.progress = latest),
        (error: unknown) => error instanceof ApiError && error.status === 409 && lost.abort(),
      );
    };
    const renewing = setInterval(renew, RENEWAL_MS, LEASE_SECONDS);
    try {
      const answer = await duty.perform(work, held).finally(() => clearInterval(renewing));
      await persistently(() => client.json('POST', path, { body: answer }), stop);
    } catch (error) {
      await renew(0);
      if (!stop.aborted) throw error;
    }
  }
}
