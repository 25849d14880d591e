<script lang="ts">
  import { untrack } from 'svelte';
  import { post } from '../lib/api.ts';
  import { hasHardLimit } from '../lib/budget.ts';
  import { candidateRoute, numberOf, searchPath } from '../lib/links.ts';
  import { route } from '../lib/route.svelte.ts';
  import type { Budget, ForkRequest, ProblemDetail, Search, SearchRequest } from '../lib/types.ts';
  import Dialog from '../ui/Dialog.svelte';
  import Loading from '../ui/Loading.svelte';
  import Notice from '../ui/Notice.svelte';
  import BudgetFields from './BudgetFields.svelte';
  import Estimate from './Estimate.svelte';
  import ModelFields from './ModelFields.svelte';
  import { firstBudget, idempotency, Offer, parseSettings } from './options.svelte.ts';
  import StrategyOptions from './StrategyOptions.svelte';

  interface Props {
    problem: ProblemDetail;
    /** Start from a candidate, with its search's choices filled in. */
    fork?: { search: Search; candidate: string };
    onclose: () => void;
  }

  const { problem, fork, onclose }: Props = $props();
  const source = untrack(() => fork?.search);
  const offer = new Offer(source?.models);
  const keyFor = idempotency();

  let strategy = $state(source?.strategy ?? untrack(() => problem.manifest.search.strategy) ?? 'default');
  let ownBudget = $state.raw<Budget | undefined>(source?.budget.candidates === 0 ? undefined : source?.budget);
  const budget = $derived(ownBudget ?? firstBudget(problem, offer));
  let label = $state('');
  let concurrency = $state(source?.concurrency ?? null);
  let seed = $state<number | null>(null);
  let seeds = $state<string[]>([]);
  let overrides = $state('');
  let inherit = $state(true);

  const picked = $derived(offer.strategies.value?.find(({ name }) => name === strategy));
  const unfit = $derived(picked !== undefined && offer.lacksModelFor(picked));
  const keepsSettings = $derived(strategy === source?.strategy && source.models.length > 0 === offer.chosen.length > 0);
  const settings = $derived(parseSettings(overrides));
  const ready = $derived(offer.ready && hasHardLimit(budget) && !unfit && !settings.error);
  const choices = $derived({
    strategy,
    budget,
    models: offer.chosen,
    settings: settings.value,
    label: label.trim() || undefined,
    concurrency: concurrency ?? undefined,
    seed: seed ?? undefined,
    seeds: seeds.length > 0 ? seeds.map((name) => ({ name })) : undefined,
  });
  const request: SearchRequest | ForkRequest = $derived(
    fork ? { ...choices, inherit } : { problem: problem.name, version: problem.version, ...choices },
  );
  const [path, previews] = $derived(
    fork
      ? [candidateRoute(fork.candidate, '/fork'), candidateRoute(fork.candidate, '/fork-previews')]
      : ['/searches', '/previews'],
  );

  async function start(): Promise<void> {
    route.go(searchPath((await post<Search>(path, request, keyFor(request))).id));
  }
</script>

<Dialog
  title={fork ? `Fork from candidate ${numberOf(fork.candidate)}` : `Search ${problem.name}`}
  verb={fork ? 'Start the fork' : 'Start'}
  {ready}
  onsubmit={start}
  {onclose}
>
  {#if offer.error}
    <Notice tone="bad">{offer.error}</Notice>
  {:else if !offer.ready}
    <Loading height={360} />
  {:else}
    <div class="stack tight">
      <label class="field">
        <strong>Strategy</strong>
        <select bind:value={strategy}>
          <StrategyOptions {offer} />
        </select>
      </label>
      <p class="muted small">{picked?.description}</p>
      {#if unfit}<Notice tone="warn">This strategy needs a model. Tick one, or choose another strategy.</Notice>{/if}
    </div>
    <ModelFields {offer} />
    {#if source}
      <label class="check">
        <input type="checkbox" bind:checked={inherit} />
        {keepsSettings
          ? 'Keep the guidance and the settings'
          : "Keep the guidance; the settings will be the strategy's own"}
      </label>
    {/if}
    <BudgetFields bind:budget={() => budget, (typed) => (ownBudget = typed)} subject="The search ends" />
    {#if ready && offer.chosen.length > 0}<Estimate path={previews} {request} />{/if}
    <details>
      <summary>Label, concurrency and settings</summary>
      <div class="stack tight">
        <div class="fields">
          <label class="field">Label <input maxlength="200" bind:value={label} /></label>
          <label class="field">
            Calls in flight <input type="number" min="1" max="1024" placeholder="default" bind:value={concurrency} />
          </label>
          <label class="field">Random seed <input type="number" placeholder="any" bind:value={seed} /></label>
        </div>
        {#each problem.seeds as name (name)}
          <label class="check"><input type="checkbox" value={name} bind:group={seeds} /> Also start from {name}</label>
        {/each}
        <label class="field">
          Settings to lay over the strategy's own, as JSON
          <textarea class="mono" rows="5" placeholder={JSON.stringify(picked?.settings, null, 2)} bind:value={overrides}
          ></textarea>
        </label>
        {#if settings.error}<p class="bad small">{settings.error}</p>{/if}
      </div>
    </details>
  {/if}
</Dialog>
