/** Decides what a failed request means, and what the operator can do about it. */
import { APIConnectionError, APIConnectionTimeoutError, APIError } from 'openai';
import { messageOf } from '../../worker/text.ts';
import type { Address } from './address.ts';
import { type Complaint, readComplaint } from './complaint.ts';
import type { Fault } from './model.ts';
import type { Redactor } from './redact.ts';
import type { Watchdog } from './watchdog.ts';

/** A body or an event that is not JSON. The message is its text. */
export class Unreadable extends Error {}

export interface Diagnosis {
  kind: Fault['kind'];
  /** Follows the model's name in a sentence. */
  cause: string;
  advice?: string;
  /** The words of the server or the network. May hold a key. */
  quote?: string;
  complaint?: Complaint;
  /** The provider objects to what this one prompt says. */
  blamesPrompt?: true;
  /** The request never arrived or was turned away, so nothing is billed. */
  isFree: boolean;
}

/** A search would look hung for longer than this, so it pauses and says why. */
const LONGEST_WAIT_MS = 15 * 60_000;

/** A gateway gave up waiting, while the model behind it may have worked on. */
const GATEWAY_TIMEOUTS = [504, 524];

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

/** Never the word "quota" alone, which Gemini uses for ordinary rate limits. */
const NO_CREDIT_LABEL = /insufficient_quota|credit_balance|billing_|spend(ing)?_limit|usage_limit|budget_exceeded/i;
const NO_CREDIT = anyOf(
  /insufficient (balance|credits?|funds)/,
  /credit balance is too low|specified API usage limits/, // Anthropic
  /credits are depleted|exceeded its.{0,20} spending cap/, // Gemini
  /used all available credits/, // xAI
  /budget has been exceeded|exceeded ?budget/, // LiteLLM
);
/** Not "per day", as OpenAI and Groq write it: their windows roll, and the wait that they name is true. */
const DAILY_QUOTA = /per[_-]?day/i;
const BAD_KEY = /invalid_api_key|authentication_error|API key (not valid|expired)|(invalid|incorrect) (x-)?api.key/i;
const OVERFLOW = anyOf(
  /context_length_exceeded|exceed_context_size|(prompt|input) is too long/,
  /maximum (context|model|prompt|allowed input) length/,
  /(exceeds?|longer than|greater than).{0,40}context|context (length|window|size|limit).{0,40}exceed/,
  /input token count.{0,40}(exceeds|only supports)/, // Gemini
  /reduce the length of the messages/, // Groq
  /with a larger context length|>= n_ctx/, // LM Studio
  /exceeded model token limit|range of input length/, // Moonshot, Alibaba
);
const RESPONSES_ONLY = /(only|use).{0,40}(v1\/responses|responses (api|endpoint))|not supported in the v1\/chat/i;
const UNKNOWN_MODEL = /model_not_found|(unknown|invalid|not a valid|no such) model|model.{0,100}not (found|exist)/i;
const POLICY = /content_filter|content_policy|invalid_prompt|flagged/i;

function judge(complaint: Complaint, address: Address): Pick<Diagnosis, 'kind' | 'cause' | 'advice' | 'blamesPrompt'> {
  const { status = 0, labels, message, waitMs } = complaint;
  const said = `${labels} ${message.slice(0, 2000)}`;
  const blocked = (cause: string, advice: string): ReturnType<typeof judge> => ({ kind: 'blocked', cause, advice });

  // To follow it would hand the key to another server.
  if (status >= 300 && status < 400)
    return blocked('answered with a redirect', 'Give the final address as the base URL.');
  // OpenRouter's 402 with a Retry-After only means that too much is in flight.
  if (status === 402 ? waitMs === undefined : NO_CREDIT_LABEL.test(labels) || NO_CREDIT.test(said)) {
    return blocked('has no credit left', 'Add credit or raise the spending limit with the provider.');
  }
  if (waitMs !== undefined && waitMs > LONGEST_WAIT_MS) {
    return blocked(`takes no calls for ${Math.ceil(waitMs / 60_000)} minutes`, 'Resume after that.');
  }
  // Gemini names a wait of seconds even for this.
  if (status === 429 && DAILY_QUOTA.test(said))
    return blocked('has used up its daily quota', 'Resume once it has reset, or raise it with the provider.');
  // A single request above the limit of tokens a minute never passes, however long we wait.
  if (status === 413 || (status === 429 ? /^request too large/i.test(message) : OVERFLOW.test(said))) {
    const advice = 'Set contextTokens to what the server allows, or lower maxOutputTokens.';
    return { kind: 'overflow', cause: 'cannot take a prompt this long', advice };
  }
  if (status === 429 || status === 402 || /rate_limit|slow_down|RESOURCE_EXHAUSTED/.test(labels)) {
    return { kind: 'busy', cause: 'is rate limited', advice: 'If this goes on, lower its concurrency.' };
  }
  if (status === 501) return blocked('does not offer this service', 'Check how the server was started.');
  if (status >= 500 || [408, 409, 425, 499].includes(status)) return { kind: 'transient', cause: 'failed' };
  if (POLICY.test(said))
    return { kind: 'blocked', cause: 'refused this prompt by its content policy', blamesPrompt: true };

  const { keySource } = address;
  if (status === 401 || BAD_KEY.test(said)) {
    return keySource
      ? blocked('refused the key', `Check ${keySource}. A key that is set on the Models page takes effect at once.`)
      : blocked(
          'wants a key',
          'Set one on the Models page, as OPENAI_API_KEY beside OPENAI_BASE_URL, or with apiKeyEnv in ramify.yaml.',
        );
  }
  if (RESPONSES_ONLY.test(said)) return blocked('needs the Responses API', 'Set "api: responses" in ramify.yaml.');
  if (UNKNOWN_MODEL.test(said)) {
    return blocked(
      'is unknown there',
      'Check its id on the Models page, in RAMIFY_MODEL or in ramify.yaml, and that the server offers it.',
    );
  }
  if (status === 403) return blocked('denied access', `Check that ${keySource ?? 'this machine'} may use this model.`);
  if (status === 404 || status === 405) {
    return blocked('was not found', "Check the model's id and the base URL, which usually ends in /v1.");
  }
  if (status === 0 && !/invalid_request/.test(labels)) return { kind: 'transient', cause: 'failed' };
  return blocked('refused the request', adviceForField(complaint));
}

