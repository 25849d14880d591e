import { once } from 'node:events';
import { Client } from '../../api/client.ts';
import { readConfig, readEnvironment } from '../../config.ts';
import { exampleRequest } from '../../example.ts';
import { createLog } from '../../log.ts';
import type { Service } from '../../main.ts';
import { addRecordings } from '../../recordings.ts';
import { withAgents } from '../agents.ts';
import { interruption } from '../interrupt.ts';
import { agentFlag, flagsOf, noSandbox, serverCommand, type ServerOptions } from '../options.ts';

async function startExample({ store, searches, problems, url }: Service): Promise<void> {
  if ((await store.searches.list({ limit: 1 })).length > 0) return;
  const recordings = await addRecordings(store, problems);
  const id = await searches.start(await exampleRequest(problems));
  console.log(`An example search runs for a minute, with no model and at no cost: ${url}/searches/${id}`);
  for (const recorded of recordings)
    console.log(`A recording of a search with a real model: ${url}/searches/${recorded}`);
}

function logStatuses({ store, log }: Service): void {
  const logged = new Map<string, string>();
  store.journal.on('committed', ({ id: search, status, reason, fault }) => {
    if (logged.get(search) !== status)
      log[fault ? 'warn' : 'info']({ search, status, reason }, `A search is ${status}`);
    logged.set(search, status);
  });
}

/** Until it is interrupted, or deposed. */
async function attend(service: Service, interrupt: AbortSignal): Promise<void> {
  const { config, log, catalog, searches, problems, closing, deposed, url } = service;
  logStatuses(service);
  await searches.resumeAll((search, error) => log.error({ err: error, search }, 'A search could not be resumed'));
  console.log(`Ramify is running at ${url}`);
  const models = catalog.models.map(({ name }) => name).join(', ');
  console.log(models ? `Models: ${models}` : `No model is in use. Add one at ${url}/models`);
  if (config.demo) await startExample(service);
  problems
    .scoreSeeds(closing)
    .catch((error: unknown) => closing.aborted || log.warn({ err: error }, 'A seed could not be scored'));
  await Promise.race([interrupt, deposed].map((signal) => signal.aborted || once(signal, 'abort')));
  if (deposed.aborted) log.error('Another server has taken the database over, so this one has stopped writing.');
}

export const serve = serverCommand('serve')
  .description('Serve the API and the browser app')
  .addOption(agentFlag())
  .addOption(noSandbox())
  .action(async (options: ServerOptions) => {
    const environment = readEnvironment(flagsOf(options));
    const log = createLog(readConfig(environment).logLevel);
    const { startService } = await import('../../main.ts');
    const interrupt = interruption();
    // A server that is deposed starts afresh, as a standby.
    while (!interrupt.aborted) {
      const service = await startService(environment, log, interrupt).catch((error: unknown) =>
        interrupt.aborted ? undefined : Promise.reject(error),
      );
      try {
        if (service && !interrupt.aborted) {
          const plan = { environment, isOwnServer: true, sandbox: options.sandbox };
          await withAgents(new Client(service.url, service.config.token), plan, () => attend(service, interrupt));
        }
      } finally {
        await service?.close();
      }
      if (service?.store.journal.outage && !service.deposed.aborted) {
        log.error('The server has ended while the database was away. Replies that arrived since then are lost.');
        process.exitCode = 1;
      }
    }
  });
