<script lang="ts">
  import { compact, count, dollars, percent } from '../../lib/format.ts';
  import { meaningOf } from '../../lib/glossary.ts';
  import type { Insights } from '../../lib/types.ts';
  import Empty from '../../ui/Empty.svelte';
  import Meter from '../../ui/Meter.svelte';
  import Panel from '../../ui/Panel.svelte';
  import Table from '../../ui/Table.svelte';

  const { of, rows }: { of: 'operator' | 'model'; rows: Insights['operators'] } = $props();
  const paid = $derived(rows.some(({ calls }) => calls > 0));
  const numbers = $derived([
    'Candidates',
    'Gave a program',
    'Scored',
    'Beat their parents',
    'New bests',
    ...(paid ? ['Calls', 'Tokens', 'Cost'] : []),
  ]);
  const bestShare = $derived(Math.max(...rows.map(({ improved, candidates }) => improved / (candidates || 1))));
</script>

<Panel title="Results by {of}" note={of === 'operator' ? 'An operator is a way to make a new program' : ''} flush>
  {#if rows.length === 0}
    <Empty title="Nothing to count yet">This fills as candidates get their outcomes.</Empty>
  {:else}
    <Table label="Each {of}" columns={['Name', ...numbers]} {numbers}>
      {#each rows as row (row.name)}
        <tr>
          <th scope="row">
            <strong>{row.name}</strong>{#if of === 'operator'}<div class="muted small">{meaningOf(row.name)}</div>{/if}
          </th>
          <td class="number">{count(row.candidates)}</td>
          <td class="number">{percent(row.usable, row.candidates)}</td>
          <td class="number">{percent(row.scored, row.candidates)}</td>
          <td class="number">
            <div>
              <Meter share={row.improved / row.candidates / bestShare} />
              {percent(row.improved, row.candidates)}
            </div>
          </td>
          <td class="number">{count(row.champions)}</td>
          {#if paid}
            <td class="number">{count(row.calls)}</td>
            <td class="number">{compact(row.tokens)}</td>
            <td class="number">{dollars(row.usd)}</td>
          {/if}
        </tr>
      {/each}
    </Table>
  {/if}
</Panel>

<style>
  div {
    display: inline-grid;
    grid-template-columns: 80px 44px;
    align-items: center;
  }
</style>
