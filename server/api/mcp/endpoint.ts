import type { Handler, Hono } from 'hono';
import type { Response } from 'undici';
import type { Env } from '../access.ts';
import { Client } from '../client.ts';

/** `/mcp`. Its tools call the app's own routes as the caller would: with its credentials, and from its address. */
export function mcpEndpoint(app: Pick<Hono<Env>, 'request'>): Handler<Env> {
  return async ({ req, env }) => {
    const credentials = Object.entries(req.header()).filter(([name]) => name === 'authorization' || name === 'cookie');
    const client = new Client(new URL(req.url).origin, undefined, async (address, init) => {
      const headers = { ...(init.headers as Record<string, string>), ...Object.fromEntries(credentials) };
      return (await app.request(address, { ...(init as RequestInit), headers }, env)) as unknown as Response;
    });
    // Loaded only now: most servers never need the SDK.
    const { answer } = await import('./server.ts');
    return answer(req.raw, client);
  };
}
