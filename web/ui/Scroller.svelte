<script lang="ts">
  import type { Snippet } from 'svelte';

  const { label, height, children }: { label: string; height?: string; children: Snippet } = $props();
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard can scroll only what it can reach) -->
<div role="group" aria-label={label} tabindex="0" style:max-height={height}>{@render children()}</div>

<style>
  div {
    position: relative;
    overflow: auto;
    outline-offset: -2px;
    scrollbar-width: thin;
  }
</style>
