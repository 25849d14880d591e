<script lang="ts">
  import Code from './Code.svelte';

  type Files = Record<string, string> | null;
  const { before, after }: { before: Files; after: Files } = $props();

  const changes = $derived.by(() => {
    const [old, fresh] = [new Map(Object.entries(before ?? {})), new Map(Object.entries(after ?? {}))];
    const paths = [...fresh.keys(), ...[...old.keys()].filter((path) => !fresh.has(path))];
    return paths
      .filter((path) => old.get(path) !== fresh.get(path))
      .map((path) => ({
        path,
        original: old.get(path) ?? '',
        text: fresh.get(path) ?? '',
        name: paths.length > 1 && path + (!fresh.has(path) ? ' (removed)' : before && !old.has(path) ? ' (added)' : ''),
      }));
  });
</script>

<div class="stack tight">
  {#each changes as { path, original, text, name } (path)}
    {#if name}<p class="small muted">{name}</p>{/if}
    <Code {path} {text} {original} label="Changes to {path}" />
  {:else}
    <p class="muted small">The two programs are the same.</p>
  {/each}
</div>
