import { OpenAI } from 'openai';
import { fetch } from 'undici';
import type { Address } from './address.ts';
import type { Backoff } from './backoff.ts';
import type { Network } from './network.ts';

/** Of a body that has to be held whole. */
export const BODY_LIMIT = 16 * 2 ** 20;
const ERROR_BODY_LIMIT = 2 ** 16;

interface Body {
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
    const headers = { 'content-type': 'application/json', 'user-agent': 'ramify', ...address.headers };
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
      fetch: async (url, init) => {
        // Only our own headers go out, since the SDK adds those of OPENAI_CUSTOM_HEADERS to every request.
        const response = await fetch(String(url), {
          method: 'POST',
          headers,
          body: String(init?.body),
          signal: init?.signal,
          redirect: 'error',
          dispatcher: this.#reusesConnections ? network.dispatcher : network.singleUse,
        });
        // It offers to keep a connection, and closes it after a stream: under the next request, if that comes quickly.
        if (response.headers.get('server') === 'llama.cpp') this.#reusesConnections = false;
        if (response.ok) return response as Response;
        // The SDK would read an error of any length, and drop one that has no `error` field, as Gemini's has not.
        const error = await readBody(response, ERROR_BODY_LIMIT).catch(() => '');
        return Response.json({ error }, { status: Math.min(response.status, 599), headers: [...response.headers] });
      },
    });
  }

  /** Makes one request. Throws the SDK's errors; that of a status holds the text of the body as `error`. */
  post(path: string, body: object, signal: AbortSignal): Promise<Response> {
    return this.#client.post(path, { body, signal }).asResponse();
  }
}
