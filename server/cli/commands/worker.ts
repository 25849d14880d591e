import { Command } from 'commander';
import { readConfig, readEnvironment } from '../../config.ts';
import { Refusal } from '../../errors.ts';
import { createLog } from '../../log.ts';
import { interruption } from '../interrupt.ts';
import { flagsOf, type ClientOptions } from '../options.ts';
import { report } from '../output.ts';

export const worker = new Command('worker')
  .description('Score programs for the server that owns a PostgreSQL database')
  .option('--database-url <url>', 'DATABASE_URL')
  .option('--runtimes <names>', 'RAMIFY_RUNTIMES')
  .option('--threads <count>', 'RAMIFY_THREADS')
  .option('--json', 'announce itself as JSON')
  .action(async (options: ClientOptions & { threads?: string }) => {
    const config = readConfig(readEnvironment({ ...flagsOf(options), RAMIFY_THREADS: options.threads }));
    const { url, tls } = config.database;
    if (!url) throw new Refusal("A worker takes its jobs from PostgreSQL. Set DATABASE_URL to the server's database.");
    if (config.threads === 0 || config.runtimes.length === 0)
      throw new Refusal('This worker could score nothing. Set RAMIFY_THREADS above 0, and name some RAMIFY_RUNTIMES.');
    const [{ startMachine }, { Worker }, { settleTls }] = await Promise.all([
      import('../../scoring.ts'),
      import('../../fleet/worker.ts'),
      import('../../store/tls.ts'),
    ]);
    const address = await settleTls(url, tls);
    const machine = await startMachine(config);
    const { runtimes, capacity: threads } = machine;
    const member = new Worker(address, machine, createLog(config.logLevel));
    const announce = (): void =>
      report(options, { id: member.id, runtimes, threads }, [
        `The worker ${member.id} takes jobs. Runtimes: ${runtimes.join(', ')}. Threads: ${threads}.`,
      ]);
    await member.run(interruption(), config.drainSeconds * 1000, announce).finally(() => machine.close());
  });
