<script lang="ts" generics="Item">
  import type { List } from '../lib/list.svelte.ts';

  const { list }: { list: List<Item> } = $props();
</script>

{#if list.value?.next}
  <div><button class="button quiet" onclick={() => list.more()}>Show more</button></div>
{/if}

<style>
  div {
    padding: 6px;
    border-top: 1px solid var(--line);
    text-align: center;
  }
</style>
