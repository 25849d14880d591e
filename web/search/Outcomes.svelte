<script lang="ts">
  import { count, plural } from '../lib/format.ts';
  import { route } from '../lib/route.svelte.ts';
  import type { Insights, Search } from '../lib/types.ts';
  import Meter from '../ui/Meter.svelte';
  import Panel from '../ui/Panel.svelte';
  import { toneOf } from '../ui/Status.svelte';
  import { selecting } from './selection.ts';

  const { counts, errors }: { counts: Search['counts']; errors: Insights['errors'] } = $props();
  const outcomes = $derived(
    Object.entries(counts)
      .filter(([status, number]) => number > 0 && status !== 'pending')
      .sort((a, b) => b[1] - a[1]),
  );
  const total = $derived(outcomes.reduce((sum, [, number]) => sum + number, 0));
</script>

<Panel
  title="Outcomes"
  note="{plural(total, 'candidate')} with the seed{counts.pending ? `, and ${count(counts.pending)} pending` : ''}"
>
  <ul>
    {#each outcomes as [status, number] (status)}
      <li>
        <a class="outcome digits" href={route.with({ tab: 'candidates', status })}>
          {status}
          <Meter share={number / total} tone={toneOf(status)} />
          <span>{count(number)}</span>
        </a>
      </li>
    {/each}
  </ul>
  <h3 class="muted small">Commonest errors</h3>
  <ul>
    {#each errors.slice(0, 3) as error, index (index)}
      <li>
        <a class="error small" href={selecting(error.example)} title={error.message}>
          <span class="few-lines">{error.message}</span>
          <span class="muted digits">{count(error.count)}×</span>
        </a>
      </li>
    {:else}
      <li class="muted small">None so far.</li>
    {/each}
  </ul>
</Panel>

<style>
  a {
    display: grid;
    gap: 10px;
    margin: 0 -8px;
    padding: 3px 8px;
    border-radius: var(--radius-small);
    color: inherit;
    text-decoration: none;
  }

  a:hover {
    background: var(--sunken);
  }

  .outcome {
    grid-template-columns: 100px 1fr 52px;
    align-items: center;
    font-size: var(--text-dense);

    span {
      text-align: right;
    }
  }

  .error {
    grid-template-columns: minmax(0, 1fr) auto;
  }

  h3 {
    margin: 12px 0 4px;
    padding-top: 12px;
    border-top: 1px solid var(--line);
    font-weight: 500;
  }
</style>
