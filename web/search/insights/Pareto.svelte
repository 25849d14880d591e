<script lang="ts">
  import { spanOf } from '../../charts/axes.ts';
  import { mark, nearest } from '../../charts/dots.ts';
  import { clip } from '../../charts/lines.ts';
  import Plot, { type Frame, type Pointer } from '../../charts/Plot.svelte';
  import { plural, rounded } from '../../lib/format.ts';
  import { numberOf } from '../../lib/links.ts';
  import { route } from '../../lib/route.svelte.ts';
  import { scoreFormat } from '../../lib/scores.ts';
  import { colourAt, theme } from '../../lib/theme.svelte.ts';
  import type { Direction, Insights } from '../../lib/types.ts';
  import Better from '../../ui/Better.svelte';
  import Empty from '../../ui/Empty.svelte';
  import Panel from '../../ui/Panel.svelte';
  import Table from '../../ui/Table.svelte';
  import CandidateLink from '../CandidateLink.svelte';
  import { select } from '../selection.ts';
  import Pick from './Pick.svelte';

  const { pareto, direction }: { pareto: Insights['pareto']; direction: Direction } = $props();
  const objectives = $derived(Object.entries(pareto.objectives));
  const [name, way] = $derived(objectives.find(([key]) => key === route.param('objective')) ?? objectives[0] ?? []);

  const points = $derived(
    pareto.front
      .flatMap(({ id, score, metrics }) => {
        const value = metrics[name ?? ''];
        return typeof value === 'number' ? [{ id, score, value }] : [];
      })
      .sort((a, b) => a.value - b.value),
  );
  type Point = (typeof points)[number];
  const format = $derived(scoreFormat(points.map(({ score }) => score)));

  function draw(frame: Frame): void {
    const look = { radius: 5, fill: colourAt(theme.palette.series, 0), stroke: theme.palette.surface };
    clip(frame);
    for (const { value, score } of points) mark(frame.context, [frame.x(value), frame.y(score)], look);
  }

  const find = ({ x, y, frame }: Pointer): Point | undefined =>
    nearest(points, ({ value, score }) => Math.hypot(frame.x(value) - x, frame.y(score) - y) / devicePixelRatio);
</script>

<Panel title="Pareto front" note={name && `${plural(points.length, 'program')} that no other beats on every count`}>
  {#snippet tools()}
    {#if objectives.length > 1}
      <Pick param="objective" label="Objective" names={objectives.map(([key]) => key)} value={name} />
    {/if}
  {/snippet}
  {#if name && way}
    <div class="row small">Score <Better {direction} /></div>
    <Plot
      label="The score against {name}. The table below holds the same points."
      height={220}
      xSpan={spanOf(points.map(({ value }) => value))}
      ySpan={() => spanOf(points.map(({ score }) => score))}
      {draw}
      {find}
      onpick={({ id }) => select(id)}
    >
      {#snippet tip({ id, score, value })}#{numberOf(id)}: <strong>{format(score)}</strong>, {name}
        {rounded(value, 6)}{/snippet}
    </Plot>
    <div class="row small level">{name} <Better direction={way} /></div>
    <details>
      <summary>As a table</summary>
      <Table label="Programs on the front" columns={['Candidate', 'Score', name]} height="240px">
        {#each points as { id, score, value } (id)}
          <tr><th scope="row"><CandidateLink {id} /></th><td>{format(score)}</td><td>{rounded(value, 6)}</td></tr>
        {/each}
      </Table>
    </details>
  {:else}
    <Empty title="The score is the only objective">
      Name some metrics under <code>objectives</code> in problem.yaml to see what they cost in score.
    </Empty>
  {/if}
</Panel>

<style>
  .level {
    justify-content: end;
  }
</style>
