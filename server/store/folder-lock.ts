import { once } from 'node:events';
import { realpath, rm } from 'node:fs/promises';
import { connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../../worker/text.ts';
import { makeDataFolder } from '../data-folder.ts';
import { Refusal } from '../errors.ts';
import { hashOf } from '../hash.ts';

/** The longest path of a Unix socket that every system takes. */
const SOCKET_PATH_BYTES = 100;

/** Inside the folder where it fits, so that containers which share the folder share the lock. */
async function lockAddress(folder: string): Promise<string> {
  const path = await realpath(folder);
  if (process.platform === 'win32') return `\\\\.\\pipe\\ramify-${hashOf(path)}`;
  const inside = join(path, 'lock');
  return Buffer.byteLength(inside) <= SOCKET_PATH_BYTES ? inside : join(tmpdir(), `ramify-${hashOf(path)}`);
}

/** What the holder says of itself, or undefined when nobody is listening. */
async function holderOf(address: string): Promise<string | undefined> {
  const socket = connect(address);
  try {
    await once(socket, 'connect');
  } catch {
    return undefined;
  }
  const said = await once(socket, 'data', { signal: AbortSignal.timeout(2000) }).catch(() => ['another process']);
  socket.destroy();
  return String(said[0]);
}

async function listen(address: string): Promise<Server> {
  const server = createServer((socket) => socket.on('error', () => undefined).end(`process ${process.pid}`));
  await once(server.listen(address), 'listening');
  return server.unref();
}

/**
 * Two processes in one PGlite folder silently lose each other's rows. The lock is a listening socket: the system
 * releases it however its holder ends, so it can neither go stale nor be mistaken for a reused process id.
 */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  try {
    makeDataFolder(folder);
    const address = await lockAddress(folder);
    const server = await listen(address).catch(async () => {
      const holder = await holderOf(address);
      if (holder) throw new Error(`it is in use by ${holder}`);
      await rm(address, { force: true });
      return listen(address);
    });
    return () => new Promise((resolve) => server.close(() => resolve()));
  } catch (error) {
    throw new Refusal(
      `Cannot take the data folder ${folder}: ${messageOf(error)}. Free it, or set RAMIFY_DATA to another folder.`,
      409,
    );
  }
}
