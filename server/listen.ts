import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { addressOf, type Config } from './config.ts';
import { Refusal } from './errors.ts';

export interface Listener {
  url: string;
  /** Until this is called, every request is told to come back later. */
  serve(handler: RequestListener): void;
  /** Changes the reason that those requests are given. */
  excuse(detail: string): void;
  close(): Promise<void>;
}

/** Alive, but not ready. */
function unavailable(detail: string): RequestListener {
  const body = JSON.stringify({ type: 'about:blank', title: 'Service Unavailable', status: 503, detail });
  const page = `<!doctype html><html lang="en"><meta charset="utf-8"><meta http-equiv="refresh" content="1">
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<title>Ramify</title><link rel="icon" href="data:,">
<main style="margin: 30vh 1em; font-family: system-ui; text-align: center">${detail} This page reloads by itself.</main>`;
  return ({ url = '', headers }, response) => {
    const [type, text] = headers.accept?.includes('text/html')
      ? ['text/html', page]
      : ['application/problem+json', body];
    if (/^(\/api\/v1)?\/live(\?|$)/.test(url)) response.writeHead(204).end();
    else response.writeHead(503, { 'content-type': type, 'retry-after': '1' }).end(text);
  };
}

/** Takes the port before anything slow is done, so that a port in use is reported at once. */
export async function listen({ host, port }: Pick<Config, 'host' | 'port'>): Promise<Listener> {
  let handler = unavailable('Ramify is starting. Try again in a moment.');
  // Longer than clients and proxies keep a connection, so that none is closed under a request.
  const server = createServer({ keepAliveTimeout: 75_000 }, (request, response) => handler(request, response));
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'EADDRINUSE')
      throw new Refusal(`Port ${port} is in use. End what holds it, or set PORT to another.`, 409);
    throw new Refusal(
      `Cannot listen on ${host}:${port} (${error.code}). Set HOST to an address of this machine, and PORT above 1023.`,
    );
  });
  return {
    url: addressOf(host, (server.address() as AddressInfo).port),
    serve: (next) => void (handler = next),
    excuse: (detail) => void (handler = unavailable(detail)),
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
