/** A scripted stand-in for an OpenAI-compatible server, on loopback. No model is behind it. */
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export interface ScriptedRequest {
  messages: { role: string; content: string }[];
  body: Record<string, unknown>;
  /** The contents of all messages, joined; for an embedding, its input. */
  text: string;
  /** Counts requests from 0, in order of arrival. */
  index: number;
  headers: IncomingHttpHeaders;
  path: string;
}

export interface ScriptedReply {
  text: string;
  finishReason?: string;
  /** Null reports none. By default four characters make a token, up to the request's cap. */
  usage?: { prompt_tokens: number; completion_tokens: number; [detail: string]: unknown } | null;
  delayMs?: number;
}

export interface ScriptedStatus {
  status: number;
  /** A string is sent as it is, anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
  delayMs?: number;
}

/** A function writes the response itself. */
export type Scripted = string | ScriptedReply | ScriptedStatus | ((response: ServerResponse) => unknown);
export type Script = (request: ScriptedRequest) => Scripted | Promise<Scripted>;

export interface ModelServer {
  /** The base URL, ending in /v1. */
  url: string;
  requests: ScriptedRequest[];
  close(): Promise<void>;
}

export async function startModelServer(script: Script, { keepRequests = true, port = 0 } = {}): Promise<ModelServer> {
  const requests: ScriptedRequest[] = [];
  let count = 0;

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const request = { ...(await read(incoming)), index: count++ };
    if (keepRequests) requests.push(request);
    const scripted = await script(request);
    if (typeof scripted === 'function') return void (await scripted(response));
    const answer = typeof scripted === 'string' ? { text: scripted } : scripted;
    if (answer.delayMs) await sleep(answer.delayMs, undefined, { ref: false });
    if ('status' in answer) sendStatus(response, answer);
    else sendReply(response, request, answer);
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, (incoming, response) => {
    serve(incoming, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else sendStatus(response, { status: 500, body: { error: { message: `The script threw: ${String(error)}` } } });
    });
  });
  await once(server.listen({ port, host: '127.0.0.1', backlog: 2048 }), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

async function read(incoming: IncomingMessage): Promise<Omit<ScriptedRequest, 'index'>> {
  const chunks: Buffer[] = [];
  await once(
    incoming.on('data', (chunk: Buffer) => chunks.push(chunk)),
    'end',
  );
  const body = JSON.parse(Buffer.concat(chunks).toString() || '{}');
  const sent: { role: string; content?: string | { text: string }[] }[] =
    body.messages ?? (Array.isArray(body.input) ? body.input : []);
  const messages = sent.map(({ role, content }) => ({
    role,
    content: typeof content === 'string' ? content : (content ?? []).map((part) => part.text).join(''),
  }));
  const text = typeof body.input === 'string' ? body.input : messages.map(({ content }) => content).join('\n\n');
  return { messages, body, text, headers: incoming.headers, path: incoming.url ?? '' };
}

function sendStatus(response: ServerResponse, { status, body, headers }: ScriptedStatus): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body ?? { error: { message: `Scripted ${status}` } }));
}

function sendReply(response: ServerResponse, { body, text }: ScriptedRequest, reply: ScriptedReply): void {
  const cap = Number(body.max_completion_tokens ?? body.max_tokens ?? Infinity);
  const counts = reply.usage ?? {
    prompt_tokens: Math.ceil(text.length / 4),
    completion_tokens: Math.ceil(reply.text.length / 4),
  };
  const output = Math.min(counts.completion_tokens, cap);
  const usage =
    reply.usage === null
      ? undefined
      : { total_tokens: counts.prompt_tokens + output, ...counts, completion_tokens: output };
  const head = { id: 'scripted', created: 0, model: body.model };
  const message = { role: 'assistant', content: reply.text };
  const finish_reason = reply.finishReason ?? 'stop';

  if (!body.stream) {
    const choices = [{ index: 0, message, finish_reason }];
    return sendStatus(response, { status: 200, body: { ...head, object: 'chat.completion', choices, usage } });
  }
  const chunks = [
    { choices: [{ index: 0, delta: message, finish_reason: null }] },
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    ...(usage && body.stream_options ? [{ choices: [], usage }] : []),
  ];
  const events = chunks.map((chunk) => JSON.stringify({ ...head, object: 'chat.completion.chunk', ...chunk }));
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end([...events, '[DONE]'].map((data) => `data: ${data}\n\n`).join(''));
}
