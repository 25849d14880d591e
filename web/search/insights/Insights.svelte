<script lang="ts">
  import { count } from '../../lib/format.ts';
  import type { Insights, Search } from '../../lib/types.ts';
  import Panel from '../../ui/Panel.svelte';
  import Status from '../../ui/Status.svelte';
  import Table from '../../ui/Table.svelte';
  import CandidateLink from '../CandidateLink.svelte';
  import Grid from './Grid.svelte';
  import Islands from './Islands.svelte';
  import Lessons from './Lessons.svelte';
  import Pareto from './Pareto.svelte';
  import Results from './Results.svelte';

  const { insights, search }: { insights: Insights; search: Search } = $props();
  const { direction } = $derived(search);
</script>

<Results of="operator" rows={insights.operators.filter(({ name }) => name !== 'seed')} />
{#if insights.models.length > 0}<Results of="model" rows={insights.models} />{/if}
<div class="halves">
  <Islands islands={insights.islands} excluded={insights.excluded} />
  <Grid grid={insights.grid} {direction} />
  <Pareto pareto={insights.pareto} {direction} />
  <Lessons notes={insights.notes} />
</div>
{#if insights.errors.length > 0}
  <Panel title="Why candidates got no score" note="Commonest first. # stands for numbers that differ" flush>
    <Table label="All reasons" columns={['Times', 'Outcome', 'Message', 'Example']} numbers={['Times']}>
      {#each insights.errors as error, index (index)}
        <tr>
          <td class="number">{count(error.count)}</td>
          <td><Status status={error.status} /></td>
          <td class="wrap">{error.message}</td>
          <td><CandidateLink id={error.example} /></td>
        </tr>
      {/each}
    </Table>
  </Panel>
{/if}
