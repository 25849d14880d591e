<script lang="ts">
  import { searchPath } from '../lib/links.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import type { SearchDetail } from '../lib/types.ts';
  import Copy from '../ui/Copy.svelte';
  import Notice from '../ui/Notice.svelte';

  const POLL_MS = 3000;

  const { id }: { id: string } = $props();
  // No event says that a runner has left.
  const search = new Resource<SearchDetail>(() => searchPath(id));
  const message = $derived(search.value?.waiting?.message);
  const command = $derived(search.value?.waiting?.command);
  $effect(() => {
    const timer = setInterval(() => search.refresh(), POLL_MS);
    return () => clearInterval(timer);
  });
</script>

{#if message}
  <Notice tone="warn">
    {message}
    {#if command}<code>{command}</code>{/if}
    {#snippet action()}{#if command}<Copy text={command} what="the command" />{/if}{/snippet}
  </Notice>
{/if}

<style>
  code {
    display: block;
    overflow-wrap: anywhere;
  }
</style>
