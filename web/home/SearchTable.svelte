<script lang="ts">
  import { costOf, progressOf } from '../lib/budget.ts';
  import { searchPath, titleOf } from '../lib/links.ts';
  import type { Search } from '../lib/types.ts';
  import AgainstSeed from '../ui/AgainstSeed.svelte';
  import Meter from '../ui/Meter.svelte';
  import Score from '../ui/Score.svelte';
  import Unit from '../ui/Unit.svelte';
  import Status, { toneOf } from '../ui/Status.svelte';
  import Table from '../ui/Table.svelte';
  import When from '../ui/When.svelte';

  const { searches }: { searches: Search[] } = $props();
</script>

<Table
  label="Searches"
  columns={['Search', 'Status', 'Best', 'Against the seed', 'Strategy', 'Budget used', 'Started']}
  numbers={['Best']}
>
  {#each searches as search (search.id)}
    <tr>
      <th scope="row">
        <a class="name one-line" href={searchPath(search.id)}>{titleOf(search)}</a>
        <span class="muted small">{search.problem} v{search.version}</span>
      </th>
      <td title={search.reason}>
        <Status status={search.status} />{#if search.failing}<div class="bad small" title={search.failing}>
            Calls keep failing
          </div>{/if}
      </td>
      <td class="number">
        <Score value={search.best?.score} interval={search.best?.interval} />
        <div><Unit unit={search.unit} /></div>
      </td>
      <td><AgainstSeed of={search} /></td>
      <td>
        {search.strategy}
        <div class="muted small">{search.models.join(', ') || 'no model'}</div>
      </td>
      <td>
        <div class="used muted small">
          {costOf(search.usage)}
          <Meter share={progressOf(search)} tone={toneOf(search.status)} />
        </div>
      </td>
      <td class="muted"><When time={search.createdAt} /></td>
    </tr>
  {/each}
</Table>

<style>
  .name {
    display: block;
    max-width: min(280px, 40vw);
    font-weight: 500;
  }

  .used {
    display: grid;
    gap: 3px;
    max-width: 280px;
  }
</style>
