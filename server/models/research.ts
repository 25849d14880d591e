import { fetch } from 'undici';
import { z } from 'zod';
import { clean, clip } from '../../worker/text.ts';
import type { ResearchSettings } from './config.ts';
import { readBody } from './endpoint.ts';
import { rootCauseOf } from './faults.ts';
import { maybeText, parseJson } from './lenient.ts';
import type { Network } from './network.ts';
import { Watchdog } from './watchdog.ts';

/** Looks a query up. Rejects with a message that is safe to show. */
export type Research = (
  query: string,
  abort: AbortSignal,
) => Promise<{ title: string; source: string; text: string }[]>;

const MOST_RESULTS = 10;
const page = z.object({
  results: z.array(z.object({ title: maybeText, url: maybeText, content: maybeText }).catch({})),
});

/** Asks a search service that speaks SearXNG's JSON. The pages that it finds are never fetched. */
export function openResearch(
  { address, timeoutSeconds }: ResearchSettings,
  { dispatcher, redactor }: Network,
): Research {
  const tidy = (text: string | null | undefined, limit: number): string =>
    clip(redactor.reply(text ?? '').trim(), limit);
  return async (query, abort) => {
    const url = new URL(address.url);
    if (url.pathname === '/') url.pathname = '/search';
    url.search = new URLSearchParams({ ...address.query, q: clean(query), format: 'json' }).toString();
    const watchdog = new Watchdog(abort, timeoutSeconds);
    let cause: string;
    try {
      const response = await fetch(url, {
        headers: address.headers,
        signal: watchdog.signal,
        redirect: 'error',
        dispatcher,
      });
      const results = page.safeParse(parseJson(await readBody(response))).data?.results;
      if (response.ok && results) {
        return results
          .filter(({ title, content }) => title || content)
          .slice(0, MOST_RESULTS)
          .map(({ title, url, content }) => ({
            title: tidy(title, 300),
            source: tidy(url, 500),
            text: tidy(content, 2000),
          }));
      }
      cause = `HTTP ${response.status}, with no list of results`;
    } catch (error) {
      abort.throwIfAborted();
      cause = watchdog.expired ? `no answer in ${timeoutSeconds} s` : redactor.message(rootCauseOf(error));
    } finally {
      watchdog.stop();
    }
    throw new Error(
      `Research at ${address.url} failed (${cause}). Check research.url in ramify.yaml, and that the service allows format=json.`,
    );
  };
}
