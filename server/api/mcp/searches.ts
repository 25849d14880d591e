/** Tools for starting, following and steering a search, and for being its model. */
import { setTimeout as delay } from 'node:timers/promises';
import { z } from 'zod';
import { Refusal } from '../../errors.ts';
import { EXTERNAL } from '../../models/external.ts';
import { Budget, ProgramInput, SearchRequest } from '../../search/request.ts';
import { strict } from '../../validate.ts';
import type { HistoryEntry, PromptLease, Search, SearchDetail } from '../types.ts';
import { LENGTHS, reply, section } from './reply.ts';
import { Id, tool, Wait } from './tool.ts';

const POLL_MS = 250;

/** Without the name that it has in the OpenAPI document, since not every client follows a `$ref`. */
const Limits = strict(Budget.shape);

export function stateOf(search: Search & Partial<SearchDetail>): object {
  const { id, problem, status, reason, notice, failing, waiting, direction, unit, seedScore, seedTestScore } = search;
  const { best, gap, leader, progress, counts, usage, budget, models } = search;
  const { candidates, calls, tokens, usd, seconds } = usage;
  return {
    ...{ search: id, problem, status, reason, notice, failing, waiting, direction, unit },
    seed: { score: seedScore, testScore: seedTestScore },
    best,
    remarks: [gap, leader, progress].flatMap((remark) => remark?.message ?? []),
    outcomes: Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0)),
    used: { candidates, calls, tokens, usd: usd ?? 'unknown', seconds: Math.round(seconds) },
    budget,
    next: status === 'running' && models.includes(EXTERNAL) ? 'Answer its prompts: call take_prompt.' : null,
  };
}

export const searchTools = [
  tool('start_search', {
    description: `Starts a search on a stored problem, and returns at once. The user pays for every call to a model, so \
agree on a budget first. With models: ["external"] you write the candidates yourself, through take_prompt. The strategy \
"model-free" costs nothing, and suits formulas and constants.`,
    input: {
      ...SearchRequest.pick({ problem: true, version: true, strategy: true, concurrency: true, label: true }).shape,
      budget: Limits.describe('At least one of candidates, calls, evaluations, tokens, usd and seconds'),
      models: z.array(z.string()).optional().describe('Names from list; all default ones if left out'),
      dryRun: z.boolean().optional().describe('Only estimate the cost'),
    },
    async call({ dryRun, ...request }, client) {
      // One agent answers one prompt at a time, and the next should know how that went.
      if (request.models?.join() === EXTERNAL) request.concurrency ??= 1;
      if (!dryRun) return reply(stateOf(await client.start(request)));
      const { messages, usd, ...estimate } = await client.preview(request);
      return reply({ ...estimate, usd: usd ?? 'unknown' });
    },
  }),
  tool('wait_for_news', {
    description: `Waits until a search has a new best, meets a fault or is no longer running, and gives its state, \
warnings and commonest errors. Call it again while the status is "running".`,
    input: { search: Id, seconds: Wait, untilEnd: z.boolean().optional().describe('Do not return for a new best') },
    readOnly: true,
    async call({ search: id, seconds, untilEnd }, client, signal) {
      const newsIn = ({ best, failing, waiting }: SearchDetail): string =>
        [untilEnd || best?.id, Boolean(failing), Boolean(waiting)].join();
      const deadline = Date.now() + seconds * 1000;
      let search = await client.search(id);
      const known = newsIn(search);
      while (search.status === 'running' && newsIn(search) === known && Date.now() < deadline) {
        await delay(POLL_MS, undefined, { signal });
        search = await client.search(id);
      }
      const warnings = new Set<unknown>();
      for await (const { type, data } of client.all<HistoryEntry>(`/searches/${search.id}/history`))
        if (type === 'warning') warnings.add(data.message);
      const { errors } = await client.insights(id);
      const lines = errors.map(
        ({ count, status, example, message }) => `${count} ${status}, as ${example}: ${message}`,
      );
      return reply(
        stateOf(search),
        section('Warnings', [...warnings].join('\n')),
        section('Commonest errors', lines.join('\n')),
      );
    },
  }),
  tool('steer_search', {
    description: `Changes a search. "guide" puts "text" in every later prompt. "inject" adds your own program, from \
"code" or "files". "exclude" bars a "candidate" that cheats, with its descendants; "include" undoes that. "resume" \
carries on after a pause or a restart, or after the end with a larger "budget". "stop" is for good.`,
    input: {
      search: Id,
      action: z.enum(['guide', 'inject', 'exclude', 'include', 'pause', 'resume', 'stop']),
      text: z.string().optional().describe('Replaces earlier guidance; empty text clears it'),
      ...ProgramInput.shape,
      candidate: Id.optional(),
      budget: Limits.optional().describe('New totals'),
    },
    async call({ search: id, action, ...body }, client) {
      const path = `/searches/${encodeURIComponent(id)}/${action === 'guide' ? 'guidance' : action}`;
      const done = await client.json<{ id: string }>('POST', path, { body });
      return reply({ injected: action === 'inject' ? done.id : null, ...stateOf(await client.search(id)) });
    },
  }),
  tool('take_prompt', {
    description: `Takes the next prompt of a search with the model "external". Do as it asks, and send the result with \
answer_prompt; you may try it with score_program first. Repeat until the search is no longer running.`,
    input: { search: Id, seconds: Wait },
    repeatable: true,
    async call({ search: id, seconds }, client, signal) {
      const deadline = Date.now() + seconds * 1000;
      let search = await client.search(id);
      if (!search.models.includes(EXTERNAL))
        throw new Refusal(`The search ${id} has no prompts for you. Start one with models: ["${EXTERNAL}"].`);
      while (search.status === 'running') {
        // A second at a time, since the search may end instead.
        const body = { search: id, wait: Math.min(seconds, 1) };
        const taken = await client.json<PromptLease | null>('POST', '/external/prompts', { body, signal });
        if (taken) {
          const prompt = taken.messages.map(({ role, content }) => `## ${role}\n${content}`).join('\n\n');
          const facts = { lease: taken.lease, expiresAt: taken.expiresAt, best: (await client.search(id)).best };
          return reply(facts, section('Prompt', prompt, LENGTHS.main));
        }
        search = await client.search(id);
        if (Date.now() >= deadline) break;
      }
      const next = search.status === 'running' && 'No prompt is free. Answer any that you hold, or call again.';
      return reply({ ...stateOf(search), next: next || null });
    },
  }),
  tool('answer_prompt', {
    description: 'Answers a prompt from take_prompt. Ramify then scores the program in the reply.',
    input: {
      lease: Id,
      reply: z.string().describe('What the prompt asks for. A program goes in a code fence, or SEARCH/REPLACE blocks'),
    },
    async call({ lease, ...body }, client) {
      await client.json('POST', `/external/prompts/${encodeURIComponent(lease)}`, { body });
      return reply({ next: 'It is stored. Call take_prompt for the next, or wait_for_news to see how it fared.' });
    },
  }),
];
