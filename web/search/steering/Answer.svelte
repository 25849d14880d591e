<script lang="ts">
  import { untrack } from 'svelte';
  import Messages, { asText } from '../../candidate/Messages.svelte';
  import { Action, toasts } from '../../lib/actions.svelte.ts';
  import { ApiError, post } from '../../lib/api.ts';
  import { Kept } from '../../lib/kept.svelte.ts';
  import type { LeaseRequest, PromptLease } from '../../lib/types.ts';
  import Copy from '../../ui/Copy.svelte';
  import Dialog from '../../ui/Dialog.svelte';
  import Empty from '../../ui/Empty.svelte';
  import Loading from '../../ui/Loading.svelte';

  const { search, onclose }: { search: string; onclose: () => void } = $props();
  // Both outlive the dialog and a reload: the prompt is offered to nobody else until its lease runs out.
  const held = new Kept<PromptLease>(`lease.${untrack(() => search)}`, 'tab');
  const reply = new Kept<string>(`reply.${untrack(() => search)}`, 'tab');
  const leasing = new Action();

  async function lease(): Promise<void> {
    const request: LeaseRequest = { search, seconds: 1800, wait: 3 };
    held.value = await post<PromptLease | null>('/external/prompts', request);
  }

  if (held.value && Date.parse(held.value.expiresAt) < Date.now()) held.value = null;
  if (!held.value) void leasing.run(lease);

  async function answer(): Promise<void> {
    try {
      await post(`/external/prompts/${encodeURIComponent(held.value?.lease ?? '')}`, { reply: reply.value });
    } catch (error) {
      if (error instanceof ApiError && [404, 409, 410].includes(error.status)) held.value = null;
      throw error;
    }
    held.value = reply.value = null;
    toasts.show('Sent. The reply is being scored.');
  }
</script>

<Dialog
  title="Answer a prompt"
  verb="Send the reply"
  wide
  ready={Boolean(held.value && reply.value)}
  onsubmit={answer}
  {onclose}
>
  {#if held.value}
    <div class="row apart">
      <p class="muted">Give the prompt to any chat or agent, and paste its reply below.</p>
      <Copy text={asText(held.value.messages)} what="the whole prompt" worded />
    </div>
    <Messages messages={held.value.messages} height="150px" />
  {:else if leasing.busy}
    <Loading label="Asking for a prompt" />
  {:else}
    <Empty title="No prompt is waiting">
      {leasing.error ?? 'The search may be scoring the last reply, or someone else has taken the prompt.'}
      {#snippet action()}<button type="button" class="button" onclick={() => leasing.run(lease)}>
          Ask again
        </button>{/snippet}
    </Empty>
  {/if}
  <label class="field">
    Reply
    <textarea
      class="mono"
      rows="7"
      placeholder="SEARCH/REPLACE blocks, or a whole program in a code fence"
      bind:value={() => reply.value ?? '', (text) => (reply.value = text)}></textarea>
  </label>
</Dialog>
