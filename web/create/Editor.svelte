<script lang="ts">
  import { untrack } from 'svelte';
  import Code from '../code/Code.svelte';
  import FileList from '../code/FileList.svelte';
  import Workbench from '../code/Workbench.svelte';
  import Dialog from '../ui/Dialog.svelte';
  import Empty from '../ui/Empty.svelte';
  import IconButton from '../ui/IconButton.svelte';
  import Panel from '../ui/Panel.svelte';
  import type { Draft } from './draft.svelte.ts';
  import FileButton from './FileButton.svelte';
  import { MANIFEST, type Fault } from './folder.ts';

  interface Props {
    draft: Draft;
    faults: Fault[];
    ondata: (files: [string, Blob][]) => void;
    onreset: () => void;
  }

  const NOTES = { saving: 'Saving your draft…', kept: 'Your draft is kept in this browser', failed: '' };

  const { draft, faults, ondata, onreset }: Props = $props();
  const files = $derived(
    [...draft.folder].map(([path, content]) => ({
      path,
      bytes: typeof content === 'string' ? undefined : content.size,
    })),
  );
  let chosen = $state(untrack(() => files.find(({ path }) => MANIFEST.test(path))?.path));
  const path = $derived(chosen !== undefined && draft.folder.has(chosen) ? chosen : (files[0]?.path ?? ''));
  const content = $derived(draft.folder.get(path));
  let dialog = $state<'add' | 'remove'>();
  let newPath = $state('');
  const onclose = (): void => (dialog = undefined);

  $effect(() => {
    if (faults[0]) chosen = faults[0].path;
  });

  async function add(): Promise<void> {
    const wanted = newPath.trim();
    if (draft.folder.has(wanted)) throw new Error(`There is a file named ${wanted} already.`);
    draft.set(wanted, '');
    [chosen, newPath] = [wanted, ''];
  }
</script>

<Panel title="Files" note={draft.changed ? NOTES[draft.storage] : ''}>
  {#snippet tools()}
    {#if draft.changed}<button class="button quiet" onclick={onreset}>Start over</button>{/if}
    {#if content !== undefined}<IconButton
        icon="trash"
        label="Remove {path}"
        onclick={() => (dialog = 'remove')}
      />{/if}
  {/snippet}
  <Workbench>
    {#snippet list()}
      <FileList {files} current={path} onselect={(file) => (chosen = file)} />
      <div class="row">
        <button class="button" onclick={() => (dialog = 'add')}>New file</button>
        <FileButton label="Add data" multiple onfiles={ondata} />
      </div>
    {/snippet}
    {#if typeof content === 'string'}
      {#key draft.generation}<Code
          {path}
          text={content}
          height="max(320px, 100dvh - 340px)"
          fault={faults.find((fault) => fault.path === path)}
          onchange={(text) => draft.set(path, text)}
        />{/key}
    {:else if content}
      <Empty title="This file is not edited here">It is sent just as it is.</Empty>
    {:else}
      <Empty title="No files">Add one, or start over.</Empty>
    {/if}
  </Workbench>
</Panel>

{#if dialog === 'add'}
  <Dialog title="New file" verb="Add" ready={newPath.trim() !== ''} onsubmit={add} {onclose}>
    <label class="field">Path <input placeholder="data/cases.json" bind:value={newPath} /></label>
  </Dialog>
{:else if dialog === 'remove'}
  <Dialog title="Remove this file?" verb="Remove" danger onsubmit={async () => draft.set(path, undefined)} {onclose}>
    <p>{path} leaves the draft.</p>
  </Dialog>
{/if}
