<script lang="ts">
  import SearchTable from '../home/SearchTable.svelte';
  import { withQuery } from '../lib/api.ts';
  import { onSearch } from '../lib/feed.svelte.ts';
  import { plural } from '../lib/format.ts';
  import { problemPath } from '../lib/links.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import type { Comparison } from '../lib/types.ts';
  import Heading from '../ui/Heading.svelte';
  import Loaded from '../ui/Loaded.svelte';
  import Notice from '../ui/Notice.svelte';
  import Panel from '../ui/Panel.svelte';
  import Status from '../ui/Status.svelte';
  import Results from './Results.svelte';
  import SteerAll from './SteerAll.svelte';

  const { id }: { id: string } = $props();
  const comparison = new Resource<Comparison>(() => `/comparisons/${encodeURIComponent(id)}`, {
    watch: () => null,
    pause: 2000,
  });
  onSearch(
    (search) => search.comparison === id && comparison.refresh(),
    () => comparison.refresh(),
  );
</script>

<Loaded resource={comparison} what="this comparison">
  {#snippet children(value)}
    {const { searches } = $derived(value)}
    {const problem = $derived(searches[0]?.problem ?? '')}
    <Heading title="Strategies compared">
      {plural(searches.length, 'search', 'searches')} of <a href={problemPath(problem)}>{problem}</a>,
      {value.sameBudget ? 'each with the same budget' : 'whose budgets now differ'}.
      {#snippet badges()}{#if !value.ended}<Status status={value.running ? 'running' : 'paused'} />{/if}{/snippet}
      {#snippet actions()}
        {#if visitor.mayAct}<SteerAll
            comparison={value}
            onchange={(changed) => comparison.update(() => changed)}
          />{/if}
        <a
          class="button"
          href={withQuery('/compare', { problem, searches: searches.map(({ id }) => id).join(), by: 'strategy' })}
        >
          Choose other searches
        </a>
      {/snippet}
    </Heading>
    {#each new Set(searches.filter(({ fault }) => fault).map(({ reason }) => reason)) as reason (reason)}
      <Notice tone="bad">{reason}</Notice>
    {/each}
    <Notice tone={value.verdict?.winner ? 'good' : 'plain'}>
      {value.verdict?.text ?? 'The verdict comes once every search has ended.'}
    </Notice>
    <Results curves={value} {searches} />
    <Panel title="Its searches" flush><SearchTable {searches} /></Panel>
  {/snippet}
</Loaded>
