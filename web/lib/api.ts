import type { ErrorBody, Page } from './types.ts';

export const API = '/api/v1';

/** A refusal in the service's own words. The status is 0 where no answer came. */
export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, detail: string) {
    super(detail);
    this.status = status;
  }
}

/** Hears `unauthorized` whenever the service asks for a sign-in. */
export const refusals = new EventTarget();

export type Query = Record<string, string | number | null | undefined>;

/** Adds the fields that have a value to a path, which may have a query already. */
export function withQuery(path: string, query: Query): string {
  const url = new URL(path, location.origin);
  for (const [name, value] of Object.entries(query)) {
    if (value === null || value === undefined || value === '') url.searchParams.delete(name);
    else url.searchParams.set(name, String(value));
  }
  return url.pathname + url.search.replaceAll('%2C', ',');
}

export async function send(path: string, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(API + path, init).catch(() => {
    throw new ApiError(0, 'Ramify did not answer. Check that it is still running.');
  });
  if (response.ok) return response;
  if (response.status === 401) refusals.dispatchEvent(new Event('unauthorized'));
  const body: Partial<ErrorBody> | null = await response.json().catch(() => null);
  throw new ApiError(response.status, body?.detail ?? `The service answered with status ${response.status}.`);
}

export async function get<Reply>(path: string, signal?: AbortSignal): Promise<Reply> {
  return (await send(path, { signal })).json();
}

/** Every page of a list. */
export async function getAll<Item>(path: string, signal?: AbortSignal): Promise<Item[]> {
  const items: Item[] = [];
  let after: string | null = null;
  do {
    const page: Page<Item> = await get(withQuery(path, { limit: 1000, after }), signal);
    items.push(...page.items);
    after = page.next;
  } while (after !== null);
  return items;
}

/** Sends JSON or a form. A 204 gives null. */
export async function post<Reply>(path: string, body: object = {}, headers: HeadersInit = {}): Promise<Reply> {
  const content =
    body instanceof FormData
      ? { body, headers }
      : { body: JSON.stringify(body), headers: { 'content-type': 'application/json', ...headers } };
  const response = await send(path, { method: 'POST', ...content });
  return JSON.parse((await response.text()) || 'null');
}

export async function remove(path: string): Promise<void> {
  await send(path, { method: 'DELETE' });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
