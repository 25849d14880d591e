<script lang="ts">
  import type { Kept } from '../lib/kept.svelte.ts';
  import type { ProblemDetail } from '../lib/types.ts';
  import Choices from '../ui/Choices.svelte';
  import Code from './Code.svelte';

  interface Props {
    program: ProblemDetail['seed'];
    /** The files once they are edited. They outlive the dialog that the editor is in. */
    edits: Kept<Record<string, string>>;
  }

  const { program, edits }: Props = $props();
  const files = $derived(edits.value ?? program.files);
  const paths = $derived(Object.keys(files));
  let path = $derived(program.entry);
  let generation = $state(0);

  function reset(): void {
    edits.value = null;
    generation++;
  }
</script>

{#if paths.length > 1}
  <Choices label="File" choices={paths} value={path} onchange={(choice) => (path = choice)} />
{/if}
{#key generation}
  <Code
    {path}
    text={files[path] ?? ''}
    height="min(380px, 45dvh)"
    onchange={(text) => (edits.value = { ...files, [path]: text })}
  />
{/key}
{#if edits.value}
  <div class="row apart muted small">
    Your edits stay in this tab if you close this.
    <button type="button" class="button quiet" onclick={reset}>Start over</button>
  </div>
{/if}
