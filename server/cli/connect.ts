import { existsSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { ApiError, Client } from '../api/client.ts';
import { addressOf, readConfig, readEnvironment, type Environment } from '../config.ts';
import { Refusal } from '../errors.ts';
import { createLog } from '../log.ts';
import type { Service } from '../main.ts';
import { withAgents } from './agents.ts';
import { interruption } from './interrupt.ts';
import { flagsOf, type ClientOptions } from './options.ts';
import { say } from './output.ts';

/** Time for another command to fetch its result before the server goes. */
const FAREWELL_MS = 3000;

/** What is at an address. A server that is still starting is waited for. */
async function probe(client: Client): Promise<'ramify' | 'nothing' | 'other'> {
  for (let tries = 0; ; tries++) {
    const health = client.json<{ service?: string }>('GET', '/health').catch((error: unknown) => error);
    const answer = await Promise.race([health, delay(10_000, 'silence', { ref: false })]);
    if (!(answer instanceof ApiError))
      return (answer as { service?: string } | null)?.service === 'ramify' ? 'ramify' : 'other';
    if (answer.status === 0) return answer.message.includes('ECONNREFUSED') ? 'nothing' : 'other';
    if (!answer.message.startsWith('Ramify is starting')) return answer.status === 503 ? 'ramify' : 'other';
    if (tries === 0) say(`Waiting for the server at ${client.url} to start.`);
    await delay(500);
  }
}

/** The server that the user has named. Where it fails or is absent, the first request says how. */
async function clientAt(url: string, token: string | undefined): Promise<Client> {
  const client = new Client(url.includes('://') ? url : `http://${url}`, token);
  if ((await probe(client)) !== 'other') return client;
  const { service } = await client.json<{ service?: string }>('GET', '/health');
  if (service === 'ramify') return client;
  throw new Refusal(`${client.url} does not answer as Ramify does. Check the address.`);
}

async function startOwn(environment: Environment): Promise<Service> {
  // Loaded only now: a command that finds a server needs none of this.
  const { startService } = await import('../main.ts');
  return startService(environment, createLog(readConfig(environment).logLevel, true));
}

/** Another command, or a browser, may have found this server and started a search on it. */
async function waitForGuests({ searches }: Service, since: Date): Promise<void> {
  const isBusy = (): boolean => searches.rows.some((row) => row.status === 'running' && row.createdAt >= since);
  if (!isBusy() || interruption().aborted) return;
  say("Another search runs on this command's server, which stays until that ends. Ctrl-C leaves it for a resume.");
  while (isBusy() && !interruption().aborted) await delay(250);
  await delay(FAREWELL_MS);
}

/** `own` is the server, where it is this command's. */
type Work = (client: Client, own?: Service) => Promise<void>;

interface Circumstances {
  /** What a new server with a new database would lack. */
  needs?: 'history' | 'server';
  inRepository?: boolean;
  /** Where the problem lies. */
  folder?: string;
  /** The command sees to its agents itself. */
  withoutAgents?: boolean;
}

/** Runs a command against the running server, or else against one that lives as long as the command. */
export async function withServer(
  options: ClientOptions,
  work: Work,
  { needs, inRepository, folder, withoutAgents }: Circumstances = {},
): Promise<void> {
  const environment = readEnvironment(flagsOf(options), { inRepository });
  const { host, port, token, database } = readConfig(environment);
  const { RAMIFY_URL: url } = environment;
  const plan = { environment, sandbox: options.sandbox, folder };
  const visit = (client: Client): Promise<void> =>
    withoutAgents ? work(client) : withAgents(client, { ...plan, isOwnServer: false }, () => work(client));
  if (url) return visit(await clientAt(url, token));
  const usual = addressOf(host, port);
  // Without the token, since anything may hold the port.
  const found = port === 0 ? 'nothing' : await probe(new Client(usual));
  if (found === 'ramify') {
    const { data, databaseUrl, config, runtimes, model } = options;
    if (data ?? databaseUrl ?? config ?? runtimes ?? model)
      say(`The server at ${usual} keeps its own settings. Give another --port to use yours.`);
    return visit(new Client(usual, token));
  }
  if (needs === 'server') throw new Refusal(`No server is running at ${usual}. Give its address with --url.`);
  if (needs === 'history' && !database.url && !existsSync(database.folder)) {
    throw new Refusal(
      `No server is running, and there is no data folder ${database.folder}. Go to where the search ran, or give --data or --url.`,
    );
  }
  const since = new Date();
  const service = await startOwn(found === 'other' ? { ...environment, PORT: '0' } : environment);
  try {
    const client = new Client(service.url, token);
    await withAgents(client, { ...plan, isOwnServer: true }, () =>
      work(client, service).then(() => waitForGuests(service, since)),
    );
  } finally {
    await service.close();
  }
}

/** For a command about earlier searches, which a new database could not serve. */
export function withHistory(options: ClientOptions, work: Work): Promise<void> {
  return withServer(options, work, { needs: 'history' });
}

/** Undefined where the server has no such thing. */
export function unlessAbsent<Value>(reply: Promise<Value>): Promise<Value | undefined> {
  return reply.catch((error: unknown) =>
    error instanceof ApiError && error.status === 404 ? undefined : Promise.reject(error),
  );
}
