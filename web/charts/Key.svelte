<script lang="ts">
  import type { Snippet } from 'svelte';

  /** One entry of a legend: a stroke, or a ramp of colours. */
  const { colours, dash = [], children }: { colours: string[]; dash?: number[]; children: Snippet } = $props();
  const length = $derived(colours.length > 1 ? 6 : 22);
</script>

<span>
  <svg width={colours.length * length} height="8" aria-hidden="true">
    {#each colours as colour, index (index)}
      <path
        d="M{index * length} 4h{length}"
        stroke={colour}
        stroke-width={colours.length > 1 ? 8 : 2}
        stroke-dasharray={dash.join(' ')}
      />
    {/each}
  </svg>
  {@render children()}
</span>

<style>
  span {
    display: inline-flex;
    align-items: center;
    gap: 6px;
    margin-right: 8px;
  }

  svg {
    flex: none;
    border-radius: 2px;
  }
</style>
