import type { HonoRequest } from 'hono';
import { messageOf } from '../../worker/text.ts';
import { Refusal } from '../errors.ts';
import { decodeText } from '../problems/decode.ts';
import { megabytes, tooLarge } from '../problems/limits.ts';
import { API_LIMITS } from './limits.ts';

/** Passes chunks on, until they add up to more than `limit` bytes. */
export async function* withinLimit(
  chunks: AsyncIterable<Uint8Array> | null | undefined,
  limit: number,
  refusal: () => Refusal,
): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const chunk of chunks ?? []) {
    if ((size += chunk.length) > limit) throw refusal();
    yield chunk;
  }
}

/** Refuses a body by its declared length where it has one, and otherwise as soon as it passes the limit. */
export async function readBody(request: HonoRequest, limit = API_LIMITS.bodyBytes): Promise<Buffer> {
  const refusal = (): Refusal => tooLarge('The body', megabytes(limit), 'Send less.');
  if (Number(request.header('content-length')) > limit) throw refusal();
  const chunks: Uint8Array[] = [];
  // Cancelling would close the connection before the refusal is sent.
  const body = request.raw.body?.values({ preventCancel: true });
  for await (const chunk of withinLimit(body, limit, refusal)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isDeeperThan(levels - 1, item));
}

/** The body as JSON, whatever type it claims: `curl -d` calls it a form. No body is an empty object. */
export function parseJson(bytes: Buffer): unknown {
  const text = decodeText(bytes) ?? bytes.toString();
  let value: unknown;
  try {
    value = text.trim() === '' ? {} : JSON.parse(text);
  } catch (error) {
    throw new Refusal(`The body is not valid JSON: ${messageOf(error)}. Fix it and send it again.`, 400);
  }
  // Whatever copies or stores a value recurses.
  if (isDeeperThan(API_LIMITS.jsonDepth, value))
    throw tooLarge('The body', `${API_LIMITS.jsonDepth} levels of nesting`, 'Flatten it.');
  return value;
}
