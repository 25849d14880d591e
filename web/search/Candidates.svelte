<script lang="ts">
  import { VList } from 'virtua/svelte';
  import { duration, NOTHING, plural } from '../lib/format.ts';
  import { route } from '../lib/route.svelte.ts';
  import { gain, type ScoreFormat } from '../lib/scores.ts';
  import type { Direction } from '../lib/types.ts';
  import Choices from '../ui/Choices.svelte';
  import Empty from '../ui/Empty.svelte';
  import Icon from '../ui/Icon.svelte';
  import Panel from '../ui/Panel.svelte';
  import Status from '../ui/Status.svelte';
  import type { LiveGraph, Node } from './graph.svelte.ts';
  import { selected, selecting } from './selection.ts';

  const { graph, direction, format }: { graph: LiveGraph; direction: Direction; format: ScoreFormat } = $props();
  const ORDERS = ['best', 'newest', 'oldest'] as const;
  const FILTERS = ['status', 'operator'] as const;

  const nodes = $derived(graph.nodes ?? []);
  const order = $derived(route.choice('order', ORDERS));
  const byScore = (a: Node, b: Node): number =>
    a.score === null || b.score === null
      ? Number(a.score === null) - Number(b.score === null)
      : gain(b.score, a.score, direction);

  const rows = $derived.by(() => {
    const [status, operator] = FILTERS.map((filter) => route.param(filter));
    const kept = nodes.filter(
      (node) => (!status || node.status === status) && (!operator || node.operator === operator),
    );
    return order === 'best' ? kept.sort(byScore) : order === 'newest' ? kept.reverse() : kept;
  });
</script>

<Panel title="Candidates" note={plural(rows.length, 'row')} flush>
  {#snippet tools()}
    {#each FILTERS as filter (filter)}
      <select
        aria-label="Filter by {filter}"
        value={route.param(filter) ?? ''}
        onchange={(event) => route.set({ [filter]: event.currentTarget.value })}
      >
        <option value="">Any {filter}</option>
        {#each [...new Set(nodes.map((node) => node[filter]))].sort() as name (name)}<option>{name}</option>{/each}
      </select>
    {/each}
    <Choices label="Order" choices={ORDERS} value={order} onchange={(order) => route.set({ order })} />
  {/snippet}
  {#if rows.length === 0}
    <Empty title="No such candidate">Loosen the filters, or wait for more.</Empty>
  {:else}
    <div class="line muted small" aria-hidden="true">
      <span>Number</span><span>Score</span><span>Outcome</span><span>Operator</span>
      <span>Parents</span><span>Island</span><span>Made at</span>
    </div>
    <VList data={rows} getKey={(node) => node.number} style="height: min(62dvh, {rows.length * 37}px)">
      {#snippet children(node)}
        <a class="line digits" href={selecting(node.number)} aria-current={node.number === selected() || undefined}>
          <span class="row good">
            #{node.number}
            {#if graph.champions.includes(node)}<Icon name="star" size={12} /><span class="unseen">
                was the best
              </span>{/if}
          </span>
          <span class="one-line">{format(node.score)}</span>
          <span><Status status={node.status} /></span>
          <span class="one-line">{node.operator}</span>
          <span class="muted">
            {[node.parent, node.secondParent].filter((number) => number >= 0).join(', ') || NOTHING}
          </span>
          <span class="muted">{node.island}</span>
          <span class="muted">{duration(node.seconds)}</span>
        </a>
      {/snippet}
    </VList>
  {/if}
</Panel>

<style>
  .line {
    display: grid;
    grid-auto-columns: minmax(0, 1fr);
    grid-auto-flow: column;
    align-items: center;
    gap: 10px;
    height: 37px;
    padding: 0 var(--gap);
  }

  a {
    border-top: 1px solid var(--line);
    outline-offset: -2px;
    color: inherit;
    font-size: var(--text-dense);
    text-decoration: none;
  }

  a:hover {
    background: var(--sunken);
  }

  a[aria-current] {
    background: var(--accent-soft);
  }

  select {
    font-size: var(--text-dense);
  }

  @container (width < 720px) {
    .line > :nth-child(n + 5) {
      display: none;
    }
  }

  @container (width < 460px) {
    .line > :nth-child(4) {
      display: none;
    }
  }
</style>
