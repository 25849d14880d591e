<script lang="ts">
  import { every } from '../lib/clock.ts';
  import { onSearch } from '../lib/feed.svelte.ts';
  import { searchPath } from '../lib/links.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import { connection } from '../lib/stream.svelte.ts';
  import type { Search } from '../lib/types.ts';
  import Empty from '../ui/Empty.svelte';
  import Loaded from '../ui/Loaded.svelte';
  import Workspace from './Workspace.svelte';

  const { id }: { id: string } = $props();
  let isDeleted = $state(false);
  // A hidden tab has no stream. It asks now and then, so that its title still tells the status and the best score.
  const resource = new Resource<Search>(() => searchPath(id), { watch: () => !connection.visible && every(30) });
  onSearch(
    (search) => search.id === id && resource.update(() => search),
    (deleted) => deleted === id && (isDeleted = true),
  );
</script>

{#if isDeleted}
  <Empty title="This search has been deleted"><a href="/searches">See the other searches</a></Empty>
{:else}
  <Loaded {resource} what="this search">
    {#snippet children(search)}<Workspace {search} />{/snippet}
  </Loaded>
{/if}
