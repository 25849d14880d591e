<script lang="ts">
  import { untrack } from 'svelte';
  import { Kept } from '../../lib/kept.svelte.ts';
  import type { Search } from '../../lib/types.ts';
  import Dialog from '../../ui/Dialog.svelte';
  import Notice from '../../ui/Notice.svelte';
  import { steer } from './steer.ts';

  const { search, guidance, onclose }: { search: Search; guidance: string; onclose: () => void } = $props();
  const typed = new Kept<string>(`guidance.${untrack(() => search.id)}`, 'tab');

  async function save(): Promise<void> {
    await steer(search.id, 'guidance', { text: (typed.value ?? guidance).trim() });
    typed.value = null;
  }
</script>

<Dialog title="Give guidance" verb="Save" onsubmit={save} {onclose}>
  <label class="field">
    What the model should know or try
    <textarea rows="6" bind:value={() => typed.value ?? guidance, (text) => (typed.value = text)}></textarea>
  </label>
  <p class="muted small">
    {#if search.status === 'running'}
      It goes into new prompts. Those that are already with a model go without it.
    {:else}
      It goes into the prompts once the search {search.status === 'stopped' ? 'is forked' : 'goes on, or is forked'}.
    {/if}
    Empty the field to take it back.
  </p>
  {#if search.models.length === 0}<Notice tone="warn">This search uses no model, so nothing will read it.</Notice>{/if}
</Dialog>
