import { getAll } from '../lib/api.ts';
import { Resource } from '../lib/resource.svelte.ts';
import type { Budget, ModelSummary, ProblemDetail, SearchRequest, StrategySummary } from '../lib/types.ts';

/** What the service offers a new search, and which models the user has ticked. */
export class Offer {
  readonly strategies = new Resource<StrategySummary[]>(() => '/strategies', { load: getAll });
  readonly models = new Resource<ModelSummary[]>(() => '/models', { load: getAll });
  #ticked = $state.raw<string[]>();
  readonly chosen = $derived(
    (this.models.value ?? [])
      .filter((model) => this.#ticked?.includes(model.name) ?? model.default)
      .map(({ name }) => name),
  );
  readonly groups = $derived(
    [true, false].map((featured) => ({
      label: featured ? 'Main strategies' : 'From the papers',
      strategies: (this.strategies.value ?? []).filter((strategy) => strategy.featured === featured),
    })),
  );
  readonly ready = $derived(Boolean(this.strategies.value && this.models.value));
  readonly error = $derived(this.strategies.error ?? this.models.error);

  constructor(ticked?: string[]) {
    this.#ticked = ticked;
  }

  toggle(model: string): void {
    this.#ticked = this.chosen.includes(model) ? this.chosen.filter((name) => name !== model) : [...this.chosen, model];
  }

  lacksModelFor(strategy: StrategySummary): boolean {
    return strategy.needsModel && this.chosen.length === 0;
  }
}

/** Modest where candidates cost money, and roomy where they are free. */
export function firstBudget(problem: ProblemDetail, offer: Offer): Budget {
  const hasAgent = offer.models.value?.some(({ name, agent }) => agent && offer.chosen.includes(name));
  return { candidates: problem.manifest.search.candidates ?? (hasAgent ? 20 : offer.chosen.length > 0 ? 100 : 2000) };
}

/** Settings as they are typed, which may be nothing. */
export function parseSettings(typed: string): { value?: SearchRequest['settings']; error?: string } {
  try {
    return { value: typed.trim() ? JSON.parse(typed) : undefined };
  } catch (error) {
    return { error: String(error) };
  }
}

/** Makes a repeat of the same request harmless, should the first answer get lost. */
export function idempotency(): (request: object) => Record<string, string> {
  let last = { body: '', key: '' };
  return (request) => {
    const body = JSON.stringify(request);
    if (body !== last.body) last = { body, key: crypto.getRandomValues(new Uint32Array(4)).join('-') };
    return { 'idempotency-key': last.key };
  };
}
