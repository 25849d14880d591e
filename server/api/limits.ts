import { getConnInfo } from '@hono/node-server/conninfo';
import type { MiddlewareHandler } from 'hono';
import { LRUCache } from 'lru-cache';
import { Refusal } from '../errors.ts';

const MEGABYTE = 2 ** 20;

export const API_LIMITS = {
  /** Of a problem's folder, as it is sent. */
  uploadBytes: 192 * MEGABYTE,
  /** Of any other request. */
  bodyBytes: 32 * MEGABYTE,
  /** Of arrays and objects in a JSON body. */
  jsonDepth: 64,
  streams: 500,
};

/** Counts each address's requests, a second at a time. */
export function limitRate(perSecond: number): MiddlewareHandler {
  const windows = new LRUCache<string, { count: number }>({ max: 10_000, ttl: 1000 });
  return (context, next) => {
    const address = getConnInfo(context).remote.address ?? '';
    const window = windows.get(address) ?? { count: 0 };
    if (window.count++ === 0) windows.set(address, window);
    if (window.count <= perSecond) return next();
    throw new Refusal(
      `This address is past the limit of ${perSecond} requests a second. Slow down, or raise RAMIFY_RATE.`,
      429,
    );
  };
}
