import { setTimeout as delay } from 'node:timers/promises';
import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import { z } from 'zod';
import { Refusal } from '../../errors.ts';
import type { CandidateRow, EventRow, SearchRow } from '../../store/schema.ts';
import { identify } from '../access.ts';
import { API_LIMITS } from '../limits.ts';
import { numberIn } from '../paging.ts';
import { route, type Route } from '../route.ts';
import type { Services } from '../services.ts';
import { candidateSummary } from '../views/candidates.ts';
import { historyEntry, searchView } from '../views/searches.ts';

const BATCH = 500;
/** This often a comment keeps proxies from closing the stream, and it ends if its token or its search is gone. */
const HEARTBEAT_MS = 5000;

function frame({ event, candidate }: { event: EventRow; candidate: CandidateRow | null }): string {
  const data = candidate ? candidateSummary(candidate) : historyEntry(event).data;
  return `id: ${event.sequence}\nevent: ${event.type}\ndata: ${JSON.stringify(data)}\n\n`;
}

function hasEnded({ status, busy }: SearchRow): boolean {
  return status !== 'running' && status !== 'paused' && !busy;
}

interface Feed {
  everyMs: number;
  /** Searches that are looked at on every heartbeat, changed or not. */
  watched: string[];
  /** Writes what is new about the searches that have changed, and says whether there is more to come. */
  send(changed: Set<string>, write: (text: string) => Promise<unknown>): Promise<boolean>;
}

export function eventRoutes(services: Services): Route[] {
  const { store, searches, closing, log } = services;
  let streams = 0;

  /** Changes are gathered and read from the database, so a slow client costs no memory and misses nothing. */
  function follow(context: Context, { everyMs, watched, send }: Feed): Response {
    if (streams >= API_LIMITS.streams)
      throw new Refusal(`There are ${API_LIMITS.streams} event streams open, which is the limit. Close some.`, 429);
    // Nobody would read the body, so the stream would never end.
    if (context.req.method === 'HEAD') return context.body(null, 200, { 'content-type': 'text/event-stream' });
    context.header('x-accel-buffering', 'no');
    return streamSSE(context, async (stream) => {
      let changed = new Set<string>();
      const onCommit = ({ id }: SearchRow): unknown => changed.add(id);
      const onRemoval = (id: string): unknown => changed.add(id);
      const onOutage = (): void => searches.rows.forEach(onCommit);
      store.journal.on('committed', onCommit).on('outage', onOutage);
      searches.events.on('removed', onRemoval);
      streams += 1;
      try {
        for (let beatAt = 0; !stream.aborted && !closing.aborted;) {
          if (Date.now() >= beatAt) {
            beatAt = Date.now() + HEARTBEAT_MS;
            await stream.write(':\n\n');
            if (!store.journal.outage) {
              if (!(await identify(context, services)).role) return;
              watched.forEach((id) => changed.add(id));
            }
          }
          const gathered = changed;
          changed = new Set();
          if (!(await send(gathered, (text) => stream.write(text)))) return;
          await delay(everyMs);
        }
      } catch (error) {
        // The client reconnects, and catches up.
        log.warn({ err: error }, 'An event stream broke off');
      } finally {
        streams -= 1;
        searches.events.off('removed', onRemoval);
        store.journal.off('committed', onCommit).off('outage', onOutage);
      }
    });
  }

  return [
    route('get', '/searches/{id}/events', {
      summary: 'Follow a search as server-sent events, from Last-Event-ID or `after`, until it has ended',
      needs: 'viewer',
      query: z.object({ after: z.string().optional() }),
      headers: z.object({ 'Last-Event-ID': z.string().optional().describe('Send only the events after this one') }),
      reply: 'text/event-stream',
      also: { 204: { description: 'The search has ended, and there are no later events' } },
      async handle({ params: { id }, query, context }) {
        let after = numberIn(context.req.header('last-event-id') ?? query.after, 'Last-Event-ID') ?? 0;
        const { search } = await searches.find(id);
        if (hasEnded(search) && after >= search.sequence) return context.body(null, 204);
        return follow(context, {
          everyMs: 100,
          watched: [id],
          async send(changed, write) {
            if (!changed.has(id)) return true;
            const now = await store.searches.find(id);
            while (now && after < now.search.sequence) {
              const events = await store.history.events(id, { after, limit: BATCH });
              await write(events.map(frame).join(''));
              after = events.at(-1)?.event.sequence ?? Infinity;
            }
            return now !== undefined && !hasEnded(now.search);
          },
        });
      },
    }),
    route('get', '/events', {
      summary:
        'Follow all searches: a `search` event for each one that changes, at most twice a second, and `deleted` with its id',
      needs: 'viewer',
      reply: 'text/event-stream',
      handle: ({ context }) =>
        follow(context, {
          everyMs: 500,
          watched: [],
          async send(changed, write) {
            const ids = [...changed];
            const found = await Promise.allSettled(ids.map((id) => searches.find(id)));
            for (const [index, each] of found.entries()) {
              if (each.status === 'fulfilled')
                await write(`event: search\ndata: ${JSON.stringify(searchView(each.value))}\n\n`);
              else if (each.reason instanceof Refusal && each.reason.status === 404)
                await write(`event: deleted\ndata: ${JSON.stringify({ id: ids[index] })}\n\n`);
            }
            return true;
          },
        }),
    }),
  ];
}
