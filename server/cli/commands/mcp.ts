import type { Client } from '../../api/client.ts';
import type { Host } from '../../api/mcp/tool.ts';
import { Refusal } from '../../errors.ts';
import type { Service } from '../../main.ts';
import { withServer } from '../connect.ts';
import { interrupt, interrupted, interruption } from '../interrupt.ts';
import { serverCommand, type ClientOptions } from '../options.ts';
import { packed } from '../problem.ts';

/** Or the next session would find them running, with nothing to run them. */
async function pauseAll({ searches }: Service): Promise<void> {
  const running = searches.rows.filter(({ status }) => status === 'running');
  await Promise.all(running.map(({ id }) => searches.steer(id, (run) => run.pause())));
}

/**
 * Agents start this command in every session, so it finds or starts a server only once a tool is called. It does so
 * again if that failed, or if the server was another command's and has gone.
 */
function connection(options: ClientOptions): Host['connect'] {
  const open = (): Promise<Client> =>
    new Promise((resolve, reject) => {
      async function hold(client: Client, own?: Service): Promise<void> {
        resolve(client);
        await interrupted();
        if (own) await pauseAll(own);
      }
      // An agent works in a project, whose `.env` may name that project's own port and database.
      withServer(options, hold, { inRepository: true }).catch(reject);
    });
  let latest: Promise<Client> | undefined;
  return () =>
    (latest = latest?.then((client) => client.json('GET', '/live').then(() => client)).catch(open) ?? open());
}

async function readFolder(path: string): ReturnType<NonNullable<Host['readFolder']>> {
  const folder = await packed(path);
  if (!folder) throw new Refusal(`There is no folder ${path} in ${process.cwd()}. Give its whole path.`);
  return folder;
}

export const mcp = serverCommand('mcp')
  .description('Serve a coding agent by the Model Context Protocol, on standard input and output')
  .option('--url <url>', 'RAMIFY_URL: the server to use. By default the one on HOST and PORT, or else one of its own')
  .action(async (options: ClientOptions) => {
    // Loading the SDK would slow every other command.
    const { serveStdio } = await import('@modelcontextprotocol/server/stdio');
    const { createServer } = await import('../../api/mcp/server.ts');
    const host = { connect: connection(options), readFolder };
    const stdio = serveStdio(() => createServer(host));
    interruption().addEventListener('abort', () => void stdio.close());
    process.stdin.once('end', interrupt);
  });
