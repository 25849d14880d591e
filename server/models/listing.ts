/** What providers publish about their models, from the table that is bundled with `@pydantic/genai-prices`. */
import { calcPrice, findProvider, type ModelPrice, type PriceCalculationResult } from '@pydantic/genai-prices';
import type { Prices } from './settings.ts';

interface Listed {
  model: string;
  /** The table's id for the provider. */
  listedAs?: string;
  parameters: Record<string, unknown>;
  /** The operator's own, which override the table. */
  prices?: Prices;
}

function rateOf(price: ModelPrice[string], inputTokens: number): number | undefined {
  if (typeof price !== 'object') return price;
  return price.tiers.findLast(({ start }) => inputTokens > start)?.price ?? price.base;
}

export function listedAt(url: string): string | undefined {
  return findProvider({ providerApiUrl: url })?.id;
}

/** A model's id alone never decides: the same open model is free on one server and costs money on the next. */
function lookUp({ model, listedAs: providerId, parameters: { service_tier } }: Listed): PriceCalculationResult {
  const priceContext = typeof service_tier === 'string' ? { service_tier } : undefined;
  return providerId === undefined ? null : calcPrice({}, model, { providerId, priceContext });
}

export function listedContextOf(listed: Listed): number | undefined {
  return lookUp(listed)?.model.context_window;
}

/** The prices at this moment for a prompt of this size: some rise with a long prompt, or at certain hours. */
export function pricesOf(listed: Listed, inputTokens = 0): Prices | undefined {
  if (listed.prices) return listed.prices;
  const rates = lookUp(listed)?.model_price;
  const [input, cachedInput, cacheWrite, output = 0] = ['input', 'cache_read', 'cache_write', 'output'].map((kind) =>
    rateOf(rates?.[`${kind}_mtok`], inputTokens),
  );
  return input === undefined ? undefined : { input, cachedInput, cacheWrite, output };
}
