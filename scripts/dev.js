/** Runs the service from source and restarts it when that changes, behind Vite's server, which reloads the browser app. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, relative } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { createServer } from 'vite';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const SOURCES = ['server', 'worker', 'problems'].map((folder) => join(ROOT, folder));
const COMMAND = [
  '--import',
  import.meta.resolve('@oxc-node/core/register'),
  join(ROOT, 'server/cli/ramify.ts'),
  'serve',
];
/** Saving several files is one change. */
const SETTLE_MS = 200;

// Vite's proxy reads the port from here too, so the two agree whatever `.env` says.
process.env.PORT ||= '4300';
process.env.RAMIFY_DRAIN_SECONDS ||= '1';

/** @returns {() => Promise<unknown>} Stops it, and waits until it has let go of its port and its database. */
function startService() {
  const child = spawn(process.execPath, COMMAND, { stdio: 'inherit' });
  const ended = once(child, 'exit');
  child.on('exit', (code) => code && console.error('The service has ended. It starts again at the next change.'));
  return () => (child.kill(), ended);
}

const vite = await createServer({ configFile: join(ROOT, 'vite.config.ts'), clearScreen: false });
await vite.listen();
vite.printUrls();

let stopService = startService();
let isRestarting = false;
let isClosing = false;

vite.watcher.add(SOURCES).on('all', async (_event, path) => {
  if (isRestarting || path.includes('__pycache__') || !SOURCES.some((folder) => path.startsWith(folder))) return;
  isRestarting = true;
  console.log(`${relative(ROOT, path)} changed. Restarting the service.`);
  await Promise.all([stopService(), delay(SETTLE_MS)]);
  if (!isClosing) stopService = startService();
  isRestarting = false;
});

// Vite ends the process at SIGTERM, which would leave the service behind.
process.removeAllListeners('SIGTERM');
await Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
isClosing = true;
await Promise.all([stopService(), vite.close()]);
