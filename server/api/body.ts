import type { HonoRequest } from 'hono';
import { messageOf } from '../../worker/text.ts';
import { Refusal } from '../errors.ts';
import { decodeText } from '../problems/decode.ts';
import { megabytes, tooLarge } from '../problems/limits.ts';
import { API_LIMITS } from './limits.ts';

/** Refuses a body by its declared length where it has one, and otherwise as soon as it passes the limit. */
export async function readBody(request: HonoRequest, limit = API_LIMITS.bodyBytes): Promise<Buffer> {
  const refusal = (): Refusal => tooLarge('The body', megabytes(limit), 'Send less.');
  if (Number(request.header('content-length')) > limit) throw refusal();
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling would close the connection before the refusal is sent.
  for await (const chunk of request.raw.body?.values({ preventCancel: true }) ?? []) {
    chunks.push(chunk as Uint8Array);
    if ((size += (chunk as Uint8Array).length) > limit) throw refusal();
  }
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
    throw new Refusal(`The body is not valid JSON: ${messageOf(error)}. Mend it and send it again.`, 400);
  }
  // Whatever copies or stores a value recurses.
  if (isDeeperThan(API_LIMITS.jsonDepth, value))
    throw tooLarge('The body', `${API_LIMITS.jsonDepth} levels of nesting`, 'Flatten it.');
  return value;
}
