<script lang="ts">
  import Code from '../code/Code.svelte';
  import { route } from '../lib/route.svelte.ts';
  import Choices from '../ui/Choices.svelte';
  import Copy from '../ui/Copy.svelte';

  const MOST_BUTTONS = 3;

  const { files, entry }: { files: Record<string, string>; entry: string } = $props();
  const paths = $derived([entry, ...Object.keys(files).filter((path) => path !== entry)] as const);
  const path = $derived(route.choice('file', paths));
  const text = $derived(files[path] ?? '');
</script>

<div class="stack tight">
  <div class="row apart">
    {#if paths.length > MOST_BUTTONS}
      <select aria-label="File" value={path} onchange={(event) => route.set({ file: event.currentTarget.value })}>
        {#each paths as choice (choice)}<option>{choice}</option>{/each}
      </select>
    {:else if paths.length > 1}
      <Choices label="File" choices={paths} value={path} onchange={(file) => route.set({ file })} />
    {:else}
      <span class="muted small">{path}</span>
    {/if}
    <Copy {text} what="the code" />
  </div>
  <Code {path} {text} />
</div>
