<script lang="ts">
  import { spanOf } from '../charts/axes.ts';
  import AxisChoice from '../charts/AxisChoice.svelte';
  import Key from '../charts/Key.svelte';
  import { clip, stairs, stroke, trace } from '../charts/lines.ts';
  import Plot, { type Frame } from '../charts/Plot.svelte';
  import { MEASURES } from '../lib/budget.ts';
  import { route } from '../lib/route.svelte.ts';
  import type { ScoreFormat } from '../lib/scores.ts';
  import type { Curves, Direction } from '../lib/types.ts';
  import Better from '../ui/Better.svelte';
  import Empty from '../ui/Empty.svelte';
  import Panel from '../ui/Panel.svelte';

  type Line = Curves['groups'][number] & { colour: string; dash: number[] };
  const { lines, direction, format }: { lines: Line[]; direction: Direction; format: ScoreFormat } = $props();

  const axes = $derived([
    'candidates',
    ...(['calls', 'evaluations', 'seconds', 'tokens', 'usd'] as const).filter((axis) =>
      lines.some(({ curves }) => curves[axis].some(({ at }) => at > 0)),
    ),
  ] as const);
  const axis = $derived(route.choice('x', axes));
  const points = $derived(lines.flatMap(({ curves }) => curves[axis]));
  const banded = $derived(points.some(({ interval }) => interval));

  /** Bands over few seeds can be vast, so they may widen the range of the means only so far. */
  function ySpan(from: number, to: number): [number, number] {
    const shown = points.filter(({ at }) => at >= from && at <= to);
    const [low, high] = spanOf((shown.length > 0 ? shown : points).map(({ mean }) => mean));
    const [bandLow, bandHigh] = spanOf(shown.flatMap(({ interval }) => interval ?? [low, high]));
    const room = banded ? (high - low) / 3 : 0;
    return [Math.min(low, Math.max(bandLow, low - room)), Math.max(high, Math.min(bandHigh, high + room))];
  }

  function draw(frame: Frame): void {
    clip(frame);
    for (const { curves, colour } of lines) {
      const edge = (side: 0 | 1): [number, number][] =>
        stairs(curves[axis].map(({ at, mean, interval }) => [at, interval?.[side] ?? mean]));
      trace(frame, [...edge(0), ...edge(1).reverse()]);
      frame.context.fillStyle = `${colour}22`;
      frame.context.fill();
    }
    for (const { curves, colour, dash } of lines) {
      trace(frame, stairs(curves[axis].map(({ at, mean }) => [at, mean])));
      stroke(frame.context, colour, 2, dash);
    }
  }
</script>

<Panel title="Best so far" note="Train scores{banded ? '. Bands are 95% intervals over the searches' : ''}">
  {#snippet tools()}
    <AxisChoice {axes} {axis} />
  {/snippet}
  {#if points.length === 0}
    <Empty title="No score yet">The curves grow as the searches run.</Empty>
  {:else}
    <Plot
      label="Curves of the best train score so far. The table of scores holds where each ends."
      height={340}
      measure={axis}
      xSpan={[0, Math.max(...points.map(({ at }) => at)) || 1]}
      {ySpan}
      {draw}
      find={({ value }) => Math.max(0, value)}
    >
      {#snippet tip(value)}
        <div class="muted">{MEASURES[axis].label}: {MEASURES[axis].write(value)}</div>
        {#each lines as { name, colour, dash, curves }, index (index)}
          <div class="row apart reading">
            <Key colours={[colour]} {dash}>{name}</Key>
            <strong>{format(curves[axis].findLast(({ at }) => at <= value)?.mean)}</strong>
          </div>
        {/each}
      {/snippet}
    </Plot>
    <div class="row apart small">
      <div class="row">
        {#each lines as { name, colour, dash }, index (index)}<Key colours={[colour]} {dash}>{name}</Key>{/each}
      </div>
      <Better {direction} />
    </div>
  {/if}
</Panel>

<style>
  .reading {
    flex-wrap: nowrap;
  }
</style>
