import { on, once } from 'node:events';
import { chmod } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';

/**
 * A socket in a folder that only one evaluator sees. The evaluator connects, and we hand the connection to a new
 * sandbox: the one way to join two sandboxes when the first is already running.
 */
export class Listener {
  readonly #server = createServer({ pauseOnConnect: true });
  readonly #arrivals = on(this.#server, 'connection');
  #latest: Socket | undefined;
  #opened: Promise<void> | undefined;

  constructor(private readonly folder: string) {
    this.#server.maxConnections = 1;
    this.#server.on('connection', (socket) => (this.#latest = socket));
  }

  /** Most evaluators never need it, so it opens on request. */
  open(): Promise<void> {
    const path = join(this.folder, 'socket');
    return (this.#opened ??= once(this.#server.listen(path), 'listening').then(() => chmod(path, 0o666)));
  }

  /** The next connection, which the caller must destroy. Undefined once the listener is closed. */
  async next(): Promise<Socket | undefined> {
    const { value } = await this.#arrivals.next();
    return (value as [Socket] | undefined)?.[0];
  }

  async close(): Promise<void> {
    await this.#arrivals.return?.();
    await Promise.allSettled([this.#opened]);
    this.#server.close();
    this.#latest?.destroy();
  }
}