function adviceForField({ param, message }: Complaint): string {
  const said = `${param} ${message.slice(0, 2000)}`;
  if (/max_(completion_|output_)?tokens/.test(said)) {
    const other = /max_completion_tokens/.test(param ?? /max_\w+/.exec(said)?.[0] ?? '') ? '' : 'completion_';
    return /unsupported|not supported|unknown|unrecognized|not permitted/i.test(said)
      ? `Set "capField: max_${other}tokens" in ramify.yaml.`
      : 'Set maxOutputTokens in ramify.yaml to a value that the model allows.';
  }
  if (/prompt_cache|cache_control/.test(said)) return 'Remove promptCache in ramify.yaml.';
  const field = /\b(temperature|top_p|top_k|reasoning_effort|thinking|stop|seed|\w+_penalty)\b/.exec(said)?.[1];
  return `Change or remove ${field ? `"${field}"` : 'what it names'} under its parameters in ramify.yaml.`;
}

/** OpenAI reports some replies that reached their cap as a bad request. */
export function meansCutOff({ complaint }: Diagnosis): boolean {
  return /could not finish the message because max_tokens/i.test(complaint?.message ?? '');
}

export function diagnoseComplaint(complaint: Complaint, address: Address): Diagnosis {
  const isFree = !GATEWAY_TIMEOUTS.includes(complaint.status ?? 0);
  const quote = [complaint.status && `HTTP ${complaint.status}`, complaint.message].filter(Boolean).join(': ');
  return { ...judge(complaint, address), quote, complaint, isFree };
}

/** Explains whatever a request threw. */
export function diagnose(error: unknown, watchdog: Watchdog, address: Address): Diagnosis {
  if (error instanceof APIError && error.status !== undefined) {
    return diagnoseComplaint(readComplaint(error.error, error.status, error.headers), address);
  }
  if (watchdog.caller.aborted) return { kind: 'withdrawn', cause: 'was stopped in mid-call', isFree: false };
  if (watchdog.expired) {
    const { setting, seconds } = watchdog.expired;
    const cause = `${setting === 'timeoutSeconds' ? 'did not finish in' : 'was silent for'} ${seconds} s`;
    return { kind: 'transient', cause, advice: `If it is only slow, raise ${setting} in ramify.yaml.`, isFree: false };
  }
  if (error instanceof Unreadable) {
    return /^\s*<(!doctype|html)/i.test(error.message)
      ? { kind: 'blocked', cause: 'answered with a web page', advice: 'Check the base URL.', isFree: true }
      : { kind: 'transient', cause: 'sent a reply that is cut or garbled', quote: error.message, isFree: false };
  }
  return diagnoseConnection(error);
}

function diagnoseConnection(error: unknown): Diagnosis {
  const quote = rootCauseOf(error);
  if (/CERT|UNABLE_TO_VERIFY|ERR_SSL_(WRONG_VERSION|PACKET_LENGTH)/.test(quote)) {
    const advice = 'Check http:// against https://. For a private certificate authority, set NODE_EXTRA_CA_CERTS.';
    return { kind: 'blocked', cause: 'has no connection that can be trusted', advice, quote, isFree: true };
  }
  if (/Proxy (response \(4|Authentication)/.test(quote)) {
    const advice = 'Check the address and login in HTTPS_PROXY, or list the host in NO_PROXY.';
    return { kind: 'blocked', cause: 'was refused by the proxy', advice, quote, isFree: true };
  }
  const neverConnected = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|EADDRNOTAVAIL|EMFILE|Proxy response/.test(
    quote,
  );
  if (error instanceof APIConnectionTimeoutError || (error instanceof APIConnectionError && neverConnected)) {
    const advice = 'Check the base URL, and that the server is running.';
    return { kind: 'transient', cause: 'cannot be reached', advice, quote, isFree: true };
  }
  return { kind: 'transient', cause: 'lost the connection', quote, isFree: false };
}

/** `fetch` says only that it failed; the reason lies at the end of a chain of causes. */
export function rootCauseOf(error: unknown): string {
  if (error instanceof Error && error.cause) return rootCauseOf(error.cause);
  const code = error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : '';
  return messageOf(error).includes(code) ? messageOf(error) : `${code} ${messageOf(error)}`;
}

export function faultOf({ kind, cause, advice, quote }: Diagnosis, subject: string, redactor: Redactor): Fault {
  const heard = redactor.message(quote ?? '');
  return { kind, message: `${subject} ${cause}${heard && ` (${heard})`}.${advice ? ` ${advice}` : ''}` };
}
