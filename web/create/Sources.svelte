<script lang="ts">
  import { getAll, withQuery } from '../lib/api.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import { route } from '../lib/route.svelte.ts';
  import type { ProblemSummary } from '../lib/types.ts';
  import Icon from '../ui/Icon.svelte';
  import FileButton from './FileButton.svelte';
  import { droppedFiles } from './folder.ts';

  interface Props {
    /** The chosen template; empty for the starter, and null where there is no choice. */
    template: string | null;
    onfiles: (files: Promise<[string, Blob][]>) => void;
  }

  const { template, onfiles }: Props = $props();
  const problems = new Resource<ProblemSummary[]>(() => '/problems', { load: getAll });
  let hovering = $state(false);
  const holdsFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false;

  function ondragover(event: DragEvent): void {
    hovering = holdsFiles(event);
    if (hovering) event.preventDefault();
  }

  /** It captures, or the editor would paste a dropped file's text. */
  function ondropcapture(event: DragEvent): void {
    hovering = false;
    if (!event.dataTransfer || !holdsFiles(event)) return;
    event.preventDefault();
    event.stopPropagation();
    onfiles(droppedFiles(event.dataTransfer));
  }
</script>

<svelte:window {ondragover} {ondropcapture} ondragleave={() => (hovering = false)} />

<div class={['row apart sources', { hovering }]}>
  {#if template !== null}
    <label class="row">
      Template
      <select value={template} onchange={(event) => route.go(withQuery('/new', { from: event.currentTarget.value }))}>
        <option value="">A small starter</option>
        {#each problems.value ?? [] as { name } (name)}<option>{name}</option>{/each}
      </select>
    </label>
  {/if}
  <div class="row">
    <span class="row muted"><Icon name="upload" /> Drop a folder, a zip or a CSV anywhere, or</span>
    <FileButton label="Choose a folder" webkitdirectory onfiles={(files) => onfiles(Promise.resolve(files))} />
    <FileButton label="Choose a file" onfiles={(files) => onfiles(Promise.resolve(files))} />
  </div>
</div>

<style>
  .sources {
    padding: 12px var(--gap);
    border: 1px dashed var(--line-strong);
    border-radius: var(--radius);
    font-size: var(--text-dense);
  }

  .hovering {
    border-color: var(--accent);
    background: var(--accent-soft);
  }
</style>
