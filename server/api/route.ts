import { createRoute, type RouteConfig } from '@hono/zod-openapi';
import type { Context, Handler } from 'hono';
import { z } from 'zod';
import { validate } from '../validate.ts';
import type { Clearance, Env, Visitor } from './access.ts';
import { parseJson, readBody } from './body.ts';
import { API_ROOT } from './http.ts';
import { ErrorBody } from './schemas/common.ts';

type ParamsOf<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamsOf<Rest> : never;
export type Content = NonNullable<NonNullable<RouteConfig['request']>['body']>['content'];

interface Definition<Path, Query, Body, Reply> {
  summary: string;
  needs: Clearance;
  query?: z.ZodObject & z.ZodType<Query>;
  headers?: z.ZodObject;
  body?: z.ZodType<Body>;
  /** A body that the handler reads, and limits, itself. */
  takes?: Content;
  /** A schema for JSON, or the media types of a response that the handler makes itself. With neither: 204. */
  reply?: z.ZodType<Reply> | string | string[];
  /** By default 200. */
  status?: 201;
  /** Further successful responses. */
  also?: RouteConfig['responses'];
  handle(input: {
    params: Record<ParamsOf<Path>, string>;
    query: Query;
    body: Body;
    visitor: Visitor;
    context: Context<Env>;
  }): Promise<NoInfer<Reply> | Response> | NoInfer<Reply> | Response;
}

export interface Route {
  config: RouteConfig & { 'x-needs': Clearance; getRoutingPath(): string };
  handler: Handler<Env>;
}

export const json = (schema: z.ZodType): Content => ({ 'application/json': { schema } });
export const binary = (...types: string[]): Content =>
  Object.fromEntries(types.map((type) => [type, { schema: { type: 'string', format: 'binary' } }]));

export const IDEMPOTENCY = z.object({
  'Idempotency-Key': z
    .string()
    .optional()
    .describe('A retry with the same key gets the same reply, and starts nothing'),
});

/** Who pays for what a request starts, and the key that makes it safe to send twice. */
export function payerOf({ req, var: { visitor } }: Context<Env>): { owner: string | null; idempotencyKey?: string } {
  return { owner: visitor.token?.id ?? null, idempotencyKey: req.header('idempotency-key') || undefined };
}

/** One definition gives a route its validation, its access rule and its place in the OpenAPI document. */
export function route<Path extends `/${string}`, Query = object, Body = object, Reply = void>(
  method: 'get' | 'post' | 'delete',
  path: Path,
  definition: Definition<Path, Query, Body, Reply>,
): Route {
  const { summary, needs, query, headers, body, takes = body && json(body), reply, status = 200, also } = definition;
  const params = z.object(Object.fromEntries(path.match(/(?<=\{)\w+/g)?.map((name) => [name, z.string()]) ?? []));
  const content = reply instanceof z.ZodType ? json(reply) : reply && binary(...[reply].flat());
  const config = createRoute({
    method,
    path: API_ROOT + path,
    // What generated clients name the method: `POST /searches/{id}/pause` is `postSearchesByIdPause`.
    operationId: method + path.replaceAll('{', 'by/').replace(/\W+(\w?)/g, (_, first: string) => first.toUpperCase()),
    summary,
    tags: path.split('/').slice(1, 2),
    'x-needs': needs,
    security: needs === 'anybody' ? [] : [{ token: [] }],
    request: { params, query, headers, body: takes && { content: takes, required: !body?.safeParse({}).success } },
    responses: {
      ...(content ? { [status]: { description: 'Done', content } } : { 204: { description: 'Done' } }),
      ...also,
      default: {
        description: 'What went wrong, and what to do',
        content: { 'application/problem+json': { schema: ErrorBody } },
      },
    },
  });
  // The validators of `app.openapi` would answer 415 to `curl -d`, which calls its JSON a form.
  const handler: Handler<Env> = async (context) => {
    const { req } = context;
    const result = await definition.handle({
      params: req.param() as Record<ParamsOf<Path>, string>,
      query: validate(query ?? z.any(), req.query(), 'query') as Query,
      body: (body && validate(body, parseJson(await readBody(req)), 'request')) as Body,
      visitor: context.var.visitor,
      context,
    });
    if (result instanceof Response) return result;
    return result === undefined ? context.body(null, 204) : context.json(result as object, status);
  };
  return { config, handler };
}
