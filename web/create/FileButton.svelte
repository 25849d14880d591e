<script lang="ts">
  import type { HTMLInputAttributes } from 'svelte/elements';
  import { chosenFiles } from './folder.ts';

  const {
    label,
    onfiles,
    ...rest
  }: { label: string; onfiles: (files: [string, Blob][]) => void } & HTMLInputAttributes = $props();
  let input: HTMLInputElement;

  function onchange(): void {
    onfiles(chosenFiles(input.files));
    // So that the same file can be chosen again.
    input.value = '';
  }
</script>

<button class="button" onclick={() => input.click()}>{label}</button>
<input bind:this={input} type="file" hidden {onchange} {...rest} />
