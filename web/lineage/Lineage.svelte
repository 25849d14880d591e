<script lang="ts">
  import Key from '../charts/Key.svelte';
  import { shader } from '../charts/shades.ts';
  import { count } from '../lib/format.ts';
  import { numberOf } from '../lib/links.ts';
  import { touch } from '../lib/pointer.ts';
  import { route } from '../lib/route.svelte.ts';
  import type { ScoreFormat } from '../lib/scores.ts';
  import { theme } from '../lib/theme.svelte.ts';
  import type { Direction } from '../lib/types.ts';
  import type { LiveGraph, Node } from '../search/graph.svelte.ts';
  import { selected } from '../search/selection.ts';
  import Panel from '../ui/Panel.svelte';
  import { layOut } from './layout.ts';
  import { CROSSING_DASH } from './paint.ts';
  import Tree from './Tree.svelte';

  interface Props {
    graph: LiveGraph;
    direction: Direction;
    best: string | undefined;
    format: ScoreFormat;
  }

  const { graph, direction, best, format }: Props = $props();
  const failures = $derived(route.param('failures') !== 'hide');
  const crossings = $derived(route.param('parents') === 'all');

  /** New candidates move the old ones, so the tree holds still while the user looks closely. */
  let held = $state.raw<Node[]>();
  const nodes = $derived(held ?? graph.nodes ?? []);
  const waiting = $derived((graph.nodes?.length ?? 0) - nodes.length);

  const layout = $derived(layOut(nodes, failures));
  const shade = $derived(shader(nodes, direction, theme.palette.ramp.length, graph.at(0)?.score));
  const winner = $derived(
    layout.byNumber[best ? numberOf(best) : -1] ??
      layout.byNumber[graph.champions.findLast(({ number }) => layout.byNumber[number])?.number ?? -1],
  );
  const open = $derived(layout.byNumber[selected() ?? -1]);
  const scene = $derived({ layout, shade, winner, open, crossings, palette: theme.palette });
</script>

<Panel
  title="Lineage"
  note="Oldest on the left. {touch.current ? 'Pinch to zoom' : 'Click it, then scroll to zoom'}"
  flush
>
  {#snippet tools()}
    {#if waiting > 0}
      <button class="button" onclick={() => (held = graph.nodes)}>Show {count(waiting)} new</button>
    {/if}
    <label class="check">
      <input type="checkbox" checked={failures} onchange={() => route.set({ failures: failures ? 'hide' : null })} />
      Failures
    </label>
    <label class="check">
      <input type="checkbox" checked={crossings} onchange={() => route.set({ parents: crossings ? null : 'all' })} />
      More second parents
    </label>
  {/snippet}
  <Tree {scene} {format} onzoom={(zoomed) => (held = zoomed ? nodes : undefined)}>
    <Key colours={[theme.palette.champion]}>ancestry of the best</Key>
    <Key colours={[theme.palette.muted]} dash={CROSSING_DASH}>second parent</Key>
    <Key colours={theme.palette.ramp}>worse to better</Key>
    {#if failures}<span><span class="bad" aria-hidden="true">×</span> no score</span>{/if}
  </Tree>
</Panel>
