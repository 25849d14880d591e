import { OpenAPIHono, type RouteConfig } from '@hono/zod-openapi';
import { z } from 'zod';
import { VERSION } from '../version.ts';
import type { Route } from './route.ts';
import { ErrorBody } from './schemas/common.ts';
import { Upload } from './schemas/problems.ts';

export const API_ROOT = '/api/v1';

const BINARY = { schema: { type: 'string', format: 'binary' } } as const;

const UPLOAD = {
  'application/json': { schema: Upload },
  'multipart/form-data': { schema: { type: 'object', additionalProperties: BINARY.schema } },
  'application/zip': BINARY,
  'application/gzip': BINARY,
} as const;

/** What generated clients name the method: `POST /searches/{id}/pause` is `postSearchesByIdPause`. */
function operationId({ method, path }: Route): string {
  const words = path.replaceAll('{', 'by/').match(/\w+/g) ?? [];
  return method + words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('');
}

function describe(route: Route): RouteConfig {
  const { method, path, summary, needs, query, headers = {}, body, upload, takes, reply, status, also = {} } = route;
  const names = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => name);
  const replies =
    reply instanceof z.ZodType
      ? { 'application/json': { schema: reply } }
      : reply && Object.fromEntries([reply].flat().map((type) => [type, BINARY]));
  const content = upload ? UPLOAD : takes ? { [takes]: BINARY } : body && { 'application/json': { schema: body } };
  const further = Object.entries(also).map(([code, description]) => [
    code,
    { description, content: code === '204' ? undefined : replies },
  ]);
  return {
    method,
    path: API_ROOT + path,
    operationId: operationId(route),
    summary,
    tags: [path.split('/')[1] ?? ''],
    'x-needs': needs,
    security: needs === 'anybody' ? [] : [{ token: [] }],
    request: {
      params: z.object(Object.fromEntries(names.map((name) => [name, z.string()]))),
      query,
      headers: Object.entries(headers).map(([name, description]) =>
        z
          .string()
          .optional()
          .meta({ param: { name, in: 'header' }, description }),
      ),
      body: content && { content, required: upload ?? !body?.safeParse({}).success },
    },
    responses: {
      [reply ? (status ?? 200) : 204]: { description: 'Done', content: replies || undefined },
      ...Object.fromEntries(further),
      default: {
        description: 'What went wrong, and what to do',
        content: { 'application/problem+json': { schema: ErrorBody } },
      },
    },
  };
}

export function openApiDocument(routes: Route[]): object {
  const described = new OpenAPIHono();
  const registry = described.openAPIRegistry;
  registry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' });
  for (const route of routes) registry.registerPath(describe(route));
  const info = {
    title: 'Ramify',
    version: VERSION,
    description:
      'Evolutionary program search. On loopback no token is needed. `x-needs` is the least role for a route.',
  };
  return described.getOpenAPI31Document({ openapi: '3.1.0', info });
}
