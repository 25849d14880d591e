/** Searches through the built server, with every candidate sandboxed and stored. */
import { setTimeout as delay } from 'node:timers/promises';
import { Random } from '../../server/random.ts';
import { until } from '../support/service.ts';
import { watch, type Run } from './footprint.ts';
import { PROBLEM, type Instance } from './instance.ts';
import { DESCRIPTION, TYPESCRIPT, type Load } from './workload.ts';

const REQUESTS_PER_ROUTE = 300;
/** Until the replies come at their new pace. */
const SETTLING_MS = 2000;

/** Resolves once the search has scored all its candidates. Given an id, it takes that search further. */
export async function search(
  { client, model, pids }: Instance,
  { candidates, inFlight, replyMs }: Load,
  earlier?: string,
): Promise<Run & { id: string }> {
  Object.assign(model, { replyMs, arrivals: [] });
  const budget = { candidates: candidates + (earlier ? (await client.search(earlier)).usage.candidates : 0) };
  // The strategy `islands`, by a request that release 0.1.0 takes too, with every step given to the model.
  const request = { problem: PROBLEM, settings: { modelShare: 1 }, concurrency: inFlight, budget };
  const { id } = await (earlier ? client.resume(earlier, budget) : client.start(request));
  async function finish(): Promise<void> {
    while ((await client.search(id)).status === 'running') await delay(model.arrivals.length < candidates ? 500 : 25);
  }
  const run = await watch(pids, model.arrivals, candidates, finish());
  const { counts, reason } = await client.search(id);
  if (counts.scored !== budget.candidates + 1 || model.arrivals.length !== candidates) {
    throw new Error(`The search did other work than was meant: ${JSON.stringify(counts)}. ${reason}`);
  }
  return { ...run, id };
}

/** Every candidate returns an artifact of its own, and carries its parent's. */
export async function artifactMegabytes(instance: Instance): Promise<number> {
  const before = await instance.tableMegabytes();
  const { client, model } = instance;
  model.replyMs = 0;
  const evaluator = `export function evaluate(program) {
    const value = program.run();
    return { score: value, artifact: Array.from({ length: 26_500 }, (_, index) => Math.sin(value + index)) };
  }`;
  const manifest = JSON.stringify({ name: 'artifacts', description: DESCRIPTION });
  await client.submit({ files: { 'problem.json': manifest, 'seed.ts': TYPESCRIPT.seed, 'evaluate.ts': evaluator } });
  const settings = { modelShare: 1, warmStart: true };
  const { id } = await client.start({ problem: 'artifacts', settings, budget: { candidates: 150 } });
  while ((await client.search(id)).status === 'running') await delay(500);
  return (await instance.tableMegabytes()) - before;
}

/** Gives the slowest route's 99th percentile, while a long search runs. */
export async function apiMilliseconds({ client, model }: Instance, id: string, replyMs: number): Promise<number> {
  model.replyMs = replyMs;
  const { usage } = await client.search(id);
  await delay(SETTLING_MS);
  const random = new Random('requests');
  const anyCandidate = (): string => `${id}-${random.below(usage.candidates)}`;
  const routes = [
    () => client.json('GET', `/searches/${id}/candidates`, { query: { after: anyCandidate() } }),
    () => client.leaderboard(PROBLEM),
    () => client.candidate(anyCandidate()),
  ];
  const percentiles = [];
  for (const ask of routes) {
    const times = [];
    while (times.length < REQUESTS_PER_ROUTE) {
      const started = performance.now();
      await ask();
      times.push(performance.now() - started);
    }
    percentiles.push(times.sort((a, b) => a - b)[Math.ceil(0.99 * times.length) - 1]!);
  }
  const { status, reason } = await client.search(id);
  if (status !== 'running') throw new Error(`The search is ${status}, so the server was not busy. ${reason}`);
  return Math.max(...percentiles);
}

/** Starts a server that was killed under a running search, and times the way to the next request of the model. */
export async function resumeSeconds(instance: Instance): Promise<number> {
  // Requests of a server that has just been killed may still arrive.
  await delay(200);
  instance.model.arrivals = [];
  const started = performance.now();
  await instance.start();
  return ((await until(() => instance.model.arrivals[0])) - started) / 1000;
}
