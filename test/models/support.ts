import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { Catalog } from '../../server/models/catalog.ts';
import { readModelConfig } from '../../server/models/config.ts';
import type { Completion, Model, Request } from '../../server/models/model.ts';
import { type Script, type Scripted, startModelServer } from '../support/model-server.ts';

export const KEY = 'sk-test-0123456789/abcdef+ghijkl';
export const never = new AbortController().signal;

/** Reads settings through a real file. */
export function configOf(content: string | Buffer | object, env: Record<string, string> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'ramify-models-'));
  const file = join(folder, 'ramify.yaml');
  writeFileSync(file, typeof content === 'string' || Buffer.isBuffer(content) ? content : stringify(content));
  try {
    return readModelConfig({ file, env });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function catalogOf(settings: object, env = {}) {
  const catalog = new Catalog(configOf(settings, { TEST_KEY: KEY }), join(import.meta.dirname, 'absent.json'), env);
  onTestFinished(() => catalog.close());
  return catalog;
}

export async function serve(script: Script) {
  const server = await startModelServer(script);
  onTestFinished(() => server.close());
  return server;
}

export function ask(model: Model, request: Partial<Request> = {}) {
  const messages: Request['messages'] = [
    { role: 'system', parts: ['Improve programs.', 'Be brief.'] },
    { role: 'user', parts: ['Here is one.'] },
  ];
  return model.complete({ messages, search: 'search-1', withdraw: never, abort: never, ...request });
}

/** One model, at a dollar for a million tokens in and two for a million out. */
export async function modelOn(script: Script, settings: object = {}) {
  const server = await serve(script);
  const entry = { model: 'm', baseUrl: server.url, apiKeyEnv: 'TEST_KEY', prices: { input: 1, output: 2 } };
  return { server, model: catalogOf({ models: [{ ...entry, ...settings }] }).models[0]! };
}

export async function completionOf(answer: Scripted, settings: object = {}): Promise<Completion> {
  return ask((await modelOn(() => answer, settings)).model);
}

export const eventsOf = (events: unknown[]) =>
  events.map((event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`).join('');

/** Sends events, and then ends the response, resets the connection or falls silent. */
export function stream(events: unknown[], then: 'end' | 'reset' | 'hang' = 'end') {
  return (response: ServerResponse) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(eventsOf(events), () => then === 'reset' && setTimeout(() => response.destroy(), 300));
    if (then === 'end') response.end();
  };
}

export const delta = (fields: object, finish_reason: string | null = null) => ({
  choices: [{ index: 0, delta: fields, finish_reason }],
});
export const say = (content: unknown) => delta({ content });
export const finish = (reason = 'stop') => delta({}, reason);
export const counted = (usage: object = {}) => ({
  choices: [],
  usage: { prompt_tokens: 100, completion_tokens: 10, ...usage },
});

export const FREE = { inputTokens: 0, outputTokens: 0, usd: 0, estimated: false };
