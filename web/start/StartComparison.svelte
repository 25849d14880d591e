<script lang="ts">
  import { post, withQuery } from '../lib/api.ts';
  import { hasHardLimit } from '../lib/budget.ts';
  import { dollars, plural } from '../lib/format.ts';
  import { route } from '../lib/route.svelte.ts';
  import type { Budget, Comparison, ComparisonRequest, ProblemDetail } from '../lib/types.ts';
  import Dialog from '../ui/Dialog.svelte';
  import Loading from '../ui/Loading.svelte';
  import Notice from '../ui/Notice.svelte';
  import BudgetFields from './BudgetFields.svelte';
  import Estimate from './Estimate.svelte';
  import ModelFields from './ModelFields.svelte';
  import { firstBudget, idempotency, Offer, parseSettings } from './options.svelte.ts';
  import VariantFields from './VariantFields.svelte';

  const { problem, onclose }: { problem: ProblemDetail; onclose: () => void } = $props();
  const offer = new Offer();
  const keyFor = idempotency();
  const CONTROL = 'best-of-n';

  let ownBudget = $state.raw<Budget>();
  const budget = $derived(ownBudget ?? firstBudget(problem, offer));
  const ticked = $state<Record<string, boolean>>({ default: true });
  let variants = $state<{ strategy: string; typed: string }[]>([]);
  let seeds = $state(3);

  const plain = $derived(
    (offer.strategies.value ?? [])
      .filter((strategy) => ticked[strategy.name] && !offer.lacksModelFor(strategy))
      .map(({ name }) => name),
  );
  const varied = $derived(variants.map(({ strategy, typed }) => ({ strategy, settings: parseSettings(typed).value })));
  const strategies = $derived([...plain, ...varied]);
  const usesModel = $derived(
    offer.chosen.length > 0 &&
      [...plain, ...varied.map(({ strategy }) => strategy)].some((name) => name !== 'model-free'),
  );
  const addsControl = $derived(usesModel && !plain.includes(CONTROL));
  const searches = $derived((strategies.length + Number(addsControl)) * seeds);
  const ready = $derived(strategies.length > 0 && varied.every(({ settings }) => settings) && hasHardLimit(budget));
  const request: ComparisonRequest = $derived({
    problem: problem.name,
    version: problem.version,
    strategies,
    seeds,
    budget,
    models: offer.chosen,
  });

  async function start(): Promise<void> {
    const { id } = await post<Comparison>('/comparisons', request, keyFor(request));
    route.go(withQuery('/compare', { comparison: id }));
  }
</script>

<Dialog
  title="Compare strategies on {problem.name}"
  verb="Start {plural(searches, 'search', 'searches')}"
  {ready}
  onsubmit={start}
  {onclose}
>
  {#if offer.error}
    <Notice tone="bad">{offer.error}</Notice>
  {:else if !offer.ready}
    <Loading height={360} />
  {:else}
    <ModelFields {offer} />
    {#each offer.groups as group (group.label)}
      <fieldset>
        <legend>{group.label}</legend>
        <div class="fields strategies">
          {#each group.strategies as strategy (strategy.name)}
            {const unfit = $derived(offer.lacksModelFor(strategy))}
            <label class={['check', { muted: unfit }]} title={unfit ? 'Needs a model' : strategy.description}>
              <input type="checkbox" disabled={unfit} bind:checked={ticked[strategy.name]} />
              {strategy.name}
            </label>
          {/each}
        </div>
      </fieldset>
    {/each}
    <VariantFields {offer} bind:variants />
    {#if addsControl}<p class="muted small">{CONTROL} joins them, as the control.</p>{/if}
    <div class="fields">
      <label class="field">Searches of each <input type="number" min="1" max="50" required bind:value={seeds} /></label>
    </div>
    <BudgetFields
      bind:budget={() => budget, (typed) => (ownBudget = typed)}
      subject="Each of the {searches} searches ends"
    />
    {#if budget.usd}<p class="small"><strong>In all, at most {dollars(budget.usd * searches)}.</strong></p>{/if}
    {#if ready && usesModel}<Estimate path="/comparison-previews" {request} />{/if}
  {/if}
</Dialog>

<style>
  .strategies {
    row-gap: 0;
  }
</style>
