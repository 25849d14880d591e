import type { MiddlewareHandler } from 'hono';
import { routePath } from 'hono/route';
import { collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { sum } from '../../worker/statistics.ts';
import type { SearchRow } from '../store/schema.ts';
import { route, type Route } from './route.ts';
import type { Services } from './services.ts';

type Readings = (searches: SearchRow[]) => [label: string, value: number][];

/** Read from the database, so they survive a restart. They fall when a search is deleted, so they are gauges. */
const TOTALS: Record<string, { help: string; label: string; read: Readings }> = {
  searches: { help: 'Searches', label: 'status', read: (all) => all.map(({ status }) => [status, 1]) },
  faults: {
    help: 'Searches that a fault has paused or ended',
    label: 'status',
    read: (all) => all.map(({ status, fault }) => [status, Number(fault)]),
  },
  candidates: {
    help: 'Candidates',
    label: 'status',
    read: (all) => all.flatMap(({ counts }) => Object.entries(counts)),
  },
  calls: { help: 'Requests to models', label: 'model', read: perModel('calls') },
  tokens: { help: 'Tokens in and out', label: 'model', read: perModel('tokens') },
  usd: { help: 'Dollars spent on models that have a price', label: 'model', read: perModel('usd') },
};

function perModel(field: 'calls' | 'tokens' | 'usd'): Readings {
  return (all) => all.flatMap(({ usage }) => usage.models).map((account) => [account.name, account[field] ?? 0]);
}

/** What Prometheus scrapes, and the log of requests. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #requests = new Histogram({
    name: 'ramify_request_seconds',
    help: 'Time to answer an HTTP request',
    labelNames: ['method', 'route', 'status'],
    registers: [this.#registry],
  });
  #isScraped = false;

  constructor(private readonly services: Services) {}

  readonly observe: MiddlewareHandler = async (context, next) => {
    const end = this.#requests.startTimer();
    await next();
    const labels = { method: context.req.method, route: routePath(context), status: context.res.status };
    this.services.log.debug({ ...labels, seconds: end(labels) }, 'Answered a request');
  };

  readonly route: Route = route('get', '/metrics', {
    summary: 'Metrics for Prometheus',
    needs: 'viewer',
    reply: 'text/plain',
    handle: async ({ context }) => {
      // Watching the process has a cost, which only a service that is scraped should pay.
      if (!this.#isScraped) collectDefaultMetrics({ register: this.#registry });
      this.#isScraped = true;
      const all = Registry.merge([this.#registry, await this.#snapshot()]);
      return context.body(await all.metrics(), 200, { 'content-type': all.contentType });
    },
  });

  async #snapshot(): Promise<Registry> {
    const { store, workers } = this.services;
    const registry = new Registry();
    const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
      new Gauge({ name: `ramify_${name}`, help, labelNames, registers: [registry] });
    gauge('database_up', 'Whether the database takes writes').set(Number(store.outage === null));
    if (store.outage) return registry;
    const searches = (await store.searches.list()).map(({ search }) => search);
    for (const [name, { help, label, read }] of Object.entries(TOTALS)) {
      const total = gauge(name, help, label);
      for (const [value, amount] of read(searches)) total.inc({ [label]: value }, amount);
    }
    const machines = await workers();
    gauge('threads', 'Threads that can score programs').set(sum(machines.map(({ threads }) => threads)));
    gauge('threads_busy', 'Threads that are scoring').set(sum(machines.map(({ busy }) => busy)));
    return registry;
  }
}
