import { EventSourceParserStream } from 'eventsource-parser/stream';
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

/** A server-sent event of a search. Later releases may add types. */
export type SearchEvent = {
  [Type in keyof Api.SearchEvents]: { id: number; type: Type; data: Api.SearchEvents[Type] };
}[keyof Api.SearchEvents];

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

function keyed(body: unknown, idempotencyKey: string | undefined): RequestOptions {
  return { body, headers: idempotencyKey ? { 'idempotency-key': idempotencyKey } : {} };
}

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
    const isBytes = body instanceof Uint8Array || body instanceof Blob;
    const response = await fetch(`${this.url}/api/v1${path}?${new URLSearchParams(given)}`, {
      method,
      dispatcher,
      body: isBytes ? body : JSON.stringify(body),
      headers: {
        'content-type': isBytes ? 'application/octet-stream' : 'application/json',
        ...(this.token && { authorization: `Bearer ${this.token}` }),
        ...headers,
      },
    }).catch(this.#unreachable);
    if (response.ok) return response;
    const { detail } = (await response.json().catch(() => ({}))) as Partial<Api.ErrorBody>;
    throw new ApiError(detail ?? `${this.url} answered ${response.status}.`, response.status);
  }

  async json<Reply>(method: string, path: string, options?: RequestOptions): Promise<Reply> {
    const response = await this.request(method, path, options);
    if (!response.headers.get('content-type')?.includes('json'))
      throw new ApiError(`${this.url} does not answer as Ramify does. Check the address.`, response.status);
    return (await response.json().catch(this.#unreachable)) as Reply;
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
    return this.json('POST', '/searches', keyed(request, idempotencyKey));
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

  /** Events after the one with the id `after`, until the search has ended or the server shuts down. */
  async *events(search: string, after?: number): AsyncGenerator<SearchEvent> {
    const { body } = await this.request('GET', at`/searches/${search}/events`, { query: { after } });
    const messages = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
    for await (const { id, event, data } of messages ?? [])
      yield { id: Number(id), type: event, data: JSON.parse(data) as unknown } as SearchEvent;
  }

  guide(search: string, text: string): Promise<Api.Search> {
    return this.json('POST', at`/searches/${search}/guidance`, { body: { text } });
  }

  inject(search: string, program: Pick<Api.SeedInput, 'code' | 'files'>): Promise<Api.CandidateSummary> {
    return this.json('POST', at`/searches/${search}/inject`, { body: program });
  }

  exclude(search: string, candidate: string): Promise<Api.Search> {
    return this.json('POST', at`/searches/${search}/exclude`, { body: { candidate } });
  }

  fork(candidate: string, request: Api.ForkRequest, idempotencyKey?: string): Promise<Api.Search> {
    return this.json('POST', at`/candidates/${candidate}/fork`, keyed(request, idempotencyKey));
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
  best(search: string): Promise<Download> {
    return this.#download(at`/searches/${search}/best`);
  }

  /** Any candidate's program, in the same form. */
  program(candidate: string): Promise<Download> {
    return this.#download(at`/candidates/${candidate}/download`);
  }

  export(search: string, format: 'jsonl' | 'csv' | 'chat'): Promise<Response> {
    return this.request('GET', at`/searches/${search}/export`, { query: { format } });
  }

  replay(search: string, after?: string): Promise<Api.ReplayReport> {
    return this.json('POST', at`/searches/${search}/replay`, { query: { after } });
  }

  compare(request: Api.ComparisonRequest, idempotencyKey?: string): Promise<Api.Comparison> {
    return this.json('POST', '/comparisons', keyed(request, idempotencyKey));
  }

  comparison(id: string): Promise<Api.Comparison> {
    return this.json('GET', at`/comparisons/${id}`);
  }

  async #download(path: string): Promise<Download> {
    const response = await this.request('GET', path);
    const name = /filename="([\w.-]+)"/.exec(response.headers.get('content-disposition') ?? '')?.[1] ?? 'program';
    return { name, bytes: new Uint8Array(await response.arrayBuffer().catch(this.#unreachable)) };
  }

  readonly #unreachable = (error: Error): never => {
    const cause = (error.cause as Error | undefined)?.message || error.message;
    throw new ApiError(`Cannot reach Ramify at ${this.url} (${cause}). Check the address, and that it is running.`, 0);
  };
}
