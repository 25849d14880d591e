<script lang="ts">
  import type { Offer } from './options.svelte.ts';

  const { offer }: { offer: Offer } = $props();
</script>

{#each offer.groups as { label, strategies } (label)}
  <optgroup {label}>
    {#each strategies as { name } (name)}<option>{name}</option>{/each}
  </optgroup>
{/each}
