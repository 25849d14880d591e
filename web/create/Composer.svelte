<script lang="ts">
  import { untrack } from 'svelte';
  import { Action, toasts } from '../lib/actions.svelte.ts';
  import { post, withQuery } from '../lib/api.ts';
  import { listed } from '../lib/format.ts';
  import { problemPath } from '../lib/links.ts';
  import { route } from '../lib/route.svelte.ts';
  import type { Checked, Submitted } from '../lib/types.ts';
  import Dialog from '../ui/Dialog.svelte';
  import Heading from '../ui/Heading.svelte';
  import Icon from '../ui/Icon.svelte';
  import Loading from '../ui/Loading.svelte';
  import Notice from '../ui/Notice.svelte';
  import { Draft, filesOf } from './draft.svelte.ts';
  import Editor from './Editor.svelte';
  import { faultIn, folderOf, formOf } from './folder.ts';
  import Sources from './Sources.svelte';
  import { STARTER } from './starter.ts';
  import TestRun from './TestRun.svelte';

  interface Props {
    /** The stored problem to start from, as a copy or to make its next version. */
    source: string | null;
    version: string | null;
    copy: boolean;
  }

  const { source, version, copy }: Props = $props();
  const draft = new Draft(untrack(() => [copy ? 'from' : 'edit', source, version].join('.')));
  const reading = new Action();
  const sending = new Action();
  let checked = $state.raw<Checked>();
  let fault = $state.raw<ReturnType<typeof faultIn>>(null);
  /** Work that would overwrite the user's changes, waiting for their word. */
  let pending = $state<() => Promise<void>>();

  async function reset(): Promise<void> {
    draft.replace(source ? await filesOf(source, version, copy) : STARTER);
  }

  function overwrite(work: () => Promise<void>): void {
    [checked, fault, sending.error] = [undefined, null, undefined];
    if (draft.changed) pending = work;
    else void reading.run(work);
  }

  function take(files: Promise<[string, Blob][]>): void {
    overwrite(async () => {
      const { folder, name } = await folderOf(await files);
      draft.replace(folder, name);
    });
  }

  async function run<Reply>(path: string, then: (reply: Reply) => void): Promise<void> {
    [checked, fault] = [undefined, null];
    await sending.run(async () => then(await post<Reply>(withQuery(path, { name: draft.name }), formOf(draft.folder))));
    if (sending.error) fault = faultIn(sending.error, draft.folder);
  }

  function submitted({ name, version }: Submitted): void {
    draft.forget();
    toasts.show(`${name} is stored, as version ${version}.`);
    route.go(problemPath(name));
  }

  if (!draft.changed) void reading.run(reset);
</script>

<div class="stack">
  <Heading title={copy ? 'New problem' : `Edit ${source}`}>
    A description, a seed program and an evaluator. Changed files under a known name make its next version.
    {#snippet actions()}
      {const disabled = $derived(sending.busy || reading.busy)}
      <button class="button" {disabled} onclick={() => run<Checked>('/checks', (reply) => (checked = reply))}>
        <Icon name="play" /> Test run
      </button>
      <button class="button primary" {disabled} onclick={() => run('/problems', submitted)}>
        {copy ? 'Create the problem' : 'Save a new version'}
      </button>
    {/snippet}
  </Heading>
  <Sources template={copy ? (source ?? '') : null} onfiles={take} />
  {#if reading.error}<Notice tone="bad">{reading.error}</Notice>{/if}
  {#if draft.missing.length > 0}
    <Notice tone="warn">
      Your draft is back, but without {listed(draft.missing)}: only text is kept. Add the rest again.
    </Notice>
  {/if}
  <div class="split">
    {#if reading.busy}
      <div class="card"><Loading label="Reading the files" height={480} /></div>
    {:else if !reading.error || draft.generation > 0 || draft.changed}
      {#key draft.generation}<Editor {draft} {fault} onreset={() => overwrite(reset)} />{/key}
    {/if}
    <TestRun busy={sending.busy} error={sending.error} {checked} />
  </div>
</div>

{#if pending}
  <Dialog title="Discard your changes?" verb="Discard" danger onsubmit={pending} onclose={() => (pending = undefined)}>
    <p>The files in the editor have changes that are not stored anywhere else.</p>
  </Dialog>
{/if}
