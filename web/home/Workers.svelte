<script lang="ts">
  import { getAll } from '../lib/api.ts';
  import { every } from '../lib/clock.ts';
  import { count } from '../lib/format.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import { connection } from '../lib/stream.svelte.ts';
  import type { WorkerSummary } from '../lib/types.ts';
  import Empty from '../ui/Empty.svelte';
  import Heading from '../ui/Heading.svelte';
  import Loaded from '../ui/Loaded.svelte';
  import Meter from '../ui/Meter.svelte';
  import Panel from '../ui/Panel.svelte';
  import Table from '../ui/Table.svelte';
  import When from '../ui/When.svelte';

  const workers = new Resource<WorkerSummary[]>(() => '/workers', {
    load: getAll,
    watch: () => connection.visible && every(3),
  });
</script>

<div class="stack">
  <Heading title="Workers">
    The machines that score programs. To add one, run <code>ramify worker</code> on it with the service's
    <code>DATABASE_URL</code>.
  </Heading>
  <Panel title="Scoring" flush>
    <Loaded resource={workers} what="the workers">
      {#snippet children(all)}
        {#if all.length > 0}
          <Table
            label="Workers"
            columns={['Worker', 'Host', 'Runtimes', 'Threads busy', 'Evaluations', 'Last seen']}
            numbers={['Evaluations']}
          >
            {#each all as worker (worker.id)}
              <tr>
                <th scope="row"><strong>{worker.id}</strong></th>
                <td>{worker.host}</td>
                <td>{worker.runtimes.join(', ')}</td>
                <td>{worker.busy} of {worker.threads} <Meter share={worker.busy / worker.threads} /></td>
                <td class="number">{count(worker.finished)}</td>
                <td class="muted"><When time={worker.seenAt} /></td>
              </tr>
            {/each}
          </Table>
        {:else}
          <Empty title="No worker is connected">Evaluations wait until one joins.</Empty>
        {/if}
      {/snippet}
    </Loaded>
  </Panel>
</div>
