<script lang="ts">
  import Conversation from '../candidate/Conversation.svelte';
  import Transcript from '../candidate/Transcript.svelte';
  import { every } from '../lib/clock.ts';
  import { count, dollars, duration, NOTHING } from '../lib/format.ts';
  import { searchPath } from '../lib/links.ts';
  import { List } from '../lib/list.svelte.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import { route } from '../lib/route.svelte.ts';
  import type { CallDetail, CallSummary, Search } from '../lib/types.ts';
  import Empty from '../ui/Empty.svelte';
  import Loaded from '../ui/Loaded.svelte';
  import More from '../ui/More.svelte';
  import Panel from '../ui/Panel.svelte';
  import Status from '../ui/Status.svelte';
  import Table from '../ui/Table.svelte';
  import CandidateLink from './CandidateLink.svelte';

  const { search }: { search: Search } = $props();
  const live = { watch: () => `${search.usage.calls} ${search.usage.tokens}`, pause: 3000 };
  const calls = new List<CallSummary>(() => searchPath(search.id, '/calls'), live);
  const open = $derived(route.param('call'));
  const call = new Resource<CallDetail>(() => open && searchPath(search.id, `/calls/${Number(open)}`), {
    ...live,
    // An agent's transcript grows while its turn lasts.
    watch: () => (search.status === 'running' ? every(3) : live.watch()),
  });
</script>

{#if open}
  <Panel title="Call {Number(open)}">
    {#snippet tools()}<a class="small" href={route.with({ call: null })}>Back to all calls</a>{/snippet}
    <Loaded resource={call} what="this call">
      {#snippet children(detail)}
        <div class="stack">
          {#if detail.transcript}<Transcript actions={detail.transcript} />{/if}<Conversation call={detail} />
        </div>
      {/snippet}
    </Loaded>
  </Panel>
{:else}
  <Panel title="Calls" note="Every request to a model, oldest first" flush>
    <Loaded resource={calls} what="the calls">
      {#snippet children({ items })}
        {#if items.length === 0}
          <Empty title="No calls">
            {search.models.length > 0 ? 'None has been made yet.' : 'This search uses no model.'}
          </Empty>
        {:else}
          <Table
            label="All calls"
            columns={['Call', 'Status', 'Purpose', 'Model', 'Candidate', 'Tokens in', 'Tokens out', 'Cost', 'Took']}
            numbers={['Tokens in', 'Tokens out', 'Cost', 'Took']}
          >
            {#each items as item (item.number)}
              {const about = $derived(item.estimated ? '≈ ' : '')}
              <tr>
                <th scope="row"><a href={route.with({ call: item.number })}>Call {item.number}</a></th>
                <td class={{ wrap: item.error }}>
                  <Status status={item.status} /> <span class="bad small">{item.error}</span>
                </td>
                <td>{item.purpose}</td>
                <td>{item.model}</td>
                <td>
                  {#if item.candidate}<CandidateLink id={item.candidate} />{:else}{NOTHING}{/if}
                </td>
                <td class="number">{about}{count(item.inputTokens)}</td>
                <td class="number">{about}{count(item.outputTokens)}</td>
                <td class="number">{dollars(item.usd)}</td>
                <td class="number">{duration(item.milliseconds / 1000)}</td>
              </tr>
            {/each}
          </Table>
          <More list={calls} />
        {/if}
      {/snippet}
    </Loaded>
  </Panel>
{/if}
