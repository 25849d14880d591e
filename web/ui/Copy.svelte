<script lang="ts">
  import { attempt } from '../lib/actions.svelte.ts';
  import Icon from './Icon.svelte';
  import IconButton from './IconButton.svelte';

  const { text, what, worded = false }: { text: string; what: string; worded?: boolean } = $props();
  let copied = $state(false);
  const icon = $derived(copied ? 'check' : 'copy');
  const label = $derived(copied ? 'Copied' : `Copy ${what}`);

  async function copy(): Promise<void> {
    if (isSecureContext) await navigator.clipboard.writeText(text);
    else copyByCommand();
    copied = true;
    setTimeout(() => (copied = false), 1500);
  }

  /** A page served over plain HTTP to another machine has no clipboard API. */
  function copyByCommand(): void {
    const fill = (event: ClipboardEvent): void => {
      event.clipboardData?.setData('text/plain', text);
      event.preventDefault();
    };
    document.addEventListener('copy', fill);
    const done = document.execCommand('copy');
    document.removeEventListener('copy', fill);
    if (!done) throw new Error('The browser refused to copy. Select the text and copy it by hand.');
  }
</script>

{#if worded}
  <button type="button" class="button" onclick={() => attempt(copy)}><Icon name={icon} /> {label}</button>
{:else}
  <IconButton {icon} {label} onclick={() => attempt(copy)} />
{/if}
