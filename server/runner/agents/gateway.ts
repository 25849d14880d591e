/**
 * An agent needs the network to reach its provider. But Ramify's API, which needs no token on loopback, would show it
 * the evaluator and the held-out data. So its sandbox has no network but this proxy, which keeps those ports shut.
 */
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { ListenOptions } from 'node:net';
import { isLoopback } from '../../config.ts';

/** Where the proxy stands inside a sandbox that has a loopback of its own. */
export const PROXY_PORT = 31280;

/** For `node -e`, inside such a sandbox: leads that port to a socket, and runs a command. */
export const BRIDGE = `
const [socket, program, ...args] = process.argv.slice(1);
const net = require('net');
net.createServer({ allowHalfOpen: true }, (near) => require('stream').pipeline(near, net.connect(socket), near, () => {}))
  .listen(${PROXY_PORT}, '127.0.0.1', () => require('child_process').spawn(program, args, { stdio: 'inherit' })
    .on('exit', (code, signal) => process.exit(code ?? 128 + require('os').constants.signals[signal])));`;

export function proxyVariables(port: number): Record<string, string> {
  const names = ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'];
  return { ...Object.fromEntries(names.map((name) => [name, `http://127.0.0.1:${port}`])), NODE_USE_ENV_PROXY: '1' };
}

/** A machine has many names, so a port is shut on every host, unless it is one of the web's own. */
function isShut(port: number, host: string, addresses: URL[]): boolean {
  return addresses.some((address) => {
    const isHost = address.hostname === host || (isLoopback(address.hostname) && isLoopback(host));
    const own = Number(address.port) || { 'http:': 80, 'https:': 443 }[address.protocol] || 5432;
    return port === own && (isHost || ![80, 443].includes(port));
  });
}

/** `shut` has the addresses of Ramify's server and database. */
export async function openGateway(where: ListenOptions, shut: URL[]): Promise<Server> {
  const [{ createHttpProxyServer }, { resolveParentProxy }] = await Promise.all([
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js'),
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js'),
  ]);
  const proxy = createHttpProxyServer({
    filter: (port, host) => !isShut(port, host, shut),
    parentProxy: resolveParentProxy(),
  });
  await once(proxy.listen(where), 'listening');
  return proxy;
}
