<script lang="ts">
  import SearchTable from '../home/SearchTable.svelte';
  import { withQuery } from '../lib/api.ts';
  import { onSearch } from '../lib/feed.svelte.ts';
  import { plural } from '../lib/format.ts';
  import { problemPath } from '../lib/links.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import type { Comparison } from '../lib/types.ts';
  import Heading from '../ui/Heading.svelte';
  import Loaded from '../ui/Loaded.svelte';
  import Panel from '../ui/Panel.svelte';
  import Status from '../ui/Status.svelte';
  import Results from './Results.svelte';

  const { id }: { id: string } = $props();
  const comparison = new Resource<Comparison>(() => `/comparisons/${encodeURIComponent(id)}`, {
    watch: () => null,
    pause: 2000,
  });
  onSearch((search) => search.comparison === id && comparison.refresh());
</script>

<Loaded resource={comparison} what="this comparison">
  {#snippet children(value)}
    {const { searches } = $derived(value)}
    {const problem = $derived(searches[0]?.problem ?? '')}
    <Heading title="Strategies compared">
      {plural(searches.length, 'search', 'searches')} of <a href={problemPath(problem)}>{problem}</a>, each with the
      same budget.
      {#snippet badges()}{#if value.running}<Status status="running" />{/if}{/snippet}
      {#snippet actions()}
        <a
          class="button"
          href={withQuery('/compare', { problem, searches: searches.map(({ id }) => id).join(), by: 'strategy' })}
        >
          Choose other searches
        </a>
      {/snippet}
    </Heading>
    <Results curves={value} {searches} />
    <Panel title="Its searches" flush><SearchTable {searches} /></Panel>
  {/snippet}
</Loaded>
