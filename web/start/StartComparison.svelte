<script lang="ts">
  import { untrack } from 'svelte';
  import { post, withQuery } from '../lib/api.ts';
  import { hasHardLimit } from '../lib/budget.ts';
  import { dollars, plural } from '../lib/format.ts';
  import { route } from '../lib/route.svelte.ts';
  import type { Budget, Comparison, ComparisonRequest, ProblemDetail } from '../lib/types.ts';
  import Dialog from '../ui/Dialog.svelte';
  import Loading from '../ui/Loading.svelte';
  import Notice from '../ui/Notice.svelte';
  import BudgetFields from './BudgetFields.svelte';
  import ModelFields from './ModelFields.svelte';
  import { firstBudget, idempotency, Offer } from './options.svelte.ts';

  const { problem, onclose }: { problem: ProblemDetail; onclose: () => void } = $props();
  const offer = new Offer();
  const keyFor = idempotency();
  const CONTROL = 'best-of-n';

  let budget: Budget = $derived(offer.ready ? untrack(() => firstBudget(problem, offer)) : {});
  let ticked = $state(['default']);
  let seeds = $state(3);

  const strategies = $derived(
    (offer.strategies.value ?? [])
      .filter((strategy) => ticked.includes(strategy.name) && !offer.lacksModelFor(strategy))
      .map(({ name }) => name),
  );
  const addsControl = $derived(offer.chosen.length > 0 && !strategies.includes(CONTROL));
  const searches = $derived((strategies.length + Number(addsControl)) * seeds);

  async function start(): Promise<void> {
    const { name, version } = problem;
    const request: ComparisonRequest = { problem: name, version, strategies, seeds, budget, models: offer.chosen };
    const { id } = await post<Comparison>('/comparisons', request, keyFor(request));
    route.go(withQuery('/compare', { comparison: id }));
  }
</script>

<Dialog
  title="Compare strategies on {problem.name}"
  verb="Start {plural(searches, 'search', 'searches')}"
  ready={strategies.length > 0 && hasHardLimit(budget)}
  onsubmit={start}
  {onclose}
>
  {#if offer.error}
    <Notice tone="bad">{offer.error}</Notice>
  {:else if !offer.ready}
    <Loading height={360} />
  {:else}
    <ModelFields {offer} />
    <fieldset>
      <legend>Strategies</legend>
      <div class="fields strategies">
        {#each offer.strategies.value ?? [] as strategy (strategy.name)}
          {const unfit = $derived(offer.lacksModelFor(strategy))}
          <label class={['check', { muted: unfit }]} title={unfit ? 'Needs a model' : strategy.description}>
            <input type="checkbox" value={strategy.name} disabled={unfit} bind:group={ticked} />
            {strategy.name}
          </label>
        {/each}
      </div>
      {#if addsControl}<p class="muted small">{CONTROL} joins them, as the control.</p>{/if}
    </fieldset>
    <div class="fields">
      <label class="field">Searches of each <input type="number" min="1" max="50" required bind:value={seeds} /></label>
    </div>
    <BudgetFields bind:budget subject="Each of the {searches} searches ends" />
    {#if budget.usd}<p class="small"><strong>In all, at most {dollars(budget.usd * searches)}.</strong></p>{/if}
  {/if}
</Dialog>

<style>
  .strategies {
    row-gap: 0;
  }
</style>
