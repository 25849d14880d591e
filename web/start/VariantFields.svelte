<script lang="ts">
  import IconButton from '../ui/IconButton.svelte';
  import { parseSettings, type Offer } from './options.svelte.ts';
  import StrategyOptions from './StrategyOptions.svelte';

  interface Props {
    offer: Offer;
    /** With their settings as typed. */
    variants: { strategy: string; typed: string }[];
  }

  let { offer, variants = $bindable() }: Props = $props();
</script>

{#each variants as variant, index (variant)}
  {const error = $derived(parseSettings(variant.typed).error)}
  <fieldset class="stack tight">
    <legend>Variant {index + 1}</legend>
    <div class="row apart">
      <select aria-label="Strategy of variant {index + 1}" bind:value={variant.strategy}>
        <StrategyOptions {offer} />
      </select>
      <IconButton icon="trash" label="Remove variant {index + 1}" onclick={() => variants.splice(index, 1)} />
    </div>
    <label class="field">
      Settings to lay over the strategy's own, as JSON
      <textarea class="mono" rows="2" required placeholder={'{ "repairs": 2 }'} bind:value={variant.typed}></textarea>
    </label>
    {#if error}<p class="bad small">{error}</p>{/if}
  </fieldset>
{/each}
<div>
  <button type="button" class="button" onclick={() => variants.push({ strategy: 'default', typed: '' })}>
    Add a variant with other settings
  </button>
</div>
