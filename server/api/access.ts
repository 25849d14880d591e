import { timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { getCookie } from 'hono/cookie';
import { isLoopback, type Config } from '../config.ts';
import { Refusal } from '../errors.ts';
import { hashOf } from '../hash.ts';
import type { Clearance, Env, Visitor } from './route.ts';
import { Role } from './schemas/service.ts';
import type { Services } from './services.ts';

export const COOKIE = 'ramify_token';

const NOBODY: Visitor = { role: null, token: null };

/**
 * The service runs code and spends a key, so no page from elsewhere may use it: neither by a cross-site request, nor
 * under a name that has been pointed at loopback.
 */
export function sameOrigin({ host: bound, allowedHosts }: Config): MiddlewareHandler {
  return async ({ req }, next) => {
    const { host, hostname } = new URL(req.url);
    if (isLoopback(bound) && !isLoopback(hostname) && !allowedHosts.includes(hostname)) {
      throw new Refusal(
        `This server does not answer to the name "${hostname}". Use localhost, or list the name in RAMIFY_HOSTS.`,
        403,
      );
    }
    const origin = req.header('origin');
    const from = origin !== undefined && URL.canParse(origin) ? new URL(origin) : undefined;
    const isOurs = from && (from.host === host || allowedHosts.includes(from.hostname));
    const isEmbedded = req.header('sec-fetch-site') === 'cross-site' && req.header('sec-fetch-mode') !== 'navigate';
    if ((origin !== undefined && !isOurs) || isEmbedded)
      throw new Refusal("Pages from other origins cannot use this server. Open Ramify's own address.", 403);
    await next();
  };
}

/** Who holds this secret. With no RAMIFY_TOKEN, whoever can reach loopback is the operator, and needs none. */
export async function identify(secret: string | undefined, { config, store }: Services): Promise<Visitor> {
  const hash = hashOf(secret ?? '');
  const isOperator =
    config.token === undefined
      ? secret === undefined
      : timingSafeEqual(Buffer.from(hash), Buffer.from(hashOf(config.token)));
  if (isOperator) return { role: 'admin', token: null };
  const token = secret === undefined ? undefined : await store.tokens.byHash(hash);
  if (token) return token.revoked ? NOBODY : { role: token.role, token };
  // Browsers send a cookie to every port of a host, so it may be meant for another server.
  return config.token === undefined ? { role: 'admin', token: null } : NOBODY;
}

export function requires(needs: Clearance, services: Services): MiddlewareHandler<Env> {
  const isOpen = needs === 'anybody' || (needs === 'leaderboard' && services.config.publicLeaderboards);
  const least = Role.safeParse(needs).data ?? 'viewer';
  return async (context, next) => {
    const bearer = /^Bearer +(.+)$/i.exec(context.req.header('authorization') ?? '')?.[1];
    const visitor = await identify(bearer ?? getCookie(context, COOKIE), services);
    context.set('visitor', visitor);
    if (isOpen) return next();
    if (!visitor.role) throw new Refusal('This needs a valid token. Send it as "Authorization: Bearer TOKEN".', 401);
    if (Role.options.indexOf(visitor.role) < Role.options.indexOf(least)) {
      throw new Refusal(
        `This needs the role ${least}, and the token has the role ${visitor.role}. Ask an admin for another.`,
        403,
      );
    }
    return next();
  };
}
