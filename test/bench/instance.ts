/** The built server as a process of its own, on an empty database, with the benchmarks' problem. */
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client } from '../../server/api/client.ts';
import { startEmbedded } from '../../server/store/embedded.ts';
import { startPostgres, type Postgres } from '../support/postgres.ts';
import { scratchFolder, until } from '../support/service.ts';
import { cpuMilliseconds } from './footprint.ts';
import { DESCRIPTION, TYPESCRIPT, type ConstantChanger } from './workload.ts';

export const BACK_ENDS = ['embedded', 'postgres'] as const;
export type BackEnd = (typeof BACK_ENDS)[number];

export const PROBLEM = 'constant';

const THIS_CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const TABLE_BYTES = 'select sum(pg_total_relation_size(relid)) as bytes from pg_stat_user_tables';

export class Instance {
  client!: Client;
  #server!: ChildProcess;

  private constructor(
    readonly model: ConstantChanger,
    private readonly checkout: string,
    private readonly folder: string,
    private readonly database?: { postgres: Postgres; url: string; pid: number },
  ) {}

  static async create(backEnd: BackEnd, model: ConstantChanger, checkout = THIS_CHECKOUT): Promise<Instance> {
    const instance = new Instance(
      model,
      checkout,
      await scratchFolder(),
      backEnd === 'postgres' ? await durable() : undefined,
    );
    await instance.start();
    const { client } = instance;
    const manifest = JSON.stringify({ name: PROBLEM, description: DESCRIPTION });
    await client.submit({
      files: { 'problem.json': manifest, 'seed.ts': TYPESCRIPT.seed, 'evaluate.ts': TYPESCRIPT.evaluator },
    });
    // A first start scores the gallery's seeds, which is no part of a search.
    await until(async () => {
      const before = cpuMilliseconds(instance.pids);
      await delay(1000);
      return cpuMilliseconds(instance.pids) - before < 50;
    });
    return instance;
  }

  /** The server's, and PostgreSQL's where it is in use. */
  get pids(): number[] {
    return [this.#server.pid!, ...(this.database ? [this.database.pid] : [])];
  }

  async start(): Promise<void> {
    const settings = { PORT: '0', RAMIFY_MODEL: 'scripted', OPENAI_BASE_URL: this.model.url, RAMIFY_LOG: 'warn' };
    const server = (this.#server = spawn(
      process.execPath,
      [join(this.checkout, 'dist/server/cli/ramify.js'), 'serve'],
      {
        cwd: this.folder,
        env: { ...settings, RAMIFY_DATA: this.folder, DATABASE_URL: this.database?.url },
        stdio: ['ignore', 'pipe', 'inherit'],
      },
    ));
    for await (const line of createInterface(server.stdout)) {
      const [, url] = /running at (\S+)/.exec(line) ?? [];
      if (url) return void (this.client = new Client(url));
    }
    throw new Error('The server did not start.');
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    if (this.#server.kill(signal)) await once(this.#server, 'exit');
  }

  /** Tables and their indexes. Stops the server meanwhile, since the embedded database has room for one owner. */
  async tableMegabytes(): Promise<number> {
    await this.stop();
    const embedded = this.database ? undefined : await startEmbedded(this.folder, () => undefined);
    const [row] = await (embedded?.sql.unsafe(TABLE_BYTES) ??
      this.database!.postgres.query(this.database!.url, TABLE_BYTES));
    await embedded?.close();
    await this.start();
    return Number(row!.bytes) / 2 ** 20;
  }

  async close(): Promise<void> {
    await this.stop();
    await this.database?.postgres.close();
    await rm(this.folder, { recursive: true });
  }
}

async function durable(): Promise<{ postgres: Postgres; url: string; pid: number }> {
  const postgres = await startPostgres({ fsync: 'on' });
  const url = await postgres.database();
  const [row] = await postgres.query(url, "select pg_read_file('postmaster.pid') as text");
  return { postgres, url, pid: Number.parseInt(String(row!.text)) };
}
