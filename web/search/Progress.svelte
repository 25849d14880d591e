<script lang="ts">
  import { spanOf } from '../charts/axes.ts';
  import AxisChoice from '../charts/AxisChoice.svelte';
  import { Dots, mark, nearest } from '../charts/dots.ts';
  import Key from '../charts/Key.svelte';
  import { clip, stairs, stroke, trace } from '../charts/lines.ts';
  import Plot, { type Frame, type Pointer } from '../charts/Plot.svelte';
  import { ranked, shader } from '../charts/shades.ts';
  import { plural } from '../lib/format.ts';
  import { touch } from '../lib/pointer.ts';
  import { route } from '../lib/route.svelte.ts';
  import type { PublishedFigure, ScoreFormat } from '../lib/scores.ts';
  import { theme } from '../lib/theme.svelte.ts';
  import type { Direction } from '../lib/types.ts';
  import Empty from '../ui/Empty.svelte';
  import Panel from '../ui/Panel.svelte';
  import type { LiveGraph, Node } from './graph.svelte.ts';
  import NodeTip from './NodeTip.svelte';
  import { select, selected } from './selection.ts';

  interface Props {
    graph: LiveGraph;
    direction: Direction;
    record: PublishedFigure | undefined;
    format: ScoreFormat;
  }

  const { graph, direction, record, format }: Props = $props();
  type Scored = Node & { score: number };
  const hasScore = (node: Node | undefined): node is Scored => typeof node?.score === 'number';
  const furthest = (all: Node[], key: typeof field): number => all.reduce((most, node) => Math.max(most, node[key]), 0);
  const DASH = [5, 4];

  const nodes = $derived(graph.nodes ?? []);
  const scored = $derived(nodes.filter(hasScore));
  const champions = $derived(graph.champions.filter(hasScore));
  const axes = $derived([
    'candidates',
    'seconds',
    ...(['tokens', 'usd'] as const).filter((axis) => nodes.slice(-100).some((node) => node[axis] > 0)),
  ] as const);
  const axis = $derived(route.choice('x', axes));
  const field = $derived(axis === 'candidates' ? 'number' : axis);
  const end = $derived(furthest(nodes, field) || 1);
  const whole = $derived(route.param('range') === 'all');

  /** Unless asked for the whole range, leave room for what matters: the bests and the better scores. */
  function ySpan(from: number, to: number): [number, number] {
    const key = field;
    const within = (node: Node): boolean => node[key] >= from && node[key] <= to;
    const shown = from > 0 || to < end ? scored.filter(within) : scored;
    const scores = whole ? shown.map(({ score }) => score) : ranked(shown, direction);
    const holders = [...champions.filter(within), ...champions.filter((node) => node[key] < from).slice(-1)];
    // On a plateau most scores are one and the same, and the range takes in the few that come closest to it.
    const least = scores.indexOf([...new Set(scores)].at(-8) ?? NaN);
    const kept = whole ? scores : scores.slice(Math.max(0, Math.min(least, Math.floor(scores.length * 0.3))));
    const marks = [...holders.map(({ score }) => score), ...(record && from === 0 ? [record.score] : [])];
    return spanOf([...kept, ...marks]);
  }

  /** A score beyond the range rests in a strip along its edge, so that every score has a dot. */
  function placer({ x, y, box }: Frame): { left: (node: Scored) => number; top: (node: Scored) => number } {
    const key = field;
    return {
      left: (node) => x(node[key]),
      top: (node) => Math.max(box.top, Math.min(box.top + box.height, y(node.score))),
    };
  }

  function drawStrip({ context, box }: Frame): void {
    const half = 6 * devicePixelRatio;
    context.fillStyle = theme.palette.line;
    context.fillRect(box.left, box.top + (direction === 'maximize' ? box.height : 0) - half, box.width, 2 * half);
  }

  function draw(frame: Frame): void {
    const { context, box } = frame;
    const { ramp, champion, surface, ink, muted } = theme.palette;
    const { left, top } = placer(frame);
    clip(frame);
    if (scored.some((node) => top(node) !== frame.y(node.score))) drawStrip(frame);

    const shade = shader(nodes, direction, ramp.length, graph.at(0)?.score);
    const dots = new Dots(scored.length, theme.palette);
    for (const node of scored) {
      const x = left(node);
      if (x >= box.left && x <= box.left + box.width + 1) dots.add(x, top(node), shade(node.score));
    }
    dots.paint(context);

    if (record) {
      trace(frame, [
        [0, record.score],
        [end, record.score],
      ]);
      stroke(context, muted, 1, DASH);
    }

    // Results arrive out of order, and the line may not run backwards.
    let reached = 0;
    const steps = champions.map((node): [number, number] => [(reached = Math.max(reached, node[field])), node.score]);
    trace(frame, stairs([...steps, ...steps.slice(-1).map(([, score]): [number, number] => [end, score])]));
    stroke(context, champion, 2);
    for (const node of champions)
      mark(context, [left(node), top(node)], { radius: 3.5, fill: champion, stroke: surface });

    const open = graph.at(selected() ?? -1);
    if (hasScore(open)) mark(context, [left(open), top(open)], { radius: 6.5, stroke: ink });
  }

  function find({ x, y, frame }: Pointer): Scored | undefined {
    const { left, top } = placer(frame);
    const distance = (node: Scored): number => Math.hypot(left(node) - x, top(node) - y) / devicePixelRatio;
    return nearest(champions, (node) => 3 * distance(node)) ?? nearest(scored, distance);
  }
</script>

<Panel title="Scores" note={touch.current ? 'Tap a dot to open it' : 'Drag across to zoom'}>
  {#snippet tools()}
    <AxisChoice {axes} {axis} />
  {/snippet}
  {#if scored.length === 0}
    <Empty title="No score yet">Each scored candidate will be a dot here.</Empty>
  {:else}
    <Plot
      label="Chart of {plural(scored.length, 'score')}. The best so far is {format(champions.at(-1)?.score)}."
      height={264}
      measure={axis}
      xSpan={[0, end]}
      {ySpan}
      {draw}
      {find}
      onpick={(node) => select(node.number)}
    >
      {#snippet tip(node)}<NodeTip {node} {format} />{/snippet}
    </Plot>
    <div class="row apart muted small">
      <div class="row">
        <Key colours={[theme.palette.champion]}>best so far</Key>
        <Key colours={theme.palette.ramp}>worse to better</Key>
        {#if record}<Key colours={[theme.palette.muted]} dash={DASH}>published</Key>{/if}
        {#if !whole}<Key colours={Array(4).fill(theme.palette.line)}>off the scale</Key>{/if}
      </div>
      <label class="check small">
        <input type="checkbox" checked={whole} onchange={() => route.set({ range: whole ? null : 'all' })} />
        Full range
      </label>
    </div>
  {/if}
</Panel>
