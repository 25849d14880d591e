/** Reads an error as any provider words it. */
import { z } from 'zod';
import { maybe, maybeText, parseJson } from './lenient.ts';

export interface Complaint {
  /** Of the response; for an error inside HTTP 200, the one that it names, if any. */
  status: number | undefined;
  /** Its code, type and status, whichever it has, and the quotas that it names. */
  labels: string;
  /** The field of the request that it blames. */
  param: string | undefined;
  /** May hold a key. */
  message: string;
  /** How long the server asks us to wait. */
  waitMs: number | undefined;
}

const label = maybe(z.union([z.string(), z.number()]));

const errorObject = maybe(
  z.object({
    message: maybeText,
    code: label,
    type: label,
    status: label,
    param: maybeText,
    details: maybe(
      z.array(z.object({ retryDelay: maybeText, violations: maybe(z.array(z.object({ quotaId: maybeText }))) })),
    ),
    // OpenRouter passes on here what the provider behind it said.
    metadata: maybe(z.object({ raw: maybeText })),
  }),
);

/** Gemini wraps its error in an array, most servers in `error`, and those built on FastAPI in `detail`. */
function unwrap(body: unknown): unknown {
  const outer: unknown = Array.isArray(body) ? body[0] : body;
  if (typeof outer !== 'object' || outer === null) return outer;
  const { error, detail, message } = outer as Record<string, unknown>;
  return typeof error === 'string' && message ? outer : error || detail || outer;
}

export function readComplaint(body: unknown, status?: number, headers?: Headers): Complaint {
  const error = unwrap(typeof body === 'string' ? (parseJson(body) ?? body) : body);
  const fields = errorObject.parse(error) ?? {};
  const labels = [fields.code, fields.type, fields.status];
  const quotas = fields.details?.flatMap(({ violations }) => violations ?? []) ?? [];
  const said = [fields.message, fields.metadata?.raw].filter(Boolean).join(': ');
  const message = said || (typeof error === 'string' ? error : (JSON.stringify(error) ?? ''));
  const delay = fields.details?.find(({ retryDelay }) => retryDelay)?.retryDelay;
  return {
    status: status ?? labels.map(Number).find((code) => code >= 400 && code < 600),
    labels: [...labels, ...quotas.map(({ quotaId }) => quotaId)].join(' '),
    param: fields.param ?? undefined,
    message,
    waitMs:
      (headers && retryAfterMs(headers)) ??
      durationMs(delay ?? /(?:try again|retry) in ([\d.hms]{2,20})/i.exec(message)?.[1]),
  };
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Reads `20ms`, `1.5s` or `6m0s`. */
function durationMs(text: string | undefined): number | undefined {
  const terms = [...(text?.slice(0, 40).matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h)/g) ?? [])];
  if (terms.length === 0) return undefined;
  return terms.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
}

function retryAfterMs(headers: Headers): number | undefined {
  const isNumber = (text: string): boolean => /^\d+(\.\d+)?$/.test(text);
  const milliseconds = headers.get('retry-after-ms') ?? '';
  if (isNumber(milliseconds)) return Number(milliseconds);
  const value = headers.get('retry-after') ?? '';
  if (isNumber(value)) return Number(value) * 1000;
  if (!/^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)/.test(value)) return durationMs(value);
  // HTTP dates are in GMT even where they do not say so, and are measured by the server's clock, not ours.
  const date = Date.parse(/GMT|UTC|[+-]\d{4}$/.test(value) ? value : `${value} GMT`);
  const now = Date.parse(headers.get('date') ?? '') || Date.now();
  return Number.isNaN(date) ? undefined : Math.max(0, date - now);
}
