/** Serves the built app with one made-up search of any length. Nothing in it was scored; it is there to be drawn. */
import { serve } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { CandidateSummary, Graph } from '../../server/api/types.ts';
import { Random } from '../../server/random.ts';
import { builtApp } from '../support/browser.ts';

const ID = 'generated';
const NAMES = ['scored', 'error', 'edit', 'crossover'];
const createdAt = new Date().toISOString();

/** Children of recent good parents, a tenth of them failures and a fifth of them crossovers. */
class Generated {
  readonly candidates: CandidateSummary[] = [];
  readonly champions: number[] = [];
  readonly #random = new Random(1);

  add(): CandidateSummary {
    const number = this.candidates.length;
    const parents = number === 0 ? [] : this.#random.chance(0.2) ? [this.#parent(), this.#parent()] : [this.#parent()];
    const change = 0.01 * (0.12 - this.#random.next() ** 2);
    const score = number === 0 ? 1 : this.#random.chance(0.1) ? null : (parents[0]!.score ?? 1) + change;
    const champion = score !== null && score > (this.best?.score ?? 0);
    const candidate: CandidateSummary = {
      ...{ id: `${ID}-${number}`, number, score, champion, createdAt, island: number % 4, measurements: 1 },
      ...{ interval: null, testScore: null, model: null, idea: null, error: null },
      status: score === null ? 'error' : 'scored',
      operator: parents.length > 1 ? 'crossover' : 'edit',
      parents: parents.map(({ id }) => id),
      spent: { candidates: number, evaluations: number, tokens: 0, usd: 0, seconds: number / 100 },
    };
    this.candidates.push(candidate);
    if (champion) this.champions.push(number);
    return candidate;
  }

  get best(): CandidateSummary | undefined {
    return this.candidates[this.champions.at(-1) ?? -1];
  }

  parentOf({ parents }: CandidateSummary, which = 0): number {
    return Number(parents[which]?.slice(ID.length + 1) ?? -1);
  }

  get graph(): Graph {
    const column = <Value>(read: (candidate: CandidateSummary) => Value): Value[] => this.candidates.map(read);
    return {
      sequence: this.candidates.length,
      names: NAMES,
      number: column(({ number }) => number),
      parent: column((candidate) => this.parentOf(candidate)),
      secondParent: column((candidate) => this.parentOf(candidate, 1)),
      status: column(({ status }) => NAMES.indexOf(status)),
      operator: column(({ operator }) => NAMES.indexOf(operator)),
      island: column(({ island }) => island),
      score: column(({ score }) => score),
      seconds: column(({ spent }) => spent.seconds),
      tokens: column(() => 0),
      usd: column(() => 0),
      champions: this.champions,
    };
  }

  get search(): object {
    const last = this.candidates.at(-1)!;
    return {
      ...{ id: ID, label: 'A generated search', problem: ID, version: 1, direction: 'maximize', status: 'running' },
      ...{ strategy: 'none', models: [], budget: { candidates: 1e6 }, seedScore: 1, best: this.best, createdAt },
      counts: { scored: this.candidates.length },
      usage: { ...last.spent, calls: 0, estimatedCalls: 0 },
    };
  }

  #parent(): CandidateSummary {
    const { length } = this.candidates;
    const entrants = [0, 0, 0].map(() => this.candidates[length - 1 - this.#random.below(Math.min(length, 3000))]!);
    return entrants.reduce((a, b) => ((b.score ?? 0) > (a.score ?? 0) ? b : a));
  }
}

export interface StandIn {
  url: string;
  /** The page of the search. */
  path: string;
  /** Adds a candidate, and tells the page. */
  add(): void;
  close(): void;
}

export async function startStandIn(candidates: number): Promise<StandIn> {
  const generated = new Generated();
  while (generated.candidates.length < candidates) generated.add();
  const graph = JSON.stringify(generated.graph);
  let tell = (_event: string, _candidate: CandidateSummary): unknown => undefined;

  const api = new Hono()
    .get('/session', (c) => c.json({ role: 'admin', name: null, publicLeaderboards: false }))
    .get('/problems/:name', (c) => c.json({ records: [], direction: 'maximize', manifest: {} }))
    .get('/searches/:id', (c) => c.json(generated.search))
    .get('/searches/:id/graph', (c) => c.body(graph))
    .get('/searches/:id/insights', (c) => c.json({ errors: [], excluded: [], guidance: null }))
    .get('/candidates/:id/ancestry', (c) => {
      const items = [generated.best!];
      while (items[0]!.parents.length > 0) items.unshift(generated.candidates[generated.parentOf(items[0]!)]!);
      return c.json({ items, next: null });
    })
    .get('/events', (c) =>
      streamSSE(c, async (stream) => {
        while (!stream.aborted) {
          await stream.writeSSE({ event: 'search', data: JSON.stringify(generated.search) });
          await stream.sleep(500);
        }
      }),
    )
    .get('/searches/:id/events', (c) =>
      streamSSE(c, async (stream) => {
        tell = (event, candidate) =>
          stream.writeSSE({ event, id: `${candidate.number + 1}`, data: JSON.stringify(candidate) });
        await new Promise<void>((resolve) => stream.onAbort(resolve));
      }),
    );
  const app = new Hono()
    .route('/api/v1', api)
    .use(serveStatic({ root: builtApp }))
    .use(serveStatic({ root: builtApp, path: 'index.html' }));
  const server = serve({ fetch: app.fetch, port: 0, hostname: '127.0.0.1' }) as Server;
  await once(server, 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    path: `/searches/${ID}`,
    add() {
      const candidate = generated.add();
      tell('candidate', candidate);
      if (candidate.champion) tell('champion', candidate);
    },
    close: () => server.close().closeAllConnections(),
  };
}
