import { Http, type Query } from '../../server/api/http.ts';

export { API_ROOT as API, ApiError, type Query } from '../../server/api/http.ts';

/** Hears `unauthorized` whenever the service asks for a sign-in. */
export const refusals = new EventTarget();

export const http = new Http(location.origin, async (url, init) => {
  const response = await fetch(url, init);
  if (response.status === 401) refusals.dispatchEvent(new Event('unauthorized'));
  return response;
});

/** Adds the fields that have a value to a path, which may have a query already. */
export function withQuery(path: string, query: Query): string {
  const url = new URL(path, location.origin);
  for (const [name, value] of Object.entries(query)) {
    if (value === null || value === undefined || value === '') url.searchParams.delete(name);
    else url.searchParams.set(name, String(value));
  }
  return url.pathname + url.search.replaceAll('%2C', ',');
}

export function get<Reply>(path: string, signal?: AbortSignal): Promise<Reply> {
  return http.json('GET', path, { signal });
}

export async function getAll<Item>(path: string, signal?: AbortSignal): Promise<Item[]> {
  const items: Item[] = [];
  for await (const item of http.all<Item>(path, {}, signal)) items.push(item);
  return items;
}

export function post<Reply>(path: string, body: object = {}, headers?: Record<string, string>): Promise<Reply> {
  return http.json('POST', path, { body, headers });
}

export function remove(path: string): Promise<null> {
  return http.json('DELETE', path);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
