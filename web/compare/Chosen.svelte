<script lang="ts">
  import { getAll, withQuery } from '../lib/api.ts';
  import { liveSearches, onSearch } from '../lib/feed.svelte.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import { route } from '../lib/route.svelte.ts';
  import type { Curves, ProblemSummary } from '../lib/types.ts';
  import Choices from '../ui/Choices.svelte';
  import Empty from '../ui/Empty.svelte';
  import Heading from '../ui/Heading.svelte';
  import Loaded from '../ui/Loaded.svelte';
  import Picker from './Picker.svelte';
  import Results from './Results.svelte';

  const GROUPINGS = ['search', 'strategy'] as const;
  const by = $derived(route.choice('by', GROUPINGS));
  const named = $derived(route.param('searches')?.split(','));

  const problems = new Resource<ProblemSummary[]>(() => '/problems', { load: getAll });
  const searches = liveSearches(() => ({ problem: route.param('problem'), limit: 1000 }));
  const all = $derived(searches.value?.items ?? []);
  const problem = $derived(route.param('problem') ?? (all.find(({ id }) => named?.includes(id)) ?? all[0])?.problem);
  const offered = $derived(all.filter((search) => search.problem === problem));
  /** Until the user chooses, the newest few. */
  const chosen = $derived(
    named
      ? offered.filter(({ id }) => named.includes(id))
      : offered.filter(({ version }) => version === offered[0]?.version).slice(0, 4),
  );
  const ids = $derived(chosen.map(({ id }) => id));

  const curves = new Resource<Curves>(
    () => (ids.length > 0 ? withQuery('/curves', { searches: ids.join(), by }) : null),
    {
      watch: () => null,
      pause: 2000,
      keep: true,
    },
  );
  onSearch(({ id }) => ids.includes(id) && curves.refresh());
</script>

<Heading title="Compare">
  Searches of one problem, side by side. Group them by strategy to get confidence bands.
  {#snippet actions()}
    <select
      aria-label="Problem"
      value={problem}
      onchange={(event) => route.go(withQuery('/compare', { problem: event.currentTarget.value }))}
    >
      {#each problems.value ?? [] as { name } (name)}<option>{name}</option>{/each}
    </select>
    <Choices
      label="Group"
      choices={GROUPINGS}
      value={by}
      name={(choice) => `By ${choice}`}
      onchange={(by) => route.set({ by })}
    />
  {/snippet}
</Heading>

<Loaded resource={searches} what="the searches">
  {#if offered.length === 0}
    <div class="card">
      <Empty title="Nothing to compare yet">
        <a href="/">Open a problem</a> and start some searches, or press “Compare strategies” there.
      </Empty>
    </div>
  {:else}
    <div class="split">
      <div class="stack">
        {#if ids.length === 0}
          <div class="card"><Empty title="No search is ticked">Tick some in the list to see their curves.</Empty></div>
        {:else}
          <Loaded resource={curves} what="the curves">
            {#snippet children(value)}<Results curves={value} searches={offered} />{/snippet}
          </Loaded>
        {/if}
      </div>
      <div>
        <Picker {offered} {chosen} onchange={(picked) => route.set({ problem, searches: picked.join() || 'none' })} />
      </div>
    </div>
  {/if}
</Loaded>
