import { ensureAddon } from '../scripts/addon.js';
import { IsolateRuntime } from '../worker/isolate/runtime.ts';
import { ProcessRuntime } from '../worker/process/runtime.ts';
import { LocalScorer } from '../worker/scorer.ts';
import { messageOf } from '../worker/text.ts';
import type { Config } from './config.ts';
import { Refusal } from './errors.ts';

/** Starts the runtimes that the operator allows, and refuses to go on if one of them cannot keep programs in. */
export async function startLocalScorer({ runtimes: allowed, threads, process: options }: Config): Promise<LocalScorer> {
  if (allowed.includes('isolate')) ensureAddon();
  const runtimes = {
    ...(allowed.includes('isolate') && { isolate: new IsolateRuntime(threads) }),
    ...(allowed.includes('process') && { process: new ProcessRuntime(options) }),
  };
  const scorer = new LocalScorer(runtimes, threads);
  try {
    await Promise.all(Object.values(runtimes).map((runtime) => runtime.ready()));
  } catch (error) {
    await scorer.close();
    throw new Refusal(messageOf(error));
  }
  return scorer;
}
