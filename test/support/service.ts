import { cp, mkdtemp, rename, rm } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '../../server/api/client.ts';
import { createLog } from '../../server/log.ts';
import { startService as start } from '../../server/main.ts';
import { startEmbedded } from '../../server/store/embedded.ts';

export function scratchFolder() {
  return mkdtemp(join(tmpdir(), 'ramify-test-'));
}

/** A data folder whose embedded database exists and is empty. Making one is slow, so each is a copy of the first. */
export async function dataFolder() {
  const blank = join(import.meta.dirname, '../../node_modules/.cache/ramify-blank-database');
  if (!existsSync(blank)) {
    const draft = `${blank}-${process.pid}`;
    await (await startEmbedded(draft, () => {})).close();
    await rename(draft, blank).catch(() => rm(draft, { recursive: true }));
  }
  const folder = await scratchFolder();
  await cp(blank, folder, { recursive: true });
  return folder;
}

/** Polls until `read` gives something truthy, and returns that. */
export async function until(read) {
  for (;;) {
    const value = await read();
    if (value) return value;
    await delay(25);
  }
}

/** Plain HTTP against a server. `get`, `post` and `remove` take paths under /api/v1, and give `{ status, headers, body }`. */
export function httpTo(url, token = undefined) {
  async function send(method, path, body = undefined, headers = {}) {
    const isRaw = body instanceof Uint8Array || body instanceof FormData || typeof body === 'string';
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      body: isRaw ? body : JSON.stringify(body),
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
    });
    const isJson = /^application\/(problem\+)?json(;|$)/.test(response.headers.get('content-type') ?? '');
    return {
      status: response.status,
      headers: response.headers,
      body: await (isJson ? response.json() : response.text()),
    };
  }
  const client = new Client(url, token);
  const ended = (id) => until(() => client.search(id).then((search) => search.status !== 'running' && search));
  return {
    url,
    client,
    send,
    get: (path, headers = {}) => send('GET', path, undefined, headers),
    post: (path, body = undefined, headers = {}) => send('POST', path, body, headers),
    remove: (path) => send('DELETE', path),
    /** The search, once it is no longer running. */
    ended,
    /** Starts a search, and waits until it is no longer running. */
    search: async (request) => ended((await client.start(request)).id),
    /** Every item of a list. */
    async all(path) {
      const items = [];
      for await (const item of client.all(path)) items.push(item);
      return items;
    },
  };
}

/** The real service in this process, on a free port. It reads only the settings given, never the machine's. */
export async function startService(environment = {}) {
  const own = environment.RAMIFY_DATA || environment.DATABASE_URL ? undefined : await dataFolder();
  const settings = { PORT: '0', RAMIFY_THREADS: '2', RAMIFY_DRAIN_SECONDS: '2', RAMIFY_DATA: own, ...environment };
  const service = await start(settings, createLog('error'));
  await service.searches.resumeAll((_, error) => console.error(error));
  return {
    ...httpTo(service.url, environment.RAMIFY_TOKEN),
    /** Its parts, for tests that must look behind the API. */
    inside: service,
    async close() {
      await service.close();
      if (own) await rm(own, { recursive: true, force: true });
    },
  };
}

/** The settings that point the default model at a scripted server. */
export function usingModel(server) {
  return { RAMIFY_MODEL: 'scripted', OPENAI_BASE_URL: server.url, OPENAI_API_KEY: 'sk-test-0123456789abcdefghij' };
}
