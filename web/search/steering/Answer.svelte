<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import Messages, { asText } from '../../candidate/Messages.svelte';
  import { Action, toasts } from '../../lib/actions.svelte.ts';
  import { API, ApiError, get, post, withQuery } from '../../lib/api.ts';
  import { Kept } from '../../lib/kept.svelte.ts';
  import { searchPath } from '../../lib/links.ts';
  import type { CandidateSummary, LeaseRequest, Page, PromptLease, Search } from '../../lib/types.ts';
  import Copy from '../../ui/Copy.svelte';
  import Dialog from '../../ui/Dialog.svelte';
  import Empty from '../../ui/Empty.svelte';
  import Loading from '../../ui/Loading.svelte';

  /** Short, so that a tab which dies locks no prompt for long; but a hidden tab's timers may fire only once a minute. */
  const LEASE_SECONDS = 150;
  const RENEW_MS = 30_000;

  const { search, onclose }: { search: Search; onclose: () => void } = $props();
  const { id } = untrack(() => search);
  // Both outlive the dialog and a reload. A reply is welcome even after its lease, if it is the first.
  const held = new Kept<PromptLease>(`lease.${id}`, 'tab');
  const reply = new Kept<string>(`reply.${id}`, 'tab');
  const leasing = new Action();

  async function lease(): Promise<void> {
    const request: LeaseRequest = { search: id, seconds: LEASE_SECONDS, wait: 3 };
    held.value = await post<PromptLease | null>('/external/prompts', request);
  }

  const leasePath = (): string => `/external/prompts/${encodeURIComponent(held.value?.lease ?? '')}`;
  const isOver = (error: unknown): boolean => error instanceof ApiError && [404, 409, 410].includes(error.status);

  async function hold(): Promise<void> {
    if (!held.value) return lease();
    await post(`${leasePath()}/renew`, { seconds: LEASE_SECONDS }).catch((error) =>
      isOver(error) ? lease() : Promise.reject(error),
    );
  }

  function giveBack(): void {
    if (held.value)
      navigator.sendBeacon(`${API}${leasePath()}/renew`, new Blob(['{"seconds":0}'], { type: 'application/json' }));
  }

  onMount(() => {
    void leasing.run(hold);
    // Should the lease be over, sending the reply says so.
    const timer = setInterval(
      () => held.value && post(`${leasePath()}/renew`, { seconds: LEASE_SECONDS }).catch(() => {}),
      RENEW_MS,
    );
    return () => {
      clearInterval(timer);
      giveBack();
    };
  });

  async function answer(): Promise<void> {
    const after = Object.values(search.counts).reduce((sum, count) => sum + count, -1);
    try {
      await post(leasePath(), { reply: reply.value });
    } catch (error) {
      if (isOver(error)) held.value = null;
      throw error;
    }
    held.value = reply.value = null;
    const since = await get<Page<CandidateSummary>>(withQuery(searchPath(id, '/candidates'), { after }));
    const made = since.items.findLast(({ model }) => model === 'external');
    if (made?.error) toasts.show(`Sent, but candidate ${made.number} got no score: ${made.error.split('\n')[0]}`, true);
    else toasts.show(made ? `Sent. It is candidate ${made.number}.` : 'Sent.');
  }
</script>

<svelte:window onpagehide={giveBack} />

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
