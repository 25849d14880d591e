/** The one place where the parts are wired together. */
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import type { Logger } from 'pino';
import { createApp } from './api/app.ts';
import type { Services } from './api/services.ts';
import { isLoopback, readConfig, type Environment } from './config.ts';
import { LeaseQueue } from './lease-queue.ts';
import { Refusal } from './errors.ts';
import { Fleet, membersOf } from './fleet/fleet.ts';
import { Queue } from './fleet/queue.ts';
import { listen } from './listen.ts';
import { Catalog } from './models/catalog.ts';
import { readModelConfig } from './models/config.ts';
import { builtinProblems } from './problems/builtin.ts';
import { externalScorer } from './problems/external.ts';
import { ProblemRegistry } from './problems/registry.ts';
import { limitedTo, runtimeOff, startMachine } from './scoring.ts';
import { checkForSearch, SearchFactory } from './search/create.ts';
import { Searches } from './search/service.ts';
import { openDatabase } from './store/database.ts';
import { explainFault } from './store/faults.ts';
import { Store } from './store/store.ts';

export interface Service extends Services {
  url: string;
  /** Aborts once another server has taken the database over. This one can then only be closed. */
  deposed: AbortSignal;
  /** Lets calls in flight finish, stores everything, and ends every process that it started. */
  close(): Promise<void>;
}

/**
 * Starts the service. Searches that were running go on only once `searches.resumeAll` is called. Where another server
 * owns the database it refuses, or with `patience` waits as a standby until that aborts.
 */
export async function startService(environment: Environment, log: Logger, patience?: AbortSignal): Promise<Service> {
  const config = readConfig(environment);
  if (!isLoopback(config.host) && !config.token) {
    throw new Refusal(
      `HOST is ${config.host}, where others can reach the service. Set RAMIFY_TOKEN to a long random secret.`,
    );
  }

  if (!config.allowedHosts.every(isLoopback) && !config.token)
    throw new Refusal('RAMIFY_HOSTS lets others reach the service. Set RAMIFY_TOKEN to a long random secret.');

  const opened: { close(): Promise<void> }[] = [];
  const keep = <Part extends (typeof opened)[number]>(part: Part): Part => (opened.unshift(part), part);
  const shutdown = new AbortController();
  setMaxListeners(0, shutdown.signal);
  async function close(): Promise<void> {
    shutdown.abort();
    for (const part of opened.splice(0)) await part.close();
  }

  try {
    const models = readModelConfig({ file: config.modelsFile, env: environment });
    const catalog = keep(new Catalog(models, join(config.database.folder, 'models.json'), environment));
    const listener = keep(await listen(config));
    // Read while this thread would only wait for the sandbox and the database.
    const builtins = builtinProblems();
    const machine = keep(await startMachine(config));
    const onWait = (reason: string): void => {
      log.warn(`${reason} This server waits as a standby.`);
      listener.excuse('This server is a standby. Use the one that owns the database.');
    };
    const standby = patience && { signal: patience, onWait };
    const store = keep(new Store(await openDatabase(config.database, (message) => log.info(message), standby)));
    const { ownership } = store.database;
    const queue = ownership && (await Queue.open(ownership, log));
    const scorer = limitedTo(
      (runtime) => config.runtimes.includes(runtime) || Boolean(queue?.threads(runtime).length),
      queue ? keep(new Fleet(machine, queue, log)) : machine,
    );
    const external: Services['external'] = { prompts: catalog.prompts, evaluations: new LeaseQueue() };
    const problems = new ProblemRegistry(
      store,
      {
        scorerFor: ({ harness, manifest }) =>
          harness.runtime === 'external' ? externalScorer(external.evaluations, manifest.name) : scorer,
        vet(problem) {
          checkForSearch(problem);
          const { runtime } = problem.harness;
          if (runtime !== 'external' && !config.runtimes.includes(runtime)) throw runtimeOff(runtime);
        },
      },
      catalog,
    );
    const searches = new Searches(store, new SearchFactory(store, problems, catalog, external.prompts));
    const deposed = ownership?.lost ?? new AbortController().signal;
    // A server that has been deposed could not store what it waited for.
    keep({ close: () => searches.close(deposed.aborted ? 0 : config.drainSeconds * 1000) });
    const workers: Services['workers'] = () => Promise.resolve(membersOf(machine, queue));
    const services = { config, log, store, problems, searches, catalog, external, workers, closing: shutdown.signal };

    for (const note of catalog.notes) log.warn(note);
    store.journal.on('outage', (reason) => (reason ? log.error(reason) : log.info('The database is back.')));
    await problems.installBuiltins(builtins);
    listener.serve(getRequestListener(createApp(services).fetch, { overrideGlobalObjects: false }));
    return { ...services, url: listener.url, deposed, close };
  } catch (error) {
    await close();
    throw explainFault(error);
  }
}
