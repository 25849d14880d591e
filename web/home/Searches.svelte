<script lang="ts">
  import { liveSearches } from '../lib/feed.svelte.ts';
  import { route } from '../lib/route.svelte.ts';
  import Choices from '../ui/Choices.svelte';
  import Empty from '../ui/Empty.svelte';
  import Heading from '../ui/Heading.svelte';
  import Loaded from '../ui/Loaded.svelte';
  import More from '../ui/More.svelte';
  import SearchTable from './SearchTable.svelte';

  const STATUSES = ['all', 'running', 'paused', 'completed', 'stopped', 'failed'] as const;
  const status = $derived(route.choice('status', STATUSES));
  const searches = liveSearches(() => ({ status: status === 'all' ? null : status }));
</script>

<div class="stack">
  <Heading title="Searches">
    Every search on every problem, newest first.
    {#snippet actions()}
      <Choices label="Status" choices={STATUSES} value={status} onchange={(status) => route.set({ status })} />
    {/snippet}
  </Heading>
  <div class="card">
    <Loaded resource={searches} what="the searches">
      {#snippet children({ items })}
        {#if items.length > 0}
          <SearchTable searches={items} />
          <More list={searches} />
        {:else}
          <Empty title={status === 'all' ? 'No searches yet' : `No ${status} search`}>
            <a href="/">Pick a problem</a> to start one.
          </Empty>
        {/if}
      {/snippet}
    </Loaded>
  </div>
</div>
