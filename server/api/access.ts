import { timingSafeEqual } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';
import { getCookie } from 'hono/cookie';
import { isLoopback, type Config } from '../config.ts';
import { Refusal } from '../errors.ts';
import { hashOf } from '../hash.ts';
import { Role } from './schemas/service.ts';
import type { Services } from './services.ts';

/** Who sent a request. */
export interface Visitor {
  role: Role | null;
  /** Of the token; null where none is needed, or for the operator's own. */
  token: { id: string; name: string } | null;
}

export type Env = { Variables: { visitor: Visitor } };

/** The least that a route asks of its caller. `leaderboard` is `viewer`, or anybody where leaderboards are public. */
export type Clearance = Role | 'leaderboard' | 'anybody';

export const COOKIE = 'ramify_token';

const NOBODY: Visitor = { role: null, token: null };
const OPERATOR: Visitor = { role: 'admin', token: null };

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

/** Who holds this secret; undefined where it was never one of ours. */
export async function holderOf(secret: string, { config, store }: Services): Promise<Visitor | undefined> {
  const hash = hashOf(secret);
  if (config.token !== undefined && timingSafeEqual(Buffer.from(hash), Buffer.from(hashOf(config.token))))
    return OPERATOR;
  const token = await store.tokens.byHash(hash);
  return token && (token.revoked ? NOBODY : { role: token.role, token });
}

/** With no RAMIFY_TOKEN, whoever can reach loopback is the operator, and needs none. */
export async function identify(context: Context, services: Services): Promise<Visitor> {
  const bearer = /^Bearer +(.+)$/i.exec(context.req.header('authorization') ?? '')?.[1];
  // A mistyped token must not gain the operator's rights, and so escape its cap.
  if (bearer !== undefined) return (await holderOf(bearer, services)) ?? NOBODY;
  const cookie = getCookie(context, COOKIE);
  // Browsers send a cookie to every port of a host, so an unknown one may be meant for another server.
  const signedIn = cookie === undefined ? undefined : await holderOf(cookie, services);
  return signedIn ?? (services.config.token === undefined ? OPERATOR : NOBODY);
}

export function hasRole({ role }: Visitor, least: Role): boolean {
  return role !== null && Role.options.indexOf(role) >= Role.options.indexOf(least);
}

export function requires(needs: Clearance, services: Services): MiddlewareHandler<Env> {
  const isOpen = needs === 'anybody' || (needs === 'leaderboard' && services.config.publicLeaderboards);
  const least = Role.safeParse(needs).data ?? 'viewer';
  const advice =
    services.config.token === undefined
      ? 'This token is unknown or has been revoked. This server needs none: leave it out, or unset RAMIFY_TOKEN.'
      : 'This needs a valid token. Send it as "Authorization: Bearer TOKEN", or set RAMIFY_TOKEN for the command line.';
  return async (context, next) => {
    const visitor = await identify(context, services);
    context.set('visitor', visitor);
    if (isOpen) return next();
    if (!visitor.role) throw new Refusal(advice, 401);
    if (!hasRole(visitor, least)) {
      throw new Refusal(
        `This needs the role ${least}, and the token has the role ${visitor.role}. Ask an admin for another.`,
        403,
      );
    }
    return next();
  };
}
