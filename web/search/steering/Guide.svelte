<script lang="ts">
  import { untrack } from 'svelte';
  import type { Search } from '../../lib/types.ts';
  import Dialog from '../../ui/Dialog.svelte';
  import Notice from '../../ui/Notice.svelte';
  import { steer } from './steer.ts';

  const { search, guidance, onclose }: { search: Search; guidance: string; onclose: () => void } = $props();
  let text = $state(untrack(() => guidance));
</script>

<Dialog
  title="Give guidance"
  verb="Save"
  onsubmit={() => steer(search.id, 'guidance', { text: text.trim() })}
  {onclose}
>
  <label class="field">
    What the model should know or try
    <textarea rows="6" bind:value={text}></textarea>
  </label>
  <p class="muted small">It goes into every prompt from now on. Empty the field to take it back.</p>
  {#if search.models.length === 0}<Notice tone="warn">This search uses no model, so nothing will read it.</Notice>{/if}
</Dialog>
