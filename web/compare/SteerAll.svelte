<script lang="ts">
  import { attempt } from '../lib/actions.svelte.ts';
  import { post } from '../lib/api.ts';
  import type { Comparison } from '../lib/types.ts';
  import Dialog from '../ui/Dialog.svelte';
  import Icon from '../ui/Icon.svelte';

  const { comparison, onchange }: { comparison: Comparison; onchange: (changed: Comparison) => void } = $props();
  let stopping = $state(false);

  async function steer(command: 'pause' | 'resume' | 'stop'): Promise<void> {
    onchange(await post<Comparison>(`/comparisons/${comparison.id}/${command}`));
  }
</script>

{#if comparison.running}
  <button class="button" onclick={() => attempt(() => steer('pause'))}><Icon name="pause" /> Pause all</button>
{/if}
{#if comparison.searches.some(({ status }) => status === 'paused')}
  <button class="button" onclick={() => attempt(() => steer('resume'))}><Icon name="play" /> Resume all</button>
{/if}
{#if !comparison.ended}
  <button class="button" onclick={() => (stopping = true)}><Icon name="stop" /> Stop all</button>
{/if}

{#if stopping}
  <Dialog
    title="Stop all its searches?"
    verb="Stop"
    danger
    onsubmit={() => steer('stop')}
    onclose={() => (stopping = false)}
  >
    <p>Everything that they found is kept, but there will be no verdict. To go on later, pause them instead.</p>
  </Dialog>
{/if}
