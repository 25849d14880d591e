import { randomBytes } from 'node:crypto';
import { Refusal } from '../../errors.ts';
import { hashOf } from '../../hash.ts';
import { newId } from '../../search/create.ts';
import { committedUsd } from '../../search/spending-cap.ts';
import type { TokenRow } from '../../store/schema.ts';
import { whole } from '../paging.ts';
import { route, type Route } from '../route.ts';
import { ListQuery, pageOf } from '../schemas/common.ts';
import { NewToken, Token, TokenRequest } from '../schemas/service.ts';
import type { Services } from '../services.ts';

export function tokenRoutes({ store }: Services): Route[] {
  async function view(row: TokenRow): Promise<Token> {
    const { id, name, role, capUsd, revoked, createdAt } = row;
    return {
      id,
      name,
      role,
      capUsd,
      committedUsd: await committedUsd(store, row),
      revoked,
      createdAt: createdAt.toISOString(),
    };
  }

  return [
    route('post', '/tokens', {
      summary: 'Create a token',
      needs: 'admin',
      body: TokenRequest,
      reply: NewToken,
      status: 201,
      async handle({ body: { name, role, capUsd = null } }) {
        // Random enough that a fast hash keeps it.
        const token = `ramify_${randomBytes(32).toString('base64url')}`;
        const row = {
          id: newId(),
          name,
          hash: hashOf(token),
          role,
          capUsd,
          deletedUsd: 0,
          revoked: false,
          createdAt: new Date(),
        };
        await store.tokens.add(row);
        return { ...(await view(row)), token };
      },
    }),
    route('get', '/tokens', {
      summary: 'List tokens, without their secrets',
      needs: 'admin',
      query: ListQuery,
      reply: pageOf(Token),
      handle: async ({ query }) => whole(await Promise.all((await store.tokens.list()).map(view)), query),
    }),
    route('delete', '/tokens/{id}', {
      summary: 'Revoke a token. Its searches go on',
      needs: 'admin',
      async handle({ params: { id } }) {
        if (!(await store.tokens.find(id)))
          throw new Refusal(`There is no token with the id "${id}". "ramify token list" shows the ids.`, 404);
        await store.tokens.revoke(id);
      },
    }),
  ];
}
