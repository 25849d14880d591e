<script lang="ts">
  import { select as selectElement } from 'd3-selection';
  import { zoom, zoomIdentity, type ZoomTransform } from 'd3-zoom';
  import { untrack, type Snippet } from 'svelte';
  import { nearest } from '../charts/dots.ts';
  import Tip from '../charts/Tip.svelte';
  import { plural } from '../lib/format.ts';
  import type { ScoreFormat } from '../lib/scores.ts';
  import NodeTip from '../search/NodeTip.svelte';
  import { select } from '../search/selection.ts';
  import IconButton from '../ui/IconButton.svelte';
  import { neighbourOf, type Branch } from './layout.ts';
  import { paint, type Lens, type Scene } from './paint.ts';

  interface Props {
    scene: Scene;
    format: ScoreFormat;
    onzoom: (zoomed: boolean) => void;
    /** The legend. */
    children: Snippet;
  }

  const { scene, format, onzoom, children }: Props = $props();
  const MARGIN = 20;
  let canvas: HTMLCanvasElement;
  let width = $state(0);
  let height = $state(0);
  let view = $state.raw<ZoomTransform>(zoomIdentity);
  let hovered = $state.raw<{ branch: Branch; left: number; top: number }>();

  /** In CSS pixels times `scale`. */
  function lensOf({ x, y, k }: ZoomTransform, scale: number): Lens {
    const [across, down] = [scale * k * (width - 2 * MARGIN), scale * k * (height - 2 * MARGIN)];
    const [left, top] = [scale * (x + k * MARGIN), scale * (y + k * MARGIN)];
    return { x: (branch) => left + across * branch.x, y: (branch) => top + down * branch.y };
  }

  /** The wheel and one finger scroll the page, until a click has chosen the tree. */
  function isMeantForTree(event: MouseEvent | TouchEvent): boolean {
    if ('touches' in event) return event.touches.length > 1 || view.k > 1;
    return event.type === 'wheel' ? event.ctrlKey || event.metaKey || document.activeElement === canvas : !event.button;
  }

  const zoomer = zoom<HTMLCanvasElement, unknown>()
    .scaleExtent([1, 2000])
    .clickDistance(4)
    .filter(isMeantForTree)
    .on('zoom', ({ transform }: { transform: ZoomTransform }) => {
      [view, hovered] = [transform, undefined];
      onzoom(transform.k > 1);
    });
  const fit = (): void => zoomer.transform(selectElement(canvas), zoomIdentity);

  $effect(() => {
    zoomer.translateExtent([
      [0, 0],
      [width, height],
    ]);
    selectElement(canvas).call(zoomer).on('dblclick.zoom', null);
  });

  $effect(() => {
    const [now, lens] = [scene, lensOf(view, devicePixelRatio)];
    const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
    // However many changes come between two frames, it is painted once.
    const frame = requestAnimationFrame(() => {
      if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
      const context = canvas.getContext('2d');
      if (context && size.width > 0) paint(context, lens, now);
    });
    return () => cancelAnimationFrame(frame);
  });

  const openNumber = $derived(scene.open?.node.number);
  $effect(() => {
    void openNumber;
    untrack(() => scene.open && reveal(scene.open));
  });

  /** About the open candidate, so that it stays in sight. */
  function scaleBy(factor: number): void {
    const { x, y } = lensOf(view, 1);
    zoomer.scaleBy(selectElement(canvas), factor, scene.open && [x(scene.open), y(scene.open)]);
  }

  function reveal(branch: Branch): void {
    const [{ x, y }, whole] = [lensOf(view, 1), lensOf(zoomIdentity, 1)];
    const inSight = x(branch) >= 0 && x(branch) <= width && y(branch) >= 0 && y(branch) <= height;
    if (!inSight && view.k > 1) zoomer.translateTo(selectElement(canvas), whole.x(branch), whole.y(branch));
  }

  function point({ offsetX: left, offsetY: top }: MouseEvent): Branch | undefined {
    const { x, y } = lensOf(view, 1);
    const distance = (branch: Branch): number => Math.hypot(x(branch) - left, y(branch) - top);
    const branch =
      nearest(scene.winner ? [scene.winner] : [], (it) => 2 * distance(it)) ?? nearest(scene.layout.branches, distance);
    hovered = branch && { branch, left, top };
    return branch;
  }

  function pick(event: MouseEvent): void {
    const branch = point(event);
    if (branch) select(branch.node.number);
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key.startsWith('Arrow')) {
      const next = scene.open ? neighbourOf(scene.layout, scene.open, event.key) : scene.winner;
      if (next) select(next.node.number);
    } else if ('+=-'.includes(event.key)) scaleBy(event.key === '-' ? 0.5 : 2);
    else if (event.key === '0') fit();
    else return;
    event.preventDefault();
  }
</script>

<div class="tree" bind:clientWidth={width} bind:clientHeight={height}>
  <!-- svelte-ignore a11y_no_interactive_element_to_noninteractive_role (it takes its own keys, as the label says) -->
  <canvas
    bind:this={canvas}
    role="application"
    tabindex="0"
    aria-label="Tree of {plural(
      scene.layout.branches.length,
      'candidate',
    )}. The arrow keys walk it; plus, minus and zero zoom."
    style:cursor={hovered ? 'pointer' : view.k > 1 ? 'grab' : 'default'}
    onpointerdown={() => canvas.focus({ preventScroll: true, focusVisible: false })}
    onpointermove={(event) => event.buttons === 0 && point(event)}
    onpointerleave={() => (hovered = undefined)}
    onclick={pick}
    {onkeydown}
  ></canvas>
  {#if hovered}
    <Tip left={hovered.left} top={hovered.top} {width} {height}><NodeTip node={hovered.branch.node} {format} /></Tip>
  {/if}
</div>
<div class="row apart foot">
  <div class="row muted small">{@render children()}</div>
  <div class="zoom">
    <IconButton icon="plus" label="Zoom in" onclick={() => scaleBy(2)} />
    <IconButton icon="minus" label="Zoom out" onclick={() => scaleBy(0.5)} />
    <IconButton icon="fit" label="Show the whole tree" onclick={fit} />
  </div>
</div>

<style>
  .tree {
    position: relative;
    height: 420px;
    border-block: 1px solid var(--line);
  }

  canvas {
    display: block;
    width: 100%;
    height: 100%;
    outline-offset: -2px;
  }

  .foot {
    padding: 3px 8px 3px var(--gap);
  }

  .zoom {
    display: flex;
  }
</style>
