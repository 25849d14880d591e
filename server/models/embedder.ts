import { z } from 'zod';
import { clean } from '../../worker/text.ts';
import { readComplaint } from './complaint.ts';
import type { EmbeddingsSettings } from './config.ts';
import { type Endpoint, readBody } from './endpoint.ts';
import { diagnose, diagnoseComplaint, type Diagnosis, faultOf, Unreadable } from './faults.ts';
import { maybe, parseJson } from './lenient.ts';
import { pricesOf } from './listing.ts';
import type { Embedder } from './model.ts';
import { estimateTokens } from './tokens.ts';
import { costOf, noUsage, type ReportedUsage, reportedUsage, usageOf } from './usage.ts';
import { Watchdog } from './watchdog.ts';

const embedding = z.object({ embedding: z.array(z.number()).min(1) });
const embeddings = z.object({ data: z.tuple([embedding], embedding), usage: maybe(reportedUsage) });

/** The start of the text, with room to spare for a tokenizer that is less thrifty than our estimate. */
function fit(text: string, contextTokens: number): string {
  const share = (0.7 * contextTokens) / estimateTokens(text);
  return clean(share < 1 ? text.slice(0, Math.ceil(text.length * share)) : text);
}

export function openEmbedder(settings: EmbeddingsSettings, endpoint: Endpoint): Embedder {
  const { model, parameters, contextTokens, timeoutSeconds } = settings;
  const { address, backoff, network } = endpoint;
  const prices = pricesOf({ ...settings, prices: settings.prices && { ...settings.prices, output: 0 } });

  async function exchange(input: string, abort: AbortSignal): Promise<z.output<typeof embeddings> | Diagnosis> {
    await backoff.wait(abort).catch(() => undefined);
    if (abort.aborted) return { kind: 'withdrawn', cause: 'was not called', isFree: true };
    const watchdog = new Watchdog(abort, timeoutSeconds);
    try {
      const request = { model, input, ...parameters, encoding_format: 'float' };
      const text = await readBody(await endpoint.post('/embeddings', request, watchdog.signal));
      const body = parseJson(text);
      if (body === undefined) throw new Unreadable(text);
      return embeddings.safeParse(body).data ?? diagnoseComplaint(readComplaint(body), address);
    } catch (error) {
      return diagnose(error, watchdog, address);
    } finally {
      watchdog.stop();
    }
  }

  return {
    name: model,
    price: (inputTokens) => costOf(prices, inputTokens, 0),
    async embed(text, abort) {
      // OpenAI refuses an empty string.
      const input = fit(text, contextTokens) || ' ';
      const sentAt = performance.now() + backoff.remainingMs;
      const outcome = await exchange(input, abort);
      const guess = { estimateInput: () => estimateTokens(input), estimateOutput: () => 0 };
      if ('data' in outcome) {
        backoff.succeed();
        const reported = outcome.usage ? asInput(outcome.usage) : undefined;
        return { vector: outcome.data[0].embedding, usage: usageOf({ reported, isFinal: true, ...guess }, prices) };
      }
      if (outcome.kind === 'busy' || outcome.kind === 'transient') backoff.strike(sentAt, outcome.complaint?.waitMs);
      return {
        fault: faultOf(outcome, `Embedding model "${model}" at ${address.url}`, network.redactor),
        usage: outcome.isFree ? noUsage(prices) : usageOf({ reported: undefined, isFinal: false, ...guess }, prices),
      };
    },
  };
}

/** Some servers give only a total. */
function asInput(usage: ReportedUsage): ReportedUsage {
  return { ...usage, input: usage.input || usage.total, output: 0 };
}
