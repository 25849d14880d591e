<script lang="ts">
  import { count, NOTHING } from '../../lib/format.ts';
  import { scoreFormat } from '../../lib/scores.ts';
  import type { Insights } from '../../lib/types.ts';
  import Panel from '../../ui/Panel.svelte';
  import Score from '../../ui/Score.svelte';
  import Table from '../../ui/Table.svelte';
  import CandidateLink from '../CandidateLink.svelte';

  const { islands, excluded }: Pick<Insights, 'islands' | 'excluded'> = $props();
  const format = $derived(scoreFormat(islands.map(({ best }) => best?.score)));
</script>

<Panel title="Islands" note="Subpopulations that evolve apart" flush>
  <Table
    label="Each island"
    columns={['Island', 'Candidates', 'Best score', 'Best']}
    numbers={['Candidates', 'Best score', 'Best']}
    height="340px"
  >
    {#each islands.toSorted((a, b) => Number(a.closed) - Number(b.closed)) as { island, candidates, closed, best } (island)}
      <tr>
        <th scope="row">
          {island}
          {#if closed}<span class="tag">closed</span>{/if}
        </th>
        <td class="number">{count(candidates)}</td>
        <td class="number"><Score value={best?.score} {format} /></td>
        <td class="number">
          {#if best}<CandidateLink id={best.id} />{:else}{NOTHING}{/if}
        </td>
      </tr>
    {/each}
  </Table>
  {#if excluded.length > 0}
    <p class="row muted small">
      Excluded, with their descendants:
      {#each excluded as id (id)}<CandidateLink {id} />{/each}
    </p>
  {/if}
</Panel>

<style>
  p {
    padding: 10px var(--gap);
    border-top: 1px solid var(--line);
  }
</style>
