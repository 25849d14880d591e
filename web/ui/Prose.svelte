<script lang="ts">
  import { blocksOf } from '../lib/prose.ts';
  import Words from './Words.svelte';

  const { text }: { text: string } = $props();
</script>

<div class="stack tight">
  {#each blocksOf(text) as block, index (index)}
    {#if block.verbatim}
      <pre>{block.text}</pre>
    {:else}
      <p><Words text={block.text} /></p>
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
