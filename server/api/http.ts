/** What the package's client and the browser app share, so it imports nothing but types. */
import type { ErrorBody, Page } from './schemas/common.ts';

export const API_ROOT = '/api/v1';

export type Query = Record<string, string | number | null | undefined>;

export interface RequestOptions {
  query?: Query;
  /** Bytes and forms are sent as they are, and anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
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

export class Http<Reply extends Pick<Response, 'ok' | 'status' | 'json'> & { headers: Pick<Headers, 'get'> }> {
  constructor(
    readonly url: string,
    private readonly fetch: (
      url: string,
      init: Omit<RequestInit, 'headers'> & { headers: Record<string, string> },
    ) => Promise<Reply>,
  ) {}

  /** Rejects with an `ApiError` unless the status is a success. */
  async request(method: string, path: string, { query, body, headers, signal }: RequestOptions = {}): Promise<Reply> {
    const [route, ...given] = path.split('?');
    const search = new URLSearchParams(given.join('?'));
    for (const [name, value] of Object.entries(query ?? {}))
      if (value !== undefined && value !== null) search.set(name, String(value));
    const isRaw = body instanceof Uint8Array || body instanceof Blob || body instanceof FormData;
    const response = await this.fetch(`${this.url}${API_ROOT}${route}${search.size > 0 ? '?' : ''}${search}`, {
      method,
      signal,
      body: isRaw ? (body as Blob) : JSON.stringify(body),
      headers: { ...(!isRaw && { 'content-type': 'application/json' }), ...headers },
    }).catch(this.unreachable);
    if (response.ok) return response;
    const { detail } = ((await response.json().catch(() => null)) ?? {}) as Partial<ErrorBody>;
    throw new ApiError(detail ?? `${this.url} answered ${response.status}.`, response.status);
  }

  /** A 204 gives null. */
  async json<Value>(method: string, path: string, options?: RequestOptions): Promise<Value> {
    const response = await this.request(method, path, options);
    if (response.status === 204) return null as Value;
    if (!response.headers.get('content-type')?.includes('json'))
      throw new ApiError(`${this.url} does not answer as Ramify does. Check the address.`, response.status);
    return (await response.json().catch(this.unreachable)) as Value;
  }

  /** Every item of a list, over all its pages. */
  async *all<Item>(path: string, query: Query = {}, signal?: AbortSignal): AsyncGenerator<Item> {
    for (let after: string | null | undefined; after !== null;) {
      const page: Page<Item> = await this.json('GET', path, { query: { ...query, after, limit: 1000 }, signal });
      yield* page.items;
      after = page.next;
    }
  }

  protected readonly unreachable = (error: Error): never => {
    const cause = (error.cause as Error | undefined)?.message || error.message;
    throw new ApiError(`Cannot reach Ramify at ${this.url} (${cause}). Check the address, and that it is running.`, 0);
  };
}
