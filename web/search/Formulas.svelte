<script lang="ts">
  import { rounded } from '../lib/format.ts';
  import { searchPath } from '../lib/links.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import type { Formulas, Insights, Search } from '../lib/types.ts';
  import Panel from '../ui/Panel.svelte';
  import Table from '../ui/Table.svelte';
  import CandidateLink from './CandidateLink.svelte';
  import Pareto from './insights/Pareto.svelte';

  const { search, pareto }: { search: Search; pareto: Insights['pareto'] } = $props();
  const formulas = new Resource<Formulas>(() => searchPath(search.id, '/formulas'), {
    watch: () => `${search.best?.id} ${pareto.front.map(({ id }) => id).join()}`,
  });
  const items = $derived(formulas.value?.items.toReversed() ?? []);
</script>

{#if items.length > 0}
  <Panel title="Formulas" note="No smaller one beats these. The error is on rows that were not fitted" flush>
    <Table
      label="Formulas, largest first"
      columns={['Candidate', 'Size', 'RMS error', 'Equation']}
      numbers={['Size', 'RMS error']}
      height="300px"
    >
      {#each items as { id, size, error, equation, isBest } (id)}
        <tr>
          <th scope="row"><CandidateLink {id} /> {isBest ? 'best' : ''}</th>
          <td class="number">{size}</td>
          <td class="number">{rounded(error, 4)}</td>
          <td class={['wrap equation', { isBest }]}>{equation}</td>
        </tr>
      {/each}
    </Table>
  </Panel>
  <Pareto {pareto} direction={search.direction} />
{/if}

<style>
  .equation {
    width: 100%;
    font-family: var(--mono);
  }

  .isBest {
    font-weight: 600;
  }
</style>
