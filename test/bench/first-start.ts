/** How long a newcomer waits for the example search to gain 1% on its seed. `--busy` adds that many spinning processes. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Client } from '../../server/api/client.ts';
import { dataFolder } from '../support/service.ts';

const { values: options } = parseArgs({
  options: { starts: { type: 'string', default: '10' }, busy: { type: 'string', default: '0' } },
});

/** From the example's creation. */
async function secondsToGain(output: Readable): Promise<number> {
  for await (const line of createInterface(output)) {
    const [, url, id] = /^An example .* (\S+)\/searches\/(\S+)$/.exec(line) ?? [];
    if (!url || !id) continue;
    const client = new Client(url);
    for (; ; await delay(200)) {
      const { best, seedScore, status, createdAt } = await client.search(id);
      if (best && seedScore && best.score < 0.99 * seedScore) return (Date.now() - Date.parse(createdAt)) / 1000;
      if (status !== 'running') return Infinity;
    }
  }
  throw new Error('The server started no example.');
}

const spinners = Array.from({ length: Number(options.busy) }, () => spawn(process.execPath, ['-e', 'for (;;);']));
try {
  for (let start = 0; start < Number(options.starts); start++) {
    const data = await dataFolder();
    const server = spawn(process.execPath, [join(import.meta.dirname, '../../scripts/ramify.js'), 'serve'], {
      cwd: data,
      env: { PATH: process.env.PATH, PORT: '0', RAMIFY_DATA: data, RAMIFY_DEMO: '1' },
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const ended = once(server, 'exit');
    const seconds = await secondsToGain(server.stdout).finally(() => server.kill());
    console.log(`${seconds.toFixed(1)} s, at a load of ${loadavg()[0]!.toFixed(1)}`);
    await ended;
    await rm(data, { recursive: true });
  }
} finally {
  for (const spinner of spinners) spinner.kill();
}
