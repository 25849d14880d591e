<script lang="ts">
  import SearchTable from '../home/SearchTable.svelte';
  import { withQuery } from '../lib/api.ts';
  import type { List } from '../lib/list.svelte.ts';
  import type { Search } from '../lib/types.ts';
  import Empty from '../ui/Empty.svelte';
  import Loaded from '../ui/Loaded.svelte';
  import More from '../ui/More.svelte';
  import Panel from '../ui/Panel.svelte';

  const { searches, problem }: { searches: List<Search>; problem: string } = $props();
</script>

<Panel title="Searches of this problem" flush>
  {#snippet tools()}<a class="small" href={withQuery('/compare', { problem })}>Compare their curves</a>{/snippet}
  <Loaded resource={searches} what="the searches">
    {#snippet children({ items })}
      {#if items.length > 0}
        <SearchTable searches={items} />
        <More list={searches} />
      {:else}
        <Empty title="No searches yet">Start one with the button above.</Empty>
      {/if}
    {/snippet}
  </Loaded>
</Panel>
