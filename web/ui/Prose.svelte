<script lang="ts">
  import { blocksOf } from '../lib/prose.ts';

  const { text }: { text: string } = $props();
</script>

<div class="stack tight">
  {#each blocksOf(text) as block, index (index)}
    {#if block.verbatim}
      <pre>{block.text}</pre>
    {:else}
      <p>
        {#each block.text.split(/`([^`]+)`/) as part, at (at)}{#if at % 2}<code>{part}</code>{:else}{part}{/if}{/each}
      </p>
    {/if}
  {/each}
</div>

<style>
  p {
    max-width: 80ch;
    font-size: var(--text-dense);
    line-height: 1.6;
    white-space: pre-line;
  }
</style>
