import { deleteCookie, setCookie } from 'hono/cookie';
import { z } from 'zod';
import { Refusal } from '../../errors.ts';
import { strict } from '../../validate.ts';
import { COOKIE, holderOf, type Visitor } from '../access.ts';
import { route, type Route } from '../route.ts';
import { Session } from '../schemas/service.ts';
import type { Services } from '../services.ts';

const COOKIE_SECONDS = 90 * 86_400;

export function sessionRoutes(services: Services): Route[] {
  const session = ({ role, token }: Visitor): Session => ({
    role,
    name: token?.name ?? (role && services.config.token !== undefined ? 'operator' : null),
    publicLeaderboards: services.config.publicLeaderboards,
  });
  return [
    route('get', '/session', {
      summary: 'Say who the caller is',
      needs: 'anybody',
      reply: Session,
      handle: ({ visitor }) => session(visitor),
    }),
    route('post', '/session', {
      summary: 'Sign a browser in, with a cookie that scripts cannot read',
      needs: 'anybody',
      body: strict({ token: z.string().trim().max(1000) }),
      reply: Session,
      async handle({ body: { token }, context }) {
        const visitor = await holderOf(token, services);
        if (!visitor?.role)
          throw new Refusal('This token is unknown or has been revoked. Ask an admin for a new one.', 401);
        const secure = context.req.header('origin')?.startsWith('https:');
        setCookie(context, COOKIE, token, {
          httpOnly: true,
          sameSite: 'Strict',
          path: '/',
          maxAge: COOKIE_SECONDS,
          secure,
        });
        return session(visitor);
      },
    }),
    route('delete', '/session', {
      summary: 'Sign a browser out',
      needs: 'anybody',
      handle: ({ context }) => void deleteCookie(context, COOKIE, { path: '/' }),
    }),
  ];
}
