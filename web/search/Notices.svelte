<script lang="ts">
  import { route } from '../lib/route.svelte.ts';
  import { visitor } from '../lib/session.svelte.ts';
  import type { HistoryEntry, Search } from '../lib/types.ts';
  import Notice from '../ui/Notice.svelte';
  import Answer from './steering/Answer.svelte';
  import Waiting from './Waiting.svelte';

  const MOST_WARNINGS = 3;

  interface Props {
    search: Search;
    guidance: string | null | undefined;
    history: HistoryEntry[];
  }

  const { search, guidance, history }: Props = $props();
  const warnings = $derived([
    ...new Set(history.filter(({ type }) => type === 'warning').map(({ data }) => String(data.message))),
  ]);
  const news = $derived([!search.fault && search.reason, search.notice].filter(Boolean).join(' '));
  let answering = $state(false);
</script>

<div class="stack tight">
  {#if search.fault}<Notice tone="bad">{search.reason}</Notice>{/if}
  {#if search.failing}<Notice tone="bad">{search.failing}</Notice>{/if}
  {#if search.status === 'running'}<Waiting id={search.id} />{/if}
  {#if news}<Notice>{news}</Notice>{/if}
  {#if search.progress}
    <Notice tone={search.progress.state === 'stalled' ? undefined : 'good'}>{search.progress.message}</Notice>
  {/if}
  {#if search.leader}<Notice tone="warn">{search.leader.message}</Notice>{/if}
  {#if search.gap?.widening}<Notice tone="warn">{search.gap.message}</Notice>{/if}
  {#each warnings.slice(-MOST_WARNINGS) as warning (warning)}<Notice tone="warn">{warning}</Notice>{/each}
  {#if warnings.length > MOST_WARNINGS}<a class="small" href={route.with({ tab: 'activity' })}>Earlier warnings</a>{/if}
  {#if guidance}<Notice><span class="few-lines"><strong>Guidance:</strong> {guidance}</span></Notice>{/if}
  {#if search.status === 'running' && search.models.includes('external') && visitor.mayAct}
    <Notice tone="good">
      This search takes its replies from outside.
      {#snippet action()}<button class="button" onclick={() => (answering = true)}>Answer a prompt</button>{/snippet}
    </Notice>
  {/if}
</div>

{#if answering}<Answer {search} onclose={() => (answering = false)} />{/if}

<style>
  div:not(:has(:global(*))) {
    display: none;
  }
</style>
