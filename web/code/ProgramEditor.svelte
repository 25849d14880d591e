<script lang="ts">
  import Choices from '../ui/Choices.svelte';
  import Code from './Code.svelte';

  let { files = $bindable(), entry }: { files: Record<string, string>; entry: string } = $props();
  let path = $derived(entry);
  const paths = $derived(Object.keys(files));
</script>

{#if paths.length > 1}
  <Choices label="File" choices={paths} value={path} onchange={(choice) => (path = choice)} />
{/if}
<Code
  {path}
  text={files[path] ?? ''}
  height="min(380px, 45dvh)"
  onchange={(text) => (files = { ...files, [path]: text })}
/>
