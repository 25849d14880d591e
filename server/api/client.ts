import { EventSourceParserStream } from 'eventsource-parser/stream';
import { Agent, fetch, type RequestInit, type Response } from 'undici';
import { Http, type RequestOptions } from './http.ts';
import type * as Api from './types.ts';

export { ApiError, type RequestOptions } from './http.ts';
export type * from './types.ts';

export interface Download {
  name: string;
  bytes: Uint8Array;
}

/** A server-sent event of a search. Later releases may add types. */
export type SearchEvent = {
  [Type in keyof Api.SearchEvents]: { id: number; type: Type; data: Api.SearchEvents[Type] };
}[keyof Api.SearchEvents];

/** Scoring one program can take longer than the five minutes that fetch would wait. */
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

type Send = (address: string, init: RequestInit) => Promise<Response>;

const overNetwork: Send = (address, init) => fetch(address, { ...init, dispatcher });

const at = (strings: TemplateStringsArray, ...names: string[]): string =>
  String.raw(strings, ...names.map(encodeURIComponent));

function keyed(body: unknown, idempotencyKey: string | undefined): RequestOptions {
  return { body, headers: idempotencyKey ? { 'idempotency-key': idempotencyKey } : {} };
}

/** A typed client of Ramify's HTTP API. `json` and `request` reach the routes that have no method here. */
export class Client extends Http<Response> {
  constructor(url = 'http://127.0.0.1:4300', token?: string, send: Send = overNetwork) {
    const credentials = token ? { authorization: `Bearer ${token}` } : undefined;
    super(url.replace(/\/+$/, ''), (address, { headers, ...init }) =>
      send(address, { ...(init as RequestInit), headers: { ...credentials, ...headers } }),
    );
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

  search(id: string): Promise<Api.SearchDetail> {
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

  formulas(search: string): Promise<Api.Formulas> {
    return this.json('GET', at`/searches/${search}/formulas`);
  }

  /** The best program's source, or a zip where it has several files; or else the patch that makes it of the seed. */
  best(search: string, format: 'program' | 'patch' = 'program'): Promise<Download> {
    return this.#download(at`/searches/${search}/best?format=${format}`);
  }

  /** One HTML file that can be sent to anybody. */
  report(search: string): Promise<Download> {
    return this.#download(at`/searches/${search}/report`);
  }

  /** Any candidate's program, in the same form. */
  program(candidate: string): Promise<Download> {
    return this.#download(at`/candidates/${candidate}/download`);
  }

  artifact(candidate: string): Promise<Download> {
    return this.#download(at`/candidates/${candidate}/artifact`);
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

  previewComparison(request: Api.ComparisonRequest): Promise<Api.ComparisonPreview> {
    return this.json('POST', '/comparison-previews', { body: request });
  }

  resumeComparison(id: string, budget?: Api.Budget): Promise<Api.Comparison> {
    return this.json('POST', at`/comparisons/${id}/resume`, { body: { budget } });
  }

  comparison(id: string): Promise<Api.Comparison> {
    return this.json('GET', at`/comparisons/${id}`);
  }

  async #download(path: string): Promise<Download> {
    const response = await this.request('GET', path);
    const name = /filename="([\w.-]+)"/.exec(response.headers.get('content-disposition') ?? '')?.[1] ?? 'program';
    return { name, bytes: new Uint8Array(await response.arrayBuffer().catch(this.unreachable)) };
  }
}
