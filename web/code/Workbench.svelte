<script lang="ts">
  import type { Snippet } from 'svelte';

  /** A list of files, and beside it the open one. */
  const { list, children }: { list: Snippet; children: Snippet } = $props();
</script>

<div class="bench">
  <div class="stack tight">{@render list()}</div>
  <div class="stack tight">{@render children()}</div>
</div>

<style>
  .bench {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 12px;
  }

  @container (min-width: 680px) {
    .bench {
      grid-template-columns: 210px minmax(0, 1fr);
    }
  }
</style>
