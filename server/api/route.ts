import type { Context } from 'hono';
import { z } from 'zod';
import { validate } from '../validate.ts';
import { parseJson, readBody } from './body.ts';
import type { Role } from './schemas/service.ts';

/** Who sent a request. */
export interface Visitor {
  role: Role | null;
  /** Of the token; null where none is needed, or for the operator's own. */
  token: { id: string; name: string } | null;
}

export type Env = { Variables: { visitor: Visitor } };

/** The least that a route asks of its caller. `leaderboard` is `viewer`, or anybody where leaderboards are public. */
export type Clearance = Role | 'leaderboard' | 'anybody';

type ParamsOf<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamsOf<Rest> : never;

interface Definition<Path, Query, Body, Reply> {
  summary: string;
  needs: Clearance;
  query?: z.ZodObject & z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** It takes a problem's folder in any of the forms that `readUpload` reads. */
  upload?: boolean;
  /** The media type of a body that the handler reads, and limits, itself. */
  takes?: string;
  /** The headers that it reads, and what they mean. */
  headers?: Record<string, string>;
  /** A schema for JSON, or the media types of a response that the handler makes itself. With neither: 204. */
  reply?: z.ZodType<Reply> | string | string[];
  /** By default 200. */
  status?: 201;
  /** Further successful statuses, and what they mean. */
  also?: Record<number, string>;
  handle(input: {
    params: Record<ParamsOf<Path>, string>;
    query: Query;
    body: Body;
    visitor: Visitor;
    context: Context<Env>;
  }): Promise<NoInfer<Reply> | Response> | NoInfer<Reply> | Response;
}

export interface Route extends Omit<Definition<string, unknown, unknown, unknown>, 'handle'> {
  method: 'get' | 'post' | 'delete';
  path: string;
  serve(context: Context<Env>): Promise<Response>;
}

export const IDEMPOTENCY = { 'Idempotency-Key': 'A retry with the same key gets the same reply, and starts nothing' };

/** Who pays for what a request starts, and the key that makes it safe to send twice. */
export function payerOf({ req, var: { visitor } }: Context<Env>): { owner: string | null; idempotencyKey?: string } {
  return { owner: visitor.token?.id ?? null, idempotencyKey: req.header('idempotency-key') || undefined };
}

/** One definition gives a route its validation, its access rule and its place in the OpenAPI document. */
export function route<Path extends `/${string}`, Query = object, Body = object, Reply = void>(
  method: Route['method'],
  path: Path,
  { handle, ...definition }: Definition<Path, Query, Body, Reply>,
): Route {
  async function serve(context: Context<Env>): Promise<Response> {
    const { req } = context;
    const query = validate(definition.query ?? z.any(), req.query(), 'query') as Query;
    const body = (definition.body && validate(definition.body, parseJson(await readBody(req)), 'request')) as Body;
    const params = req.param() as Record<ParamsOf<Path>, string>;
    const reply = await handle({ params, query, body, visitor: context.var.visitor, context });
    if (reply instanceof Response) return reply;
    return reply === undefined ? context.body(null, 204) : context.json(reply as object, definition.status ?? 200);
  }
  return { ...definition, method, path, serve };
}
