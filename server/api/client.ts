import { Agent, fetch, type Response } from 'undici';
import type * as Api from './types.ts';

export type * from './types.ts';

type Query = Record<string, string | number | undefined>;

export interface RequestOptions {
  query?: Query;
  /** Bytes are sent as they are, and anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
}

export interface Download {
  name: string;
  bytes: Uint8Array;
}

/** The server refused a request, or could not be reached (status 0). */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** Scoring one program can take longer than the five minutes that fetch would wait. */
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

const at = (strings: TemplateStringsArray, ...names: string[]): string =>
  String.raw(strings, ...names.map(encodeURIComponent));

/** A typed client of Ramify's HTTP API. `json` and `request` reach the routes that have no method here. */
export class Client {
  readonly url: string;

  constructor(
    url = 'http://127.0.0.1:4300',
    private readonly token?: string,
  ) {
    this.url = url.replace(/\/+$/, '');
  }

  /** Rejects with an `ApiError` unless the status is a success. */
  async request(method: string, path: string, { query = {}, body, headers }: RequestOptions = {}): Promise<Response> {
    const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
      value === undefined ? [] : [[name, String(value)]],
    );
    const isBytes = body instanceof Uint8Array;
    const response = await fetch(`${this.url}/api/v1${path}?${new URLSearchParams(given)}`, {
      method,
      dispatcher,
      body: isBytes ? body : JSON.stringify(body),
      headers: {
        'content-type': isBytes ? 'application/octet-stream' : 'application/json',
        ...(this.token && { authorization: `Bearer ${this.token}` }),
        ...headers,
      },
    }).catch((error: Error) => {
      throw new ApiError(
        `Cannot reach Ramify at ${this.url} (${(error.cause as Error | undefined)?.message ?? error.message}).`,
        0,
      );
    });
    if (response.ok) return response;
    const { detail } = (await response.json().catch(() => ({}))) as Partial<Api.ErrorBody>;
    throw new ApiError(detail ?? `${this.url} answered ${response.status}.`, response.status);
  }

  async json<Reply>(method: string, path: string, options?: RequestOptions): Promise<Reply> {
    return (await (await this.request(method, path, options)).json()) as Reply;
  }

  /** Every item of a list, over all its pages. */
  async *all<Item>(path: string, query: Query = {}): AsyncGenerator<Item> {
    for (let after: string | null | undefined; after !== null;) {
      const page: Api.Page<Item> = await this.json('GET', path, { query: { ...query, after, limit: 1000 } });
      yield* page.items;
      after = page.next;
    }
  }

  /** Takes files by path, or a zip or tar.gz. */
  submit(folder: Api.Upload | Uint8Array, name?: string): Promise<Api.Submitted> {
    return this.json('POST', '/problems', { body: folder, query: { name } });
  }

  check(folder: Api.Upload | Uint8Array, name?: string): Promise<Api.Checked> {
    return this.json('POST', '/checks', { body: folder, query: { name } });
  }

  problem(name: string, version?: number): Promise<Api.ProblemDetail> {
    return this.json('GET', at`/problems/${name}`, { query: { version } });
  }

  evaluate(problem: string, request: Api.EvaluationRequest): Promise<Api.Evaluation> {
    return this.json('POST', at`/problems/${problem}/evaluations`, { body: request });
  }

  leaderboard(
    problem: string,
    query?: { version?: number; after?: string; limit?: number },
  ): Promise<Api.Page<Api.LeaderboardEntry>> {
    return this.json('GET', at`/problems/${problem}/leaderboard`, { query });
  }

  start(request: Api.SearchRequest, idempotencyKey?: string): Promise<Api.Search> {
    return this.json('POST', '/searches', {
      body: request,
      headers: idempotencyKey ? { 'idempotency-key': idempotencyKey } : {},
    });
  }

  preview(request: Api.SearchRequest): Promise<Api.Preview> {
    return this.json('POST', '/previews', { body: request });
  }

  search(id: string): Promise<Api.Search> {
    return this.json('GET', at`/searches/${id}`);
  }

  pause(id: string): Promise<Api.Search> {
    return this.json('POST', at`/searches/${id}/pause`);
  }

  resume(id: string, budget?: Api.Budget): Promise<Api.Search> {
    return this.json('POST', at`/searches/${id}/resume`, { body: { budget } });
  }

  stop(id: string): Promise<Api.Search> {
    return this.json('POST', at`/searches/${id}/stop`);
  }

  candidates(search: string): AsyncGenerator<Api.CandidateSummary> {
    return this.all(at`/searches/${search}/candidates`);
  }

  candidate(id: string): Promise<Api.CandidateDetail> {
    return this.json('GET', at`/candidates/${id}`);
  }

  insights(search: string): Promise<Api.Insights> {
    return this.json('GET', at`/searches/${search}/insights`);
  }

  /** The best program's source, or a zip where it has several files. */
  async best(search: string): Promise<Download> {
    const response = await this.request('GET', at`/searches/${search}/best`);
    const name = /filename="([\w.-]+)"/.exec(response.headers.get('content-disposition') ?? '')?.[1] ?? 'best';
    return { name, bytes: new Uint8Array(await response.arrayBuffer()) };
  }

  export(search: string, format: 'jsonl' | 'csv' | 'chat'): Promise<Response> {
    return this.request('GET', at`/searches/${search}/export`, { query: { format } });
  }

  replay(search: string, after?: string): Promise<Api.ReplayReport> {
    return this.json('POST', at`/searches/${search}/replay`, { query: { after } });
  }

  compare(request: Api.ComparisonRequest): Promise<Api.Comparison> {
    return this.json('POST', '/comparisons', { body: request });
  }

  comparison(id: string): Promise<Api.Comparison> {
    return this.json('GET', at`/comparisons/${id}`);
  }
}
