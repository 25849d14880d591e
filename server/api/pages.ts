import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { compress } from 'hono/compress';
import { assetUrl } from '../../worker/launch.ts';
import { Refusal } from '../errors.ts';
import { API_ROOT } from './http.ts';

const DOCS = `${API_ROOT}/docs`;

const DOCS_PAGE = `<!doctype html>
<html lang="en">
<title>Ramify API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="${DOCS}/swagger-ui.css">
<div id="docs"></div>
<script src="${DOCS}/swagger-ui-bundle.js"></script>
<script src="${DOCS}/start.js"></script>
</html>`;

const DOCS_SCRIPT = `SwaggerUIBundle({ url: '${API_ROOT}/openapi.json', dom_id: '#docs', validatorUrl: null });`;

/** The browser app and the API's docs. Nothing in them loads from another host. */
export function pages(): Hono {
  const app = new Hono();
  const swagger = dirname(createRequire(import.meta.url).resolve('swagger-ui-dist/package.json'));
  app.get(DOCS, (context) => context.html(DOCS_PAGE));
  app.get(`${DOCS}/start.js`, (context) => context.body(DOCS_SCRIPT, 200, { 'content-type': 'text/javascript' }));
  for (const file of ['swagger-ui.css', 'swagger-ui-bundle.js'])
    app.get(`${DOCS}/${file}`, compress(), serveStatic({ path: join(swagger, file) }));
  app.all('/api/*', ({ req }) => {
    throw new Refusal(`There is no route ${req.method} ${req.path}. ${DOCS} lists them.`, 404);
  });

  const root = fileURLToPath(assetUrl('dist/web'));
  if (!existsSync(root))
    return app.get('*', (context) => context.text('The browser app is not built. Run "npm run build".', 503));
  app.get('*', compress(), async (context, next) => {
    await next();
    // The names of built assets hold their hashes.
    const isFixed = context.req.path.startsWith('/assets/') && context.res.ok;
    context.header('cache-control', isFixed ? 'public, max-age=31536000, immutable' : 'no-cache');
  });
  app.get('*', serveStatic({ root }));
  app.get('/assets/*', (context) => context.notFound());
  // Every view has an address of its own.
  return app.get('*', serveStatic({ path: join(root, 'index.html') }));
}
