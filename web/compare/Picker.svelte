<script lang="ts">
  import { withQuery } from '../lib/api.ts';
  import { titleOf } from '../lib/links.ts';
  import { scoreFormat } from '../lib/scores.ts';
  import type { Search } from '../lib/types.ts';
  import Panel from '../ui/Panel.svelte';
  import When from '../ui/When.svelte';

  const { offered, chosen, onchange }: { offered: Search[]; chosen: Search[]; onchange: (ids: string[]) => void } =
    $props();
  const format = $derived(scoreFormat(offered.map(({ best }) => best?.score)));
  const comparisons = $derived([...new Map(offered.map((search) => [search.comparison, search.createdAt]))]);

  /** Scores of two versions mean different things, so ticking another version starts the choice afresh. */
  function toggle(search: Search): void {
    const others = chosen.filter(({ id, version }) => id !== search.id && version === search.version);
    onchange((chosen.includes(search) ? others : [...others, search]).map(({ id }) => id));
  }
</script>

<Panel title="Searches" note="{chosen.length} of {offered.length}" flush>
  <ul>
    {#each offered as search (search.id)}
      <li>
        <label>
          <input type="checkbox" checked={chosen.includes(search)} onchange={() => toggle(search)} />
          <span class="words one-line">
            {titleOf(search)}<br />
            <span class="muted small">{search.strategy} · v{search.version} · {search.status}</span>
          </span>
          <span class="digits">{format(search.best?.score)}</span>
        </label>
      </li>
    {/each}
  </ul>
  {#each comparisons as [comparison, time] (comparison)}
    {#if comparison}
      <a class="small" href={withQuery('/compare', { comparison })}>The comparison started <When {time} /></a>
    {/if}
  {/each}
</Panel>

<style>
  ul {
    max-height: 520px;
    overflow: auto;
  }

  label,
  a {
    display: flex;
    align-items: center;
    gap: 4px;
    padding: 7px var(--gap);
    border-top: 1px solid var(--line);
    cursor: pointer;
  }

  label {
    gap: 10px;
    font-size: var(--text-dense);
  }

  label:hover {
    background: var(--sunken);
  }

  .words {
    flex: 1;
  }
</style>
