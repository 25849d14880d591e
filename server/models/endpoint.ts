import { OpenAI } from 'openai';
import { request } from 'undici';
import type { Address } from './address.ts';
import type { Backoff } from './backoff.ts';
import type { Network } from './network.ts';

/** Of a body that has to be held whole. */
export const BODY_LIMIT = 16 * 2 ** 20;
const ERROR_BODY_LIMIT = 2 ** 16;

const HEADERS = { 'content-type': 'application/json', 'accept-encoding': 'identity', 'user-agent': 'ramify' };

export interface Body {
  body: AsyncIterable<Uint8Array> | null;
}

/** Reads a body, and drops the connection once `limit` bytes have come. */
export async function readBody({ body }: Body, limit = BODY_LIMIT): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    if ((size += chunk.length) > limit) break;
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** One address with its credentials. */
export class Endpoint {
  readonly #client: OpenAI;
  #reusesConnections = true;

  constructor(
    readonly address: Address,
    readonly network: Network,
    readonly backoff: Backoff,
  ) {
    // Each option that is left out would be read from the environment, whichever endpoint this is.
    this.#client = new OpenAI({
      baseURL: address.url,
      defaultQuery: address.query,
      apiKey: 'in the headers',
      adminAPIKey: null,
      organization: null,
      project: null,
      logLevel: 'off',
      maxRetries: 0,
      timeout: 2 ** 31 - 1,
      fetch: (url, init) => this.#fetch(String(url), String(init?.body), init?.signal),
    });
  }

  /** Makes one request. Throws the SDK's errors; that of a status holds the text of the body as `error`. */
  post(path: string, body: object, signal: AbortSignal): Promise<Body> {
    return this.#client.post(path, { body, signal }).asResponse();
  }

  /** As much of `fetch` as the SDK needs. The whole of it, with its web streams, costs a busy server a tenth of its time. */
  async #fetch(url: string, json: string, signal: RequestInit['signal']): Promise<Response> {
    const sending = request(url, {
      method: 'POST',
      // Only our own headers go out, since the SDK adds those of OPENAI_CUSTOM_HEADERS to every request.
      headers: { ...HEADERS, ...this.address.headers },
      body: json,
      signal,
      dispatcher: this.#reusesConnections ? this.network.dispatcher : this.network.singleUse,
    });
    // Unwrapped, a proxy's refusal is an AbortError, which the SDK takes for a timeout.
    const { statusCode, headers, body } = await sending.catch((cause: unknown) =>
      Promise.reject(new TypeError('The request failed', { cause })),
    );
    // It offers to keep a connection, and closes it after a stream: under the next request, if that comes quickly.
    if (headers.server === 'llama.cpp') this.#reusesConnections = false;
    if (statusCode < 300) return Object.defineProperty(new Response(), 'body', { value: body });
    // The SDK would read an error of any length, and drop one that has no `error` field, as Gemini's has not.
    const error = await readBody({ body }, ERROR_BODY_LIMIT).catch(() => '');
    return Response.json({ error }, { status: Math.min(statusCode, 599), headers: headers as Record<string, string> });
  }
}
