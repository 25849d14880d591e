/** Starts an agent in a sandbox, with the two ways out that it has: the gateway, and the score command. */
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { PARENT_PIPE_FD, tiedToUs } from '../../../worker/process/backend.ts';
import { type Access, seatbelt } from '../../../worker/process/confinement.ts';
import { Sandbox } from '../../../worker/process/sandbox.ts';
import { messageOf, quoted } from '../../../worker/text.ts';
import { bubblewrap } from '../bubblewrap.ts';
import { writeFiles } from './folder.ts';
import { BRIDGE, openGateway, PROXY_PORT, proxyVariables } from './gateway.ts';
import type { Reach } from './reach.ts';

const LIMITS = { memoryMb: 16_384, processes: 1024 };
const ASK_FOR_SCORE = "require('net').connect(process.argv[1]).pipe(process.stdout)";

/** The folders of one turn. */
export type Places = Record<'work' | 'home' | 'tmp' | 'sockets', string>;

export interface Launch {
  places: Places;
  reach: Reach;
  args: string[];
  env: Record<string, string>;
  /** Beside its places. */
  writable: string[];
  seconds: number;
  isSandboxed: boolean;
  shut: URL[];
  /** Ends what has been opened for it. */
  done: AbortSignal;
}

/** Writes `.ramify/score`, which prints what `score` gives. */
export async function offerScore(
  { work, sockets }: Places,
  score: () => Promise<string>,
  done: AbortSignal,
): Promise<void> {
  const path = join(sockets, 'score');
  const server: Server = createServer(async (socket) => {
    socket.on('error', () => undefined).end(`${await score().catch((error) => `No score: ${messageOf(error)}`)}\n`);
  });
  await once(server.listen({ path, signal: done }), 'listening');
  const line = [process.execPath, '-e', ASK_FOR_SCORE, path].map(quoted).join(' ');
  writeFiles(work, { '.ramify/score': `#!/bin/sh\nexec ${line}\n` }, 0o755);
}

async function confined(argv: string[], { places, reach, writable, shut, done }: Launch): Promise<string[]> {
  const access: Access = {
    hidden: reach.hidden,
    readable: [...reach.readable, places.sockets],
    writable: [places.work, places.home, places.tmp, ...writable],
    temporary: places.tmp,
    network: 'none',
  };
  const withProxy = (port: number): string[] => [
    ...['/usr/bin/env', '-u', 'NO_PROXY', '-u', 'no_proxy'],
    ...Object.entries(proxyVariables(port)).map((variable) => variable.join('=')),
    ...argv,
  ];
  if (process.platform !== 'darwin') {
    const path = join(places.sockets, 'proxy');
    await openGateway({ path, signal: done }, shut);
    return [...bubblewrap(access, places.work), process.execPath, '-e', BRIDGE, path, ...withProxy(PROXY_PORT)];
  }
  const { port } = (await openGateway({ host: '127.0.0.1', port: 0, signal: done }, shut)).address() as AddressInfo;
  const line = `exec ${withProxy(port).map(quoted).join(' ')}`;
  return tiedToUs(['/bin/sh', '-c', (await seatbelt())(line, { ...access, network: { proxyPort: port } })]);
}

export async function launch(request: Launch): Promise<Sandbox> {
  const { places, reach, args, env, seconds, isSandboxed } = request;
  const argv = ['/bin/sh', '-c', `exec ${PARENT_PIPE_FD}>&-; ${[reach.command, ...args.map(quoted)].join(' ')}`];
  const proxies = Object.entries(process.env).filter(([name]) => !isSandboxed && /^(https?|no)_proxy$/i.test(name));
  return new Sandbox({
    command: { argv: isSandboxed ? await confined(argv, request) : tiedToUs(argv) },
    env: {
      ...reach.env,
      ...(Object.fromEntries(proxies) as object),
      ...env,
      HOME: places.home,
      TMPDIR: places.tmp,
      NO_COLOR: '1',
    },
    cwd: places.work,
    limits: { ...LIMITS, seconds },
    input: 'pipe',
    channels: ['ignore', 'ignore', 'pipe'],
  });
}
