import { setTimeout as delay } from 'node:timers/promises';
import { ApiError, Client } from '../api/client.ts';
import { addressOf, readConfig, readEnvironment, type Environment } from '../config.ts';
import { createLog } from '../log.ts';
import type { Service } from '../main.ts';
import { flagsOf, type ClientOptions } from './options.ts';
import { say } from './output.ts';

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

async function startOwn(environment: Environment): Promise<Service> {
  // Loaded only now: a command that finds a server needs none of this.
  const { startService } = await import('../main.ts');
  return startService(environment, createLog(readConfig(environment).logLevel, true));
}

/** Runs a command against the running server, or else against one that lives as long as the command. */
export async function withServer(
  options: ClientOptions,
  work: (client: Client, isOwn: boolean) => Promise<void>,
): Promise<void> {
  const environment = readEnvironment(flagsOf(options));
  const { host, port, token } = readConfig(environment);
  if (environment.RAMIFY_URL) return work(new Client(environment.RAMIFY_URL, token), false);
  const usual = new Client(addressOf(host, port), token);
  const found = port === 0 ? 'nothing' : await probe(usual);
  if (found === 'ramify') {
    const { data, databaseUrl, config, runtimes, model } = options;
    if (data ?? databaseUrl ?? config ?? runtimes ?? model)
      say(`The server at ${usual.url} keeps its own settings. Give another --port to use yours.`);
    return work(usual, false);
  }
  const service = await startOwn(found === 'other' ? { ...environment, PORT: '0' } : environment);
  try {
    await work(new Client(service.url, token), true);
  } finally {
    await service.close();
  }
}
