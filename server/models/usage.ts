import { z } from 'zod';
import { maybe, maybeAmount } from './lenient.ts';
import type { Usage } from './model.ts';
import type { Prices } from './settings.ts';

const inputDetails = maybe(z.object({ cached_tokens: maybeAmount, cache_write_tokens: maybeAmount }));

/** Usage under the names of either API. A count that is missing reads as 0. */
export const reportedUsage = z
  .object({
    prompt_tokens: maybeAmount,
    input_tokens: maybeAmount,
    completion_tokens: maybeAmount,
    output_tokens: maybeAmount,
    total_tokens: maybeAmount,
    prompt_tokens_details: inputDetails,
    input_tokens_details: inputDetails,
    prompt_cache_hit_tokens: maybeAmount,
    cost: maybeAmount,
    is_byok: maybe(z.boolean()),
    cost_details: maybe(z.object({ upstream_inference_cost: maybeAmount })),
  })
  .transform((usage) => {
    const input = Math.ceil(usage.prompt_tokens ?? usage.input_tokens ?? 0);
    const details = usage.prompt_tokens_details ?? usage.input_tokens_details;
    // Gemini counts thinking in the total alone.
    const rest = input > 0 ? (usage.total_tokens ?? 0) - input : 0;
    return {
      input,
      output: Math.ceil(Math.max(usage.completion_tokens ?? usage.output_tokens ?? 0, rest)),
      total: Math.ceil(usage.total_tokens ?? 0),
      cached: details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0,
      written: details?.cache_write_tokens ?? 0,
      // With the user's own key for the provider, OpenRouter's `cost` is only its fee.
      usd: (usage.is_byok ? usage.cost_details?.upstream_inference_cost : usage.cost) ?? undefined,
      fee: (usage.is_byok && usage.cost) || 0,
    };
  });

export type ReportedUsage = z.output<typeof reportedUsage>;

export function costOf(
  prices: Prices | undefined,
  input: number,
  output: number,
  cached = 0,
  written = 0,
): number | null {
  if (!prices) return null;
  const hits = Math.min(cached, input);
  const writes = Math.min(written, input - hits);
  const { cachedInput = prices.input, cacheWrite = prices.input } = prices;
  return (
    ((input - hits - writes) * prices.input + hits * cachedInput + writes * cacheWrite + output * prices.output) / 1e6
  );
}

/** The cost if every token of the prompt is billed at the highest rate. */
export function highestCostOf(prices: Prices | undefined, input: number, output: number): number | null {
  if (!prices) return null;
  const highest = Math.max(prices.input, prices.cachedInput ?? 0, prices.cacheWrite ?? 0);
  return costOf({ input: highest, output: prices.output }, input, output);
}

/** Of a request that was never sent, or plainly rejected. */
export function noUsage(prices: Prices | undefined): Usage {
  return { inputTokens: 0, outputTokens: 0, usd: costOf(prices, 0, 0), estimated: false };
}

export interface Evidence {
  reported: ReportedUsage | undefined;
  /** The report covers the whole call; one from the middle of a cut stream is only a floor. */
  isFinal: boolean;
  estimateInput(): number;
  estimateOutput(): number;
}

/** Takes the provider's word where it gave one, and our estimate for the rest. A count of zero is not its word. */
export function usageOf(evidence: Evidence, prices: Prices | undefined): Usage {
  const { input = 0, output = 0, cached, written, usd, fee = 0 } = evidence.reported ?? {};
  const inputTokens = input || evidence.estimateInput();
  const outputTokens = output > 0 && evidence.isFinal ? output : Math.max(output, evidence.estimateOutput());
  const estimated = !evidence.isFinal || inputTokens !== input || outputTokens !== output;
  const priced = costOf(prices, inputTokens, outputTokens, cached, written);
  const cost = usd === undefined ? priced : estimated ? Math.max(usd, priced ?? 0) : usd;
  return { inputTokens, outputTokens, usd: cost === null ? null : cost + fee, estimated };
}
