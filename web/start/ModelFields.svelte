<script lang="ts">
  import InstalledAgent from '../models/InstalledAgent.svelte';
  import type { Offer } from './options.svelte.ts';

  const { offer }: { offer: Offer } = $props();
</script>

<fieldset>
  <legend>Models</legend>
  <div class="row models">
    {#each offer.models.value ?? [] as { name, agent, priced } (name)}
      <label class="check">
        <input type="checkbox" checked={offer.chosen.includes(name)} onchange={() => offer.toggle(name)} />
        {name}
        {#if name === 'external'}<span class="muted">(you answer the prompts)</span>{/if}
        {#if agent}<span class="muted">(coding agent{priced ? '' : ', cost unknown'})</span>{/if}
      </label>
    {/each}
  </div>
  {#if offer.chosen.length === 0}
    <p class="muted small">No model is in use: programs are changed by their syntax alone, at no cost.</p>
    <InstalledAgent models={offer.models.value ?? []} />
  {/if}
</fieldset>

<style>
  .models {
    gap: 0 var(--gap);
  }
</style>
