<script lang="ts">
  import Key from '../../charts/Key.svelte';
  import { shader } from '../../charts/shades.ts';
  import { count, rounded } from '../../lib/format.ts';
  import { numberOf } from '../../lib/links.ts';
  import { route } from '../../lib/route.svelte.ts';
  import { gain, scoreFormat } from '../../lib/scores.ts';
  import { colourAt, theme } from '../../lib/theme.svelte.ts';
  import type { Direction, Insights } from '../../lib/types.ts';
  import Empty from '../../ui/Empty.svelte';
  import Panel from '../../ui/Panel.svelte';
  import { selecting } from '../selection.ts';
  import Pick from './Pick.svelte';

  const { grid, direction }: { grid: Insights['grid']; direction: Direction } = $props();
  const features = $derived(grid.features.map((feature, index) => ({ ...feature, index })));
  const across = $derived(features.find(({ name }) => name === route.param('across')) ?? features[0]);
  const others = $derived(features.filter((feature) => feature !== across));
  const up = $derived(others.find(({ name }) => name === route.param('up')) ?? others[0]);
  const rows = $derived(up?.bins ?? 1);

  /** Seen along two features, each square shows the best of the cells behind it. */
  const squares = $derived.by(() => {
    const worstFirst = grid.cells.toSorted((a, b) => gain(a.score, b.score, direction));
    const placed = worstFirst.map(({ id, score, cell }) => {
      const [column = 0, row = 0] = [across && cell[across.index], up && cell[up.index]];
      return [`${column} ${row}`, { id, score, column, row }] as const;
    });
    return [...new Map(placed).values()];
  });
  const shade = $derived(shader(squares, direction, theme.palette.ramp.length));
  const format = $derived(scoreFormat(squares.map(({ score }) => score)));
  const size = $derived(features.reduce((cells, { bins }) => cells * bins, 1));
</script>

{#snippet scale({ name, min, max }: Insights['grid']['features'][number], upright: boolean)}
  <div class={['scale muted small digits', { upright }]}>
    <span>{rounded(min)}</span><span class="one-line">{name}</span><span>{rounded(max)}</span>
  </div>
{/snippet}

<Panel title="MAP-Elites grid" note={across && `${count(grid.cells.length)} of ${count(size)} cells hold a program`}>
  {#snippet tools()}
    {#if features.length > 2}
      <Pick param="across" label="Feature across" names={features.map(({ name }) => name)} value={across?.name} />
      <Pick param="up" label="Feature upwards" names={others.map(({ name }) => name)} value={up?.name} />
    {/if}
  {/snippet}
  {#if across}
    <div class="frame">
      {#if up}{@render scale(up, true)}{/if}
      <div class="cells" style:--columns={across.bins} style:--rows={rows} style:height={up ? '240px' : '48px'}>
        {#each squares as { id, score, column, row } (id + column + ' ' + row)}
          <a
            href={selecting(id)}
            title="#{numberOf(id)}: {format(score)}"
            aria-label="Candidate {numberOf(id)}, score {format(score)}"
            style:grid-area="{rows - row} / {column + 1}"
            style:background={colourAt(theme.palette.ramp, shade(score))}
          ></a>
        {/each}
      </div>
      {@render scale(across, false)}
    </div>
    <div class="muted small"><Key colours={theme.palette.ramp}>worse to better</Key></div>
  {:else}
    <Empty title="This search keeps no grid">
      Name some metrics under <code>features</code> in problem.yaml, and the best program of each kind is kept.
    </Empty>
  {/if}
</Panel>

<style>
  .frame {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: 4px;
  }

  .cells {
    display: grid;
    grid-column: 2;
    grid-template: repeat(var(--rows), 1fr) / repeat(var(--columns), 1fr);
    background:
      linear-gradient(90deg, var(--surface) 2px, transparent 0) 0 0 / calc(100% / var(--columns)) 100%,
      linear-gradient(var(--surface) 2px, var(--sunken) 0) 0 0 / 100% calc(100% / var(--rows));
  }

  a {
    margin: 2px 0 0 2px;
    border-radius: 2px;
  }

  a:hover {
    outline: 2px solid var(--ink);
  }

  .scale {
    display: flex;
    grid-column: 2;
    justify-content: space-between;
    gap: 8px;
  }

  .upright {
    grid-column: 1;
    max-height: 240px;
    writing-mode: vertical-rl;
    rotate: 180deg;
  }
</style>
