<script lang="ts" module>
  /** What a chart draws with: the canvas, and where a pair of values lies on it. */
  export interface Frame {
    context: CanvasRenderingContext2D;
    x: (value: number) => number;
    y: (value: number) => number;
    box: { left: number; top: number; width: number; height: number };
  }

  /** The pointer, in canvas pixels. */
  export interface Pointer {
    x: number;
    y: number;
    value: number;
    frame: Frame;
  }
</script>

<script lang="ts" generics="Item">
  import { untrack, type Snippet } from 'svelte';
  import uPlot from 'uplot';
  import 'uplot/dist/uPlot.min.css';
  import { theme } from '../lib/theme.svelte.ts';
  import type { Axis } from '../lib/types.ts';
  import { axesOf } from './axes.ts';
  import Tip from './Tip.svelte';

  interface Props {
    /** Says in words what the picture shows. */
    label: string;
    height: number;
    measure?: Axis;
    xSpan: [number, number];
    /** Asked again when the user zooms in on a stretch of the level axis. */
    ySpan: (from: number, to: number) => [number, number];
    /** Runs in an effect, so that the chart follows whatever state it reads. */
    draw: (frame: Frame) => void;
    find: (pointer: Pointer) => Item | undefined;
    onpick?: (item: Item) => void;
    tip: Snippet<[Item]>;
  }

  const { label, height, measure, xSpan, ySpan, draw, find, onpick, tip }: Props = $props();
  let parent: HTMLElement;
  let width = $state(0);
  let plot = $state.raw<uPlot>();
  let zoom = $state.raw<[number, number]>();
  let hovered = $state.raw<{ item: Item; left: number; top: number }>();
  const axis = $derived(measure);

  function frameOf({ ctx, bbox, scales }: uPlot): Frame {
    const { left, top, width, height } = bbox;
    const { min: x0 = 0, max: x1 = 1 } = scales.x ?? {};
    const { min: y0 = 0, max: y1 = 1 } = scales.y ?? {};
    return {
      context: ctx,
      box: bbox,
      x: (value) => left + (width * (value - x0)) / (x1 - x0),
      y: (value) => top + (height * (y1 - value)) / (y1 - y0),
    };
  }

  function point({ clientX, clientY }: MouseEvent): Item | undefined {
    if (!plot) return;
    const corner = parent.getBoundingClientRect();
    const [left, top] = [clientX - corner.left, clientY - corner.top];
    const value = plot.posToVal(left - plot.bbox.left / devicePixelRatio, 'x');
    const item = find({ x: left * devicePixelRatio, y: top * devicePixelRatio, value, frame: frameOf(plot) });
    hovered = item === undefined ? undefined : { item, left, top };
    return item;
  }

  function zoomToSelection(chart: uPlot): void {
    const { left, width } = chart.select;
    if (width > 8) zoom = [chart.posToVal(left, 'x'), chart.posToVal(left + width, 'x')];
    chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
  }

  $effect(() => {
    const axes = axesOf(theme.palette, axis);
    const chart = untrack(() => {
      const options: uPlot.Options = {
        width,
        height,
        axes,
        padding: [8, 20, 0, 0],
        series: [{}, {}],
        legend: { show: false },
        scales: { x: { time: false, auto: false }, y: { auto: false } },
        cursor: { y: false, points: { show: false }, drag: { setScale: false }, bind: { dblclick: () => null } },
        hooks: { setSelect: [zoomToSelection] },
      };
      // uPlot lays out the axes and tracks the drag. It is given no data: its own points are too slow for a long search.
      return new uPlot(
        options,
        [
          [0, 1],
          [null, null],
        ],
        parent,
      );
    });
    chart.hooks.draw = [
      () => {
        chart.ctx.save();
        draw(frameOf(chart));
        chart.ctx.restore();
      },
    ];
    chart.over.addEventListener('pointermove', point);
    chart.over.addEventListener('pointerleave', () => (hovered = undefined));
    chart.over.addEventListener('click', (event) => {
      const item = point(event);
      if (item !== undefined) onpick?.(item);
    });
    plot = chart;
    zoom = undefined;
    return () => chart.destroy();
  });

  $effect(() => {
    const chart = plot;
    if (!chart || width === 0) return;
    const [from, to] = zoom ?? xSpan;
    const [min, max] = ySpan(from, to);
    // A batch draws before it returns.
    chart.batch(() => {
      chart.setSize({ width, height });
      chart.setScale('x', { min: from, max: to });
      chart.setScale('y', { min, max });
    });
  });
</script>

<div class={['plot', { pickable: hovered && onpick }]} style:height="{height}px" bind:clientWidth={width}>
  <div role="img" aria-label={label} bind:this={parent}></div>
  {#if zoom}<button class="button" onclick={() => (zoom = undefined)}>Zoom out</button>{/if}
  {#if hovered}<Tip left={hovered.left} top={hovered.top} {width} {height}>{@render tip(hovered.item)}</Tip>{/if}
</div>

<style>
  .plot {
    position: relative;
    contain: inline-size;
  }

  .pickable {
    cursor: pointer;
  }

  button {
    position: absolute;
    top: 8px;
    right: 20px;
  }

  .plot :global(.u-cursor-x) {
    border-color: var(--line-strong);
  }

  .plot :global(.u-select) {
    background: color-mix(in srgb, var(--accent) 14%, transparent);
  }
</style>
