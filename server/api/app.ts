import { STATUS_CODES } from 'node:http';
import { OpenAPIHono } from '@hono/zod-openapi';
import type { MiddlewareHandler } from 'hono';
import { compress } from 'hono/compress';
import { Refusal } from '../errors.ts';
import { VERSION } from '../version.ts';
import { requires, sameOrigin, type Env } from './access.ts';
import { API_ROOT } from './http.ts';
import { limitRate } from './limits.ts';
import { mcpEndpoint } from './mcp/endpoint.ts';
import { Metrics } from './metrics.ts';
import { pages } from './pages.ts';
import { backupRoutes } from './routes/backup.ts';
import { candidateRoutes } from './routes/candidates.ts';
import { comparisonRoutes } from './routes/comparisons.ts';
import { eventRoutes } from './routes/events.ts';
import { externalRoutes } from './routes/external.ts';
import { formulaRoutes } from './routes/formulas.ts';
import { historyRoutes } from './routes/history.ts';
import { modelRoutes } from './routes/models.ts';
import { problemRoutes } from './routes/problems.ts';
import { searchRoutes } from './routes/searches.ts';
import { serviceRoutes } from './routes/service.ts';
import { sessionRoutes } from './routes/session.ts';
import { steeringRoutes } from './routes/steering.ts';
import { tokenRoutes } from './routes/tokens.ts';
import type { ErrorBody } from './schemas/common.ts';
import type { Services } from './services.ts';

const ROUTES = [
  problemRoutes,
  formulaRoutes,
  searchRoutes,
  steeringRoutes,
  historyRoutes,
  candidateRoutes,
  eventRoutes,
  comparisonRoutes,
  externalRoutes,
  modelRoutes,
  serviceRoutes,
  backupRoutes,
  sessionRoutes,
  tokenRoutes,
];

const INFO = {
  title: 'Ramify',
  version: VERSION,
  description: 'Evolutionary program search. On loopback no token is needed. `x-needs` is the least role for a route.',
};

/** Where load balancers and scrapers look for them. */
const AT_THE_ROOT_TOO = ['/health', '/live', '/metrics'];

/** Styles may be inline because the editor sets them; scripts may not. */
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; " +
  "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

const safeHeaders: MiddlewareHandler = async (context, next) => {
  await next();
  const { headers } = context.res;
  if (!headers.has('content-security-policy')) headers.set('content-security-policy', POLICY);
  headers.set('x-content-type-options', 'nosniff');
  headers.set('referrer-policy', 'same-origin');
};

function errorResponse(status: number, detail: string): Response {
  const body: ErrorBody = { type: 'about:blank', title: STATUS_CODES[status] ?? 'Error', status, detail };
  const headers = {
    'content-type': 'application/problem+json',
    ...(status === 401 && { 'www-authenticate': 'Bearer' }),
    ...((status === 429 || status === 503) && { 'retry-after': '1' }),
  };
  return new Response(JSON.stringify(body), { status, headers });
}

export function createApp(services: Services): OpenAPIHono<Env> {
  const app = new OpenAPIHono<Env>();
  const metrics = new Metrics(services);
  const routes = [...ROUTES.flatMap((group) => group(services)), metrics.route];
  app.use(safeHeaders, metrics.observe, sameOrigin(services.config), limitRate(services.config.requestsPerSecond));
  // A long search's graph is megabytes of digits, which the browser waits for.
  app.get(`${API_ROOT}/searches/:id/graph`, compress());
  for (const { config, handler } of routes) {
    const aliases = AT_THE_ROOT_TOO.filter((path) => API_ROOT + path === config.path);
    app.on(config.method, [config.getRoutingPath(), ...aliases], requires(config['x-needs'], services), handler);
    app.openAPIRegistry.registerPath(config);
  }
  app.openAPIRegistry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' });
  let document: object | undefined;
  app.get(`${API_ROOT}/openapi.json`, (context) =>
    context.json((document ??= app.getOpenAPI31Document({ openapi: '3.1.0', info: INFO }))),
  );
  app.all('/mcp', requires('viewer', services), mcpEndpoint(app));
  app.route('/', pages());
  app.notFound(({ req }) =>
    errorResponse(404, `There is nothing at ${req.method} ${req.path}. The API is under ${API_ROOT}.`),
  );
  app.onError((error, { req }) => {
    if (error instanceof Refusal) return errorResponse(error.status, error.message);
    const outage = services.store.outageBehind(error);
    if (outage) return errorResponse(503, outage);
    if (!req.raw.signal.aborted)
      services.log.error({ err: error, method: req.method, path: req.path }, 'A request failed');
    return errorResponse(500, "Ramify could not answer. The server's log has the cause.");
  });
  return app;
}
