<script lang="ts">
  import { isWebAddress } from '../lib/links.ts';
  import type { PublishedFigure } from '../lib/scores.ts';

  const { figure }: { figure: PublishedFigure } = $props();
</script>

{#if isWebAddress(figure.source)}
  <a href={figure.source} target="_blank" rel="noreferrer">{figure.by}</a>
{:else}
  {figure.by} <span class="muted">{figure.source}</span>
{/if}
