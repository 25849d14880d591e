<script lang="ts">
  import type { Snippet } from 'svelte';
  import { Action } from '../lib/actions.svelte.ts';
  import IconButton from './IconButton.svelte';
  import Notice from './Notice.svelte';

  interface Props {
    title: string;
    /** The words on the button that does it. */
    verb: string;
    danger?: boolean;
    wide?: boolean;
    ready?: boolean;
    /** The dialog closes when this succeeds, unless it is to `stay`. If it fails, the form keeps what was typed. */
    onsubmit: () => Promise<unknown>;
    stay?: boolean;
    onclose: () => void;
    children: Snippet;
  }

  const { title, verb, danger, wide, ready = true, stay, onsubmit, onclose, children }: Props = $props();
  const action = new Action();
  let dialog: HTMLDialogElement | undefined = $state();

  $effect(() => {
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('.body :is(input, select, textarea), .cancel')?.focus();
  });

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if ((await action.run(onsubmit)) && !stay) dialog?.close();
  }
</script>

<dialog bind:this={dialog} class={['card', { wide }]} aria-label={title} {onclose}>
  <form onsubmit={submit}>
    <div class="row apart head">
      <h2 class="section-title">{title}</h2>
      <IconButton icon="close" label="Close" onclick={() => dialog?.close()} />
    </div>
    <div class="body stack">{@render children()}</div>
    <div class="foot stack tight">
      {#if action.error}<Notice tone="bad">{action.error}</Notice>{/if}
      <div class="row">
        <button type="button" class="button cancel" onclick={() => dialog?.close()}>{stay ? 'Done' : 'Cancel'}</button>
        <button class="button {danger ? 'danger' : 'primary'}" disabled={!ready || action.busy}>
          {verb}{action.busy ? '…' : ''}
        </button>
      </div>
    </div>
  </form>
</dialog>

<style>
  dialog {
    width: min(560px, 100vw - 16px);
    max-width: none;
    max-height: none;
    margin-top: 6dvh;
    padding: 0;
    box-shadow: var(--shadow);
    color: var(--ink);
  }

  .wide {
    width: min(820px, 100vw - 16px);
  }

  dialog::backdrop {
    background: #0b0e0f88;
  }

  form {
    display: flex;
    flex-direction: column;
    max-height: 88dvh;
  }

  .head {
    flex-wrap: nowrap;
    padding: 12px 12px 6px 20px;
  }

  .body {
    overflow: auto;
    padding: 6px 20px 20px;
  }

  .foot {
    padding: 12px 20px;
    border-top: 1px solid var(--line);

    .row {
      justify-content: end;
    }
  }
</style>
