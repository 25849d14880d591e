<script lang="ts">
  import { searchPath } from '../lib/links.ts';
  import type { Resource } from '../lib/resource.svelte.ts';
  import { settingsOf } from '../lib/settings.ts';
  import type { HistoryEntry, Search } from '../lib/types.ts';
  import Loaded from '../ui/Loaded.svelte';
  import Panel from '../ui/Panel.svelte';
  import Setting from '../ui/Setting.svelte';
  import Table from '../ui/Table.svelte';
  import When from '../ui/When.svelte';
  import CandidateLink from './CandidateLink.svelte';

  const { search, history }: { search: Search; history: Resource<HistoryEntry[]> } = $props();
</script>

{#snippet account({ type, data }: HistoryEntry)}
  {#if type === 'status'}
    {data.status}{data.reason ? `: ${data.reason}` : ''}
  {:else if type === 'guidance'}
    {data.text || 'Taken back'}
  {:else if typeof data.candidate === 'string'}
    <CandidateLink id={data.candidate} />
    {#if typeof data.search === 'string'}started <a href={searchPath(data.search)}>search {data.search}</a>{/if}
  {:else}
    {data.message ?? JSON.stringify(data)}
  {/if}
{/snippet}

<div class="halves">
  <Panel title="History" note="Changes of status, steering and warnings, newest first" flush>
    <Loaded resource={history} what="the history">
      {#snippet children(entries)}
        <Table label="Events" columns={['When', 'Event', 'What happened']} height="70dvh">
          {#each entries.toReversed() as entry (entry.sequence)}
            <tr>
              <td class="muted"><When time={entry.createdAt} /></td>
              <td><span class={['tag', { warn: entry.type === 'warning' }]}>{entry.type}</span></td>
              <td class="wrap">{@render account(entry)}</td>
            </tr>
          {/each}
        </Table>
      {/snippet}
    </Loaded>
  </Panel>
  <Panel title="Settings" note="With every default filled in" flush>
    <Table label="All settings" columns={['Setting', 'Value']} height="70dvh">
      {#each settingsOf(search) as [key, value] (key)}<tr><Setting {key} /><td class="wrap">{value}</td></tr>{/each}
    </Table>
  </Panel>
</div>
